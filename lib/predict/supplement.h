/* supplement.h: correcting an instrumentation profile where samples show that a function it calls
 * cold is not. docs/guides/supplementing-instrumentation.md states both rules. */
#ifndef PH_PREDICT_SUPPLEMENT_H
#define PH_PREDICT_SUPPLEMENT_H

#include "formats/instr/instr.h"

#include <profhub/query.h>

typedef enum { PH_RULE_LLVM22, PH_RULE_2022 } ph_supplement_rule;

typedef struct {
    ph_supplement_rule rule;
    uint64_t min_counters;
    float zero_share;        /* with more zeros than this, a function is marked and not scaled */
    uint64_t cold_threshold; /* of the instrumentation profile; 0 takes it from its summary */
} ph_supplement_options;

#define PH_SUPPLEMENT_DEFAULTS ((ph_supplement_options){PH_RULE_LLVM22, 10, 0.7F, 0})

typedef struct {
    const ph_instr_record *record;
    uint64_t samples; /* the rule's measure */
    uint64_t old_max;
    uint64_t new_max; /* if scaled */
    size_t zeros;     /* before the change */
    bool hot;         /* otherwise warm */
    bool marked;      /* otherwise scaled */
} ph_correction;

typedef struct {
    uint64_t hot_threshold; /* of the instrumentation profile */
    uint64_t cold_threshold;
    size_t matched;                      /* records that have samples */
    size_t ambiguous;                    /* sampled names that fit several static functions */
    PH_ARRAY(ph_correction) corrections; /* most samples first, then by name */
} ph_supplement;

/* Changes `instr`, or on failure nothing. `summary` is that of `samples`. Either way, the caller
 * frees out->corrections.items, which point into `instr`. */
ph_status ph_supplement_apply(const ph_profile *samples, const ph_summary *summary,
                              const ph_supplement_options *options, ph_instr_profile *instr,
                              ph_supplement *out, ph_error *err);

#endif
