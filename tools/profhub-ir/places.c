/* places.c: source lines and probes, as a profile numbers them.
 *
 * LLVM-C has no getters for much of this, so it is read from operands and from printed text, whose
 * layout is that of LLVM 22. */
#include "tools/profhub-ir/places.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

enum { PARENT_SCOPE = 1, NAME = 2, LINKAGE_NAME = 3, MAX_OPERANDS = 32 };

/* NULL if there is none. */
static LLVMValueRef operand_of(const ph_ir_reader *reader, LLVMMetadataRef node, unsigned index)
{
    LLVMValueRef value = LLVMMetadataAsValue(reader->context, node);
    LLVMValueRef operands[MAX_OPERANDS];
    unsigned count = LLVMGetMDNodeNumOperands(value);
    if (index >= count || count > MAX_OPERANDS)
        return NULL;
    LLVMGetMDNodeOperands(value, operands);
    return operands[index];
}

static LLVMMetadataRef subprogram_of(const ph_ir_reader *reader, LLVMMetadataRef location)
{
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
        scope = LLVMValueAsMetadata(operand_of(reader, scope, PARENT_SCOPE));
    return scope;
}

static const char *name_of(ph_ir_reader *reader, LLVMMetadataRef subprogram)
{
    LLVMValueRef name = operand_of(reader, subprogram, LINKAGE_NAME);
    name = name ? name : operand_of(reader, subprogram, NAME);
    unsigned length = 0;
    const char *text = name ? LLVMGetMDString(name, &length) : NULL;
    return length ? ph_ir_keep(reader, text, length) : reader->cfg.name;
}

static uint32_t discriminator_of(ph_ir_reader *reader, LLVMMetadataRef location)
{
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    if (LLVMGetMetadataKind(scope) != LLVMDILexicalBlockFileMetadataKind)
        return 0;
    uint32_t known = ph_ir_set_find(&reader->lexical_files, scope);
    if (known == PH_NONE) {
        static const char label[] = "discriminator: ";
        char *text = LLVMPrintValueToString(LLVMMetadataAsValue(reader->context, scope));
        const char *field = strstr(text, label);
        PH_APPEND(&reader->discriminators,
                  field ? (uint32_t)strtoul(field + strlen(label), NULL, 10) : 0);
        LLVMDisposeMessage(text);
        known = ph_ir_set_add(&reader->lexical_files, scope);
    }
    return reader->discriminators.items[known];
}

static ph_place place_in(ph_ir_reader *reader, uint32_t scope, LLVMMetadataRef location)
{
    unsigned first_line = LLVMDISubprogramGetLine(subprogram_of(reader, location));
    return (ph_place){scope, (LLVMDILocationGetLine(location) - first_line) & UINT16_MAX,
                      discriminator_of(reader, location)};
}

/* Adds the scopes on the way to it that are new, outermost first. */
static uint32_t scope_of(ph_ir_reader *reader, LLVMMetadataRef location)
{
    PH_ARRAY(LLVMMetadataRef) unknown = {0};
    uint32_t scope;
    for (;
         (scope = ph_ir_set_find(&reader->scopes, LLVMDILocationGetInlinedAt(location))) == PH_NONE;
         location = LLVMDILocationGetInlinedAt(location))
        PH_APPEND(&unknown, location);
    while (unknown.count) {
        LLVMMetadataRef inner = unknown.items[--unknown.count];
        LLVMMetadataRef call = LLVMDILocationGetInlinedAt(inner);
        ph_scope added = {name_of(reader, subprogram_of(reader, inner)),
                          place_in(reader, scope, call)};
        PH_APPEND(&reader->cfg.scopes, added);
        scope = ph_ir_set_add(&reader->scopes, call);
    }
    free((void *)unknown.items);
    return scope;
}

void ph_ir_begin_places(ph_ir_reader *reader)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(reader->function);
    if (subprogram) {
        PH_APPEND(&reader->cfg.scopes, (ph_scope){.function = name_of(reader, subprogram)});
        ph_ir_set_add(&reader->scopes, NULL);
    }
}

bool ph_ir_place_of(ph_ir_reader *reader, LLVMValueRef instruction, ph_place *out)
{
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    if (!location || !reader->cfg.scopes.count || !LLVMDILocationGetLine(location))
        return false;
    *out = place_in(reader, scope_of(reader, location), location);
    return true;
}

static uint32_t probe_of(LLVMValueRef intrinsic)
{
    size_t length;
    const char *name = LLVMGetValueName2(LLVMGetCalledValue(intrinsic), &length);
    LLVMValueRef index =
        strcmp(name, "llvm.pseudoprobe") == 0 ? LLVMGetOperand(intrinsic, 1) : NULL;
    return index && LLVMIsAConstantInt(index) ? (uint32_t)LLVMConstIntGetZExtValue(index) : 0;
}

static int compare_sample_points(const void *a, const void *b, void *unused)
{
    (void)unused;
    return memcmp(a, b, sizeof(ph_sample_point));
}

void ph_ir_read_sample_points(ph_ir_reader *reader, uint32_t block)
{
    ph_cfg *cfg = &reader->cfg;
    size_t first = cfg->sample_points.count;
    for (LLVMValueRef at = LLVMGetFirstInstruction(ph_ir_block(reader, block));
         at && cfg->scopes.count; at = LLVMGetNextInstruction(at)) {
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(at);
        ph_sample_point point = {.probe = LLVMIsAIntrinsicInst(at) ? probe_of(at) : 0};
        /* As in the sample loader: these tend to carry the line of another block. */
        bool misleads = LLVMIsABranchInst(at) || LLVMIsAPHINode(at) || LLVMIsAIntrinsicInst(at);
        if (point.probe)
            point.place.scope = location ? scope_of(reader, location) : 0;
        else if (!misleads && ph_ir_place_of(reader, at, &point.place))
            point.line = LLVMDILocationGetLine(location);
        else
            continue;
        PH_APPEND(&cfg->sample_points, point);
    }
    if (cfg->sample_points.count == first)
        return;
    ph_sort(cfg->sample_points.items + first, cfg->sample_points.count - first,
            sizeof(ph_sample_point), compare_sample_points, NULL);
    size_t kept = first + 1;
    for (size_t i = kept; i < cfg->sample_points.count; i++) {
        if (compare_sample_points(&cfg->sample_points.items[kept - 1], &cfg->sample_points.items[i],
                                  NULL) != 0)
            cfg->sample_points.items[kept++] = cfg->sample_points.items[i];
    }
    cfg->sample_points.count = kept;
}
