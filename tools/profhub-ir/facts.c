#include "tools/profhub-ir/facts.h"

#include "tools/profhub-ir/conditions.h"
#include "tools/profhub-ir/unlikely.h"

#include <stdlib.h>

typedef PH_ARRAY(LLVMValueRef) value_list;

typedef struct {
    ph_ir_reader *reader;
    unsigned prof; /* kinds of metadata */
    unsigned irr_loop;
    unsigned cold; /* kinds of attribute */
    unsigned noreturn;
    value_list operands; /* of the metadata that was opened last */
} fact_finder;

static bool is_text(LLVMValueRef operand, const char *wanted)
{
    unsigned length = 0;
    const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
    return text && length == strlen(wanted) && memcmp(text, wanted, length) == 0;
}

/* Whether the node, which may be NULL, has that label and something after it. */
static bool open_metadata(fact_finder *f, LLVMValueRef node, const char *label)
{
    f->operands.count = node ? LLVMGetMDNodeNumOperands(node) : 0;
    if (f->operands.count < 2)
        return false;
    must(PH_RESERVE(&f->operands, f->operands.count));
    LLVMGetMDNodeOperands(node, f->operands.items);
    return is_text(f->operands.items[0], label);
}

static bool get_number(const fact_finder *f, size_t index, uint64_t *out)
{
    LLVMValueRef number = LLVMIsAConstantInt(f->operands.items[index]);
    if (number)
        *out = LLVMConstIntGetZExtValue(number);
    return number;
}

static void read_entry_count(fact_finder *f)
{
    size_t count;
    LLVMValueMetadataEntry *all = LLVMGlobalCopyAllMetadata(f->reader->function, &count);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(all, i) != f->prof)
            continue;
        LLVMValueRef node =
            LLVMMetadataAsValue(f->reader->context, LLVMValueMetadataEntriesGetMetadata(all, i));
        uint64_t entries;
        /* The sample loader writes -1 for a function that it has no samples of. */
        if (open_metadata(f, node, "function_entry_count") && get_number(f, 1, &entries) &&
            entries != UINT64_MAX) {
            f->reader->cfg.has_entry_count = true;
            f->reader->cfg.entry_count = entries;
        }
    }
    LLVMDisposeValueMetadataEntries(all);
}

static void read_weights(fact_finder *f, LLVMValueRef end, ph_block *block)
{
    if (open_metadata(f, LLVMGetMetadata(end, f->irr_loop), "loop_header_weight") &&
        get_number(f, 1, &block->header_weight))
        block->facts |= PH_HAS_HEADER_WEIGHT;
    if (!open_metadata(f, LLVMGetMetadata(end, f->prof), "branch_weights"))
        return;
    size_t first = is_text(f->operands.items[1], "expected") ? 2 : 1;
    /* An invoke may have a single weight, which counts its calls. */
    if (f->operands.count - first != block->edges.count)
        return;
    for (uint32_t i = 0; i < block->edges.count; i++) {
        uint64_t weight;
        if (!get_number(f, first + i, &weight))
            return;
        f->reader->cfg.edges.items[block->edges.first + i].weight = (uint32_t)weight;
    }
    block->facts |= PH_HAS_WEIGHTS;
}

static bool has_attribute(LLVMValueRef call, unsigned kind)
{
    LLVMAttributeIndex whole = (LLVMAttributeIndex)LLVMAttributeFunctionIndex;
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    return LLVMGetCallSiteEnumAttribute(call, whole, kind) ||
           (callee && LLVMGetEnumAttributeAtIndex(callee, whole, kind));
}

static bool deoptimizes(LLVMValueRef call)
{
    static const char prefix[] = "llvm.experimental.deoptimize";
    size_t length;
    return LLVMIsAIntrinsicInst(call) &&
           strncmp(LLVMGetValueName2(LLVMGetCalledValue(call), &length), prefix,
                   sizeof prefix - 1) == 0;
}

static void read_instructions(const fact_finder *f, LLVMBasicBlockRef source, ph_block *block)
{
    for (LLVMValueRef at = LLVMGetFirstInstruction(source); at; at = LLVMGetNextInstruction(at)) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(at);
        if (opcode == LLVMLandingPad || opcode == LLVMCatchPad || opcode == LLVMCleanupPad ||
            opcode == LLVMCatchSwitch)
            block->facts |= PH_IS_EXCEPTION_PAD;
        if (opcode != LLVMCall)
            continue;
        if (has_attribute(at, f->cold))
            block->facts |= PH_HAS_COLD_CALL;
        if (has_attribute(at, f->noreturn))
            block->facts |= PH_HAS_NORETURN_CALL;
        /* A return follows such a call, but LLVM expects never to get there. */
        if (deoptimizes(at) && !block->edges.count)
            block->terminator = PH_ENDS_UNREACHABLE;
    }
}

/* `uses` has every use of a block, with those of each block in the order of its list. */
static void rank_edges(const ph_ir_set *uses, LLVMValueRef end, const ph_block *block, ph_cfg *cfg)
{
    unsigned operands = (unsigned)LLVMGetNumOperands(end);
    for (unsigned i = 0, seen = 0; i < operands && seen < block->edges.count; i++) {
        if (!LLVMValueIsBasicBlock(LLVMGetOperand(end, i)))
            continue;
        /* A branch keeps its targets in reverse. */
        uint32_t edge = block->terminator == PH_ENDS_BRANCH ? block->edges.count - 1 - seen : seen;
        cfg->edges.items[block->edges.first + edge].use_rank =
            ph_ir_set_find(uses, LLVMGetOperandUse(end, i));
        seen++;
    }
}

#define WITH_LENGTH(literal) literal, sizeof(literal) - 1

void ph_ir_read_facts(ph_ir_reader *reader)
{
    ph_cfg *cfg = &reader->cfg;
    fact_finder f = {.reader = reader,
                     .prof = LLVMGetMDKindIDInContext(reader->context, WITH_LENGTH("prof")),
                     .irr_loop = LLVMGetMDKindIDInContext(reader->context, WITH_LENGTH("irr_loop")),
                     .cold = LLVMGetEnumAttributeKindForName(WITH_LENGTH("cold")),
                     .noreturn = LLVMGetEnumAttributeKindForName(WITH_LENGTH("noreturn"))};
    ph_ir_set uses = {0};
    for (uint32_t i = 0; i < cfg->blocks.count; i++) {
        for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(ph_ir_block(reader, i))); use;
             use = LLVMGetNextUse(use))
            ph_ir_set_add(&uses, use);
    }
    read_entry_count(&f);
    for (uint32_t i = 0; i < cfg->blocks.count; i++) {
        ph_block *block = &cfg->blocks.items[i];
        LLVMValueRef end = LLVMGetBasicBlockTerminator(ph_ir_block(reader, i));
        read_instructions(&f, ph_ir_block(reader, i), block);
        read_weights(&f, end, block);
        rank_edges(&uses, end, block, cfg);
        ph_ir_read_test(reader, i);
    }
    ph_ir_find_unlikely_edges(reader);
    ph_ir_set_clear(&uses);
    free((void *)f.operands.items);
}
