/* reader.h: from a function of LLVM's to a ph_cfg. Running out of memory is fatal. */
#ifndef PH_TOOLS_PROFHUB_IR_READER_H
#define PH_TOOLS_PROFHUB_IR_READER_H

#include "cfg/cfg.h"
#include "common/memory.h"

#include <llvm-c/Core.h>

/* Numbers for addresses, in the order in which they were added. A zeroed set is empty. */
typedef struct {
    PH_ARRAY(const void *) items;
    ph_index index;
} ph_ir_set;

/* The number, or PH_NONE. */
uint32_t ph_ir_set_find(const ph_ir_set *set, const void *item);
uint32_t ph_ir_set_add(ph_ir_set *set, const void *item);
void ph_ir_set_clear(ph_ir_set *set);

typedef struct {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef folder; /* for arithmetic on constants: it has no place for instructions */
    LLVMValueRef function;
    ph_cfg cfg;
    ph_ir_set blocks;        /* of LLVMBasicBlockRef, by block number */
    ph_ir_set scopes;        /* of the locations that calls were inlined at, by scope number */
    ph_ir_set lexical_files; /* the scopes that may have a discriminator */
    PH_ARRAY(uint32_t) discriminators; /* of those */
} ph_ir_reader;

static inline LLVMBasicBlockRef ph_ir_block(const ph_ir_reader *reader, uint32_t number)
{
    return (LLVMBasicBlockRef)reader->blocks.items.items[number];
}

/* A copy in the graph, with whatever is not printable as a question mark. */
const char *ph_ir_keep(ph_ir_reader *reader, const char *text, size_t length);

/* Fills reader->cfg from reader->function. ph_ir_finish_function() makes way for the next. */
void ph_ir_read_function(ph_ir_reader *reader);
void ph_ir_finish_function(ph_ir_reader *reader);

/* places.c: adds scope 0 if the function has debug information. */
void ph_ir_begin_places(ph_ir_reader *reader);

/* False if the instruction has no line. */
bool ph_ir_place_of(ph_ir_reader *reader, LLVMValueRef instruction, ph_place *out);

/* Adds the block's sample points. */
void ph_ir_read_sample_points(ph_ir_reader *reader, uint32_t block);

/* calls.c: adds the block's calls. */
void ph_ir_read_calls(ph_ir_reader *reader, uint32_t block);

/* facts.c: sets what the heuristics ask of blocks and edges, once those are all there. */
void ph_ir_read_facts(ph_ir_reader *reader);

/* conditions.c: the icmp or fcmp that the block branches on, or NULL. */
LLVMValueRef ph_ir_comparison_of(const ph_ir_reader *reader, uint32_t block);

/* Sets the block's test, its constant and the facts about its left operand. */
void ph_ir_read_test(ph_ir_reader *reader, uint32_t number);

/* unlikely.c: marks the edges that are. */
void ph_ir_find_unlikely_edges(ph_ir_reader *reader);

#endif
