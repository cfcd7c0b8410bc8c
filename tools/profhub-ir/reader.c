#include "tools/profhub-ir/reader.h"

#include "base/error.h"

#include <stdlib.h>

uint32_t ph_ir_set_find(const ph_ir_set *set, const void *item)
{
    ph_index_search probe = {.hash = ph_hash_pair((uintptr_t)item, 0)};
    uint32_t id;
    while ((id = ph_index_next(&set->index, &probe)) != PH_NONE && set->items.items[id] != item)
        continue;
    return id;
}

uint32_t ph_ir_set_add(ph_ir_set *set, const void *item)
{
    uint32_t id = (uint32_t)set->items.count;
    PH_APPEND(&set->items, item);
    must(ph_index_add(&set->index, ph_hash_pair((uintptr_t)item, 0), id));
    return id;
}

void ph_ir_set_clear(ph_ir_set *set)
{
    free((void *)set->items.items);
    ph_index_clear(&set->index);
    *set = (ph_ir_set){0};
}

const char *ph_ir_keep(ph_ir_reader *reader, const char *text, size_t length)
{
    /* A name that starts with this byte is to be taken as it is, without the byte. */
    size_t start = length && *text == '\1';
    char *copy = must_have((char *)ph_cfg_keep(&reader->cfg, text + start, length - start));
    if (!ph_text_is_printable(copy, length - start)) {
        for (size_t i = 0; i < length - start; i++)
            copy[i] = (char)(copy[i] >= ' ' && copy[i] <= '~' ? copy[i] : '?');
    }
    return copy;
}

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
