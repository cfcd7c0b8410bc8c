/* preinline.h: llvm-profgen's pre-inliner, with a function's body lines as its size. */
#ifndef PH_TRANSFORM_PREINLINE_H
#define PH_TRANSFORM_PREINLINE_H

#include "transform/draft.h"

#include <profhub/analysis.h>

/* None may be above UINT32_MAX. */
typedef struct {
    uint64_t size_threshold; /* a hundredth of the largest size that the hottest call may inline */
    uint64_t growth;         /* a function's budget, as a multiple of its size */
    uint64_t min_budget;
    uint64_t max_budget;
} ph_preinline_options;

ph_preinline_options ph_preinline_defaults(void);

typedef enum { PH_INLINED, PH_TOO_COLD, PH_TOO_LARGE, PH_NO_BUDGET } ph_verdict;

typedef struct {
    char *caller; /* from the function whose budget it is */
    ph_location site;
    uint32_t callee;
    uint64_t count;
    uint64_t size;
    uint64_t threshold;   /* which the size must be below */
    uint64_t budget_left; /* before this decision */
    ph_verdict verdict;
} ph_decision;

/* Set the first two fields, and zero the rest. */
typedef struct {
    uint32_t function; /* list only the decisions in this one, unless it is PH_NONE */
    size_t top;        /* 0 lists all */
    PH_ARRAY(ph_decision) listed;
    uint64_t decisions; /* these two count past `top` */
    uint64_t inlined;
} ph_inline_plan;

void ph_inline_plan_clear(ph_inline_plan *plan);

/* Fills `plan` or, if that is NULL, the draft. The draft's source has contexts. */
void ph_preinline(ph_draft *draft, const ph_preinline_options *options, const ph_summary *summary,
                  ph_inline_plan *plan);

#endif
