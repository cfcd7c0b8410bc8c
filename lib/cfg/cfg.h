/* cfg.h: one function's control-flow graph, with the facts that LLVM's heuristics ask for.
 *
 * Blocks are numbered in the function's order, and block 0 is the entry, which has no predecessor.
 * A block's edges, sample points and calls are runs in the function's arrays, in the order of the
 * blocks.
 */
#ifndef PH_CFG_CFG_H
#define PH_CFG_CFG_H

#include "base/arena.h"
#include "base/array.h"
#include "base/index.h"

typedef enum {
    PH_ENDS_OTHER, /* a return, or a rare way of leaving, with any number of edges */
    PH_ENDS_UNREACHABLE,
    PH_ENDS_BRANCH, /* one edge; or two, for true and false */
    PH_ENDS_SWITCH, /* the default first */
    PH_ENDS_INVOKE  /* the normal edge, then the unwinding one */
} ph_terminator;

/* Bits of ph_block.facts. */
enum {
    PH_HAS_COLD_CALL = 1 << 0,
    PH_HAS_NORETURN_CALL = 1 << 1,
    PH_IS_EXCEPTION_PAD = 1 << 2,
    PH_HAS_WEIGHTS = 1 << 3,       /* its edges have branch_weights metadata */
    PH_HAS_HEADER_WEIGHT = 1 << 4, /* it has irr_loop metadata */
    PH_TESTS_ONE_BIT = 1 << 5,     /* the left operand of its comparison is x & 2^n */
    PH_TESTS_ORDERING = 1 << 6,    /* that operand is the result of strcmp() or its like */
    PH_ALL_FACTS = (1 << 7) - 1
};

/* What a two-way branch tests. */
typedef enum {
    PH_TEST_OTHER,
    PH_TEST_POINTER_EQ,
    PH_TEST_POINTER_NE,
    PH_TEST_EQ, /* these five have an integer constant on the right */
    PH_TEST_NE,
    PH_TEST_SGT,
    PH_TEST_SLT,
    PH_TEST_OTHER_INTEGER,
    PH_TEST_FLOAT_OEQ,
    PH_TEST_FLOAT_UEQ,
    PH_TEST_FLOAT_NE, /* one or une */
    PH_TEST_FLOAT_ORD,
    PH_TEST_FLOAT_UNO
} ph_test;

typedef enum { PH_WITH_OTHER, PH_WITH_ZERO, PH_WITH_ONE, PH_WITH_MINUS_ONE } ph_test_constant;

typedef struct {
    uint32_t first;
    uint32_t count;
} ph_run;

typedef struct {
    const char *name; /* "" if it has none */
    ph_terminator terminator;
    unsigned facts;
    ph_test test;
    ph_test_constant constant;
    uint64_t header_weight;
    ph_run edges;
    ph_run sample_points;
    ph_run calls;
} ph_block;

typedef struct {
    uint32_t target;
    uint32_t weight;   /* with PH_HAS_WEIGHTS */
    uint32_t use_rank; /* LLVM visits a block's predecessors in the order of this number */
    bool unlikely;     /* the target feeds the loop a constant that turns this branch round */
} ph_cfg_edge;

/* A place in the source, within the function or something that is inlined into it. */
typedef struct {
    uint32_t scope;
    uint32_t offset;        /* from the first line of the scope's function, in 16 bits */
    uint32_t discriminator; /* as the IR has it, encoded */
} ph_place;

/* Scope 0 is the function itself. Each other is a call that was inlined into an earlier one. */
typedef struct {
    const char *function; /* as profiles name it */
    ph_place site;
} ph_scope;

/* A source line that has code in a block, or a block's pseudo probe. */
typedef struct {
    ph_place place;
    uint32_t line;
    uint32_t probe; /* its index; 0 for a line */
} ph_sample_point;

typedef struct {
    const char *callee;
    ph_place place;
    bool has_place;
    bool is_indirect; /* and `callee` one of the targets in its value profile */
    uint64_t count;   /* of that target */
} ph_cfg_call;

/* A zeroed graph is empty. Its strings are in `strings`. */
typedef struct {
    const char *name; /* in the IR */
    bool has_entry_count;
    uint64_t entry_count;
    PH_ARRAY(ph_block) blocks;
    PH_ARRAY(ph_cfg_edge) edges;
    PH_ARRAY(ph_scope)
    scopes; /* none without debug information, and then no sample points */
    PH_ARRAY(ph_sample_point) sample_points;
    PH_ARRAY(ph_cfg_call) calls;
    ph_arena strings;
} ph_cfg;

/* Returns a copy that lives as long as the graph, or NULL. */
const char *ph_cfg_keep(ph_cfg *cfg, const char *text, size_t length);

void ph_cfg_clear(ph_cfg *cfg);

#endif
