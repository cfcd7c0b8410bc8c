/* burst.h: the branches that one thread takes in a row. Addresses are those of its process. */
#ifndef PH_CLI_TRACE_BURST_H
#define PH_CLI_TRACE_BURST_H

#include "base/array.h"

#include <stdint.h>

typedef enum { PH_JUMP, PH_CALL, PH_RETURN } ph_branch_kind;

typedef struct {
    uint64_t from;
    uint64_t to;
    ph_branch_kind kind;
    uint32_t length; /* of the instruction */
} ph_taken_branch;

typedef struct {
    /* Still to run. They measure time better than branches do, and bursts start by time. */
    int64_t instructions;
    bool wants_stack;                   /* which takes frame pointers */
    PH_ARRAY(ph_taken_branch) branches; /* oldest first */
    PH_ARRAY(uint64_t) stack; /* the return addresses before the first branch, innermost first */
    bool has_stack;
} ph_burst;

#endif
