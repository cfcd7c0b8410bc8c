/* rewrite.h: the daemon's way to the steps of profhub/transform.h, one at a time. */
#ifndef PH_TRANSFORM_REWRITE_H
#define PH_TRANSFORM_REWRITE_H

#include "base/error.h"
#include "model/profile.h"

#include <profhub/transform.h>

/* None may be above UINT32_MAX. */
typedef struct {
    uint64_t size_threshold; /* a hundredth of the largest size that the hottest call may inline */
    uint64_t growth;         /* a function's budget, as a multiple of its size */
    uint64_t min_budget;
    uint64_t max_budget;
} ph_preinline_options;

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

/* Thresholds that stand in for the summary's. */
typedef struct {
    bool has_hot;
    bool has_cold;
    uint64_t hot;
    uint64_t cold;
} ph_thresholds;

/* The steps, in their order. */
typedef struct {
    bool infer_callers;
    bool preinline;
    bool merge_cold;
    bool trim_cold;
    bool keep_calls; /* makes call targets of the contexts that the layout does away with */
    ph_layout layout;
    bool outline_cold;
    const char *function;    /* a POSIX extended regular expression for records to keep, or NULL */
    const char *no_function; /* the same for records to drop */

    ph_preinline_options preinliner;
    uint64_t cold_frames; /* that a merged context keeps */
    ph_thresholds thresholds;
} ph_rewrite_options;

static inline bool ph_rewrite_filters(const ph_rewrite_options *options)
{
    return options->function || options->no_function;
}

/* No steps, and LLVM's numbers. */
ph_rewrite_options ph_rewrite_defaults(void);

typedef struct {
    ph_profile *profile;  /* to free; NULL while nothing has changed */
    uint64_t left_out;    /* samples that could not be merged with others, for their checksum */
    uint64_t lost;        /* samples of recursive contexts that the pre-inliner lost */
    double share_kept;    /* of the samples, by trimming, filtering and fitting */
    size_t dropped;       /* records, by those */
    bool filtered_hashes; /* a pattern met a record whose name is not known */
    uint64_t raised_by;   /* the factor that ph_rewrite_raise_missed() gave the counts, or 0 */
} ph_rewritten;

/* Fails with PH_EUNSUPPORTED for a step that does not apply. Free out->profile either way. */
ph_status ph_rewrite(const ph_profile *source, const ph_rewrite_options *options, ph_rewritten *out,
                     ph_error *err);

/* Runs the pre-inliner for its decisions alone. */
ph_status ph_rewrite_plan(const ph_profile *source, const ph_rewrite_options *options,
                          const ph_summary *summary, ph_inline_plan *plan, ph_error *err);

/* Goes on from ph_rewrite(), for LLVM: makes lines without samples neither cold nor hot. Does
 * nothing if there are none, or if the counts are too large to be multiplied. */
ph_status ph_rewrite_raise_missed(const ph_profile *source, ph_rewritten *result, ph_error *err);

/* Goes on from ph_rewrite(): drops the fewest records, coldest first, that make the file at most
 * `max_size` bytes. */
ph_status ph_rewrite_fit(const ph_profile *source, ph_format format, unsigned write_options,
                         uint64_t max_size, ph_rewritten *result, ph_error *err);

#endif
