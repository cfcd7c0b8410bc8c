/* reader.h: the state while one function is read. Running out of memory is fatal. */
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

#endif
