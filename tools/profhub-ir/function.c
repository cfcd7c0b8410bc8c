#include "tools/profhub-ir/function.h"

#include "tools/profhub-ir/calls.h"
#include "tools/profhub-ir/facts.h"
#include "tools/profhub-ir/places.h"

#include <stdlib.h>

static ph_terminator terminator_of(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMUnreachable:
        return PH_ENDS_UNREACHABLE;
    case LLVMBr:
        return PH_ENDS_BRANCH;
    case LLVMSwitch:
        return PH_ENDS_SWITCH;
    case LLVMInvoke:
        return PH_ENDS_INVOKE;
    default:
        return PH_ENDS_OTHER;
    }
}

static void read_block(ph_ir_reader *reader, uint32_t number)
{
    ph_cfg *cfg = &reader->cfg;
    const char *name = LLVMGetBasicBlockName(ph_ir_block(reader, number));
    LLVMValueRef end = LLVMGetBasicBlockTerminator(ph_ir_block(reader, number));
    ph_block block = {.name = ph_ir_keep(reader, name, strlen(name)),
                      .terminator = terminator_of(end),
                      .edges = {(uint32_t)cfg->edges.count, LLVMGetNumSuccessors(end)},
                      .sample_points.first = (uint32_t)cfg->sample_points.count,
                      .calls.first = (uint32_t)cfg->calls.count};
    for (unsigned i = 0; i < block.edges.count; i++) {
        uint32_t target = ph_ir_set_find(&reader->blocks, LLVMGetSuccessor(end, i));
        PH_APPEND(&cfg->edges, (ph_cfg_edge){.target = target});
    }
    ph_ir_read_sample_points(reader, number);
    ph_ir_read_calls(reader, number);
    block.sample_points.count = (uint32_t)cfg->sample_points.count - block.sample_points.first;
    block.calls.count = (uint32_t)cfg->calls.count - block.calls.first;
    PH_APPEND(&cfg->blocks, block);
}

void ph_ir_read_function(ph_ir_reader *reader)
{
    size_t length;
    const char *name = LLVMGetValueName2(reader->function, &length);
    reader->cfg.name = length ? ph_ir_keep(reader, name, length) : "(unnamed)";
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(reader->function); block;
         block = LLVMGetNextBasicBlock(block))
        ph_ir_set_add(&reader->blocks, block);
    ph_ir_begin_places(reader);
    for (uint32_t i = 0; i < reader->blocks.items.count; i++)
        read_block(reader, i);
    ph_ir_read_facts(reader);
}

void ph_ir_finish_function(ph_ir_reader *reader)
{
    ph_cfg_clear(&reader->cfg);
    ph_ir_set_clear(&reader->blocks);
    ph_ir_set_clear(&reader->scopes);
    ph_ir_set_clear(&reader->lexical_files);
    free(reader->discriminators.items);
    *reader = (ph_ir_reader){
        .context = reader->context, .module = reader->module, .folder = reader->folder};
}
