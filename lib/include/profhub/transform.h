/* transform.h: changing the shape of a profile, and exporting it as a file for a compiler.
 *
 * A struct that starts with `size` may grow in later versions. Start options with their _init
 * function, and set the `size` of a report to its sizeof. Options that a program's older struct
 * lacks take their defaults; options that are newer than the library must be 0. */
#ifndef PROFHUB_TRANSFORM_H
#define PROFHUB_TRANSFORM_H

#include <profhub/io.h>
#include <profhub/query.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    PH_LAYOUT_KEEP,
    PH_LAYOUT_FLAT,  /* one record for each function, without contexts or inlinees */
    PH_LAYOUT_NESTED /* contexts become inlinees */
} ph_layout;

/* "keep", "flat" or "nested"; NULL past the last layout. */
PH_API const char *ph_layout_name(size_t layout);

typedef struct {
    size_t size;

    /* The steps run in this order, with the layout after keep_calls and the filters after
     * sum_clones. The first four need a profile with contexts. */
    bool infer_callers; /* add the calls that contexts imply to their callers' lines */
    bool preinline;     /* run llvm-profgen's pre-inliner */
    bool merge_cold;    /* merge cold contexts that end in the same `cold_frames` frames */
    bool trim_cold;     /* drop cold contexts */
    bool keep_calls;    /* make call targets of the contexts that the layout does away with */
    bool outline_cold;  /* move inlinees that are not hot to their functions' own records */
    bool sum_clones;    /* add clones such as f.constprop.0 to f; not with contexts or probes */
    bool raise_missed;  /* give lines without samples a small count, so that they are not cold */

    const char *function;    /* keep only the records that match this POSIX extended regex */
    const char *no_function; /* drop the records that match this one */
    ph_layout layout;

    /* These replace the thresholds of the profile's summary. */
    bool has_hot_threshold;
    bool has_cold_threshold;
    uint64_t hot_threshold;
    uint64_t cold_threshold;

    uint64_t cold_frames; /* at least 1 */

    /* For the pre-inliner, to which a function's size is its number of lines. At most UINT32_MAX.
     */
    uint64_t size_threshold; /* a hundredth of the largest size that the hottest call may inline */
    uint64_t growth;         /* a function's budget, as a multiple of its size */
    uint64_t min_budget;
    uint64_t max_budget;
} ph_transform_options;

/* No steps, and LLVM's numbers. Call it as ph_transform_options_init(&options, sizeof options). */
PH_API void ph_transform_options_init(ph_transform_options *options, size_t size);

typedef struct {
    size_t size;
    size_t records;            /* in the result */
    bool may_drop_records;     /* trimming, a filter or a size limit was asked for */
    bool filtered_hashes;      /* a filter met a record whose name is known only by its hash */
    size_t dropped_records;    /* by trimming, filters and the size limit */
    double share_kept;         /* of the samples, after the same; from 0 to 1 */
    uint64_t left_out_samples; /* whose probe checksum differs from their function's */
    uint64_t lost_recursive_samples; /* of recursive contexts, by the pre-inliner */
    uint64_t count_factor;           /* by which raise_missed multiplied the counts, or 0 */
} ph_transform_report;

/* Makes a new profile, which the caller frees; on failure *out is NULL. Fails with PH_EUNSUPPORTED
 * for a step that does not apply. `options` and `report` may be NULL. */
PH_API ph_status ph_profile_transform(const ph_profile *profile,
                                      const ph_transform_options *options, ph_profile **out,
                                      ph_transform_report *report, ph_error *err);

/* Why the pre-inliner inlines a call, which is only the first, or does not. */
typedef enum {
    PH_PREINLINE_BELOW_THRESHOLD,
    PH_PREINLINE_COLD,
    PH_PREINLINE_TOO_LARGE,
    PH_PREINLINE_NO_BUDGET
} ph_preinline_reason;

/* "below_threshold", "cold", "too_large" or "no_budget"; NULL past the last reason. */
PH_API const char *ph_preinline_reason_name(size_t reason);

typedef struct {
    char *caller; /* a context, from the function whose budget is being spent */
    char *callee;
    uint64_t callee_guid;
    uint32_t offset;
    uint32_t discriminator;
    uint64_t count;
    uint64_t size;        /* the callee's lines */
    uint64_t threshold;   /* which the size must be below */
    uint64_t budget_left; /* before this decision */
    bool inlined;
    ph_preinline_reason reason;
} ph_preinline_decision;

typedef struct {
    ph_preinline_decision *items; /* in the order in which they were made */
    size_t count;
    uint64_t total_decisions; /* these two count past `top` */
    uint64_t total_inlined;
    uint64_t cold_threshold; /* the one that was used */
} ph_preinline_plan;

/* Runs the pre-inliner alone, and lists its first `top` decisions, or all if `top` is 0. With a
 * `function`, a name or a GUID in decimal, only the decisions in that function count. `summary`
 * saves computing the profile's summary again. `options`, `summary` and `function` may be NULL. */
PH_API ph_status ph_preinline_plan_compute(const ph_profile *profile,
                                           const ph_transform_options *options,
                                           const ph_summary *summary, const char *function,
                                           size_t top, ph_preinline_plan *out, ph_error *err);

/* Also safe after a failure. */
PH_API void ph_preinline_plan_free(ph_preinline_plan *plan);

typedef struct {
    size_t size;
    ph_format format;
    unsigned write_options;            /* PH_WRITE_* */
    const ph_transform_options *steps; /* or NULL; the format adds the steps that it needs */

    /* Vtable counts make a file unreadable to LLVM 21 and older, so they are written only if this
     * is set. Otherwise they are left out with a warning, which PH_WRITE_NO_VTABLES turns off. */
    bool vtables;
    bool allow_empty; /* accept a result without records */

    /* A thin profile has too few samples to tell cold code from code that sampling missed. Its
     * export warns of that and, for LLVM, runs raise_missed and leaves out the symbol list. */
    bool thin;
    bool raw_counts;     /* treat a thin profile like any other */
    const char *sampled; /* for that warning, such as "120 timer samples"; or NULL */

    /* Drop the fewest records, coldest first, that make the file at most this many bytes. */
    uint64_t max_size;
} ph_export_options;

/* Extbinary, no steps, and UINT64_MAX as max_size, which is no limit.
 * Call it as ph_export_options_init(&options, sizeof options). */
PH_API void ph_export_options_init(ph_export_options *options, size_t size);

/* A profile that is ready to be written, as `profhub export` would write it. */
typedef struct ph_export ph_export;

/* Runs all steps. `profile` must stay unchanged until the export is freed; the options need not,
 * and may be NULL. PH_ENOTFOUND means that no record is left. On failure *out is NULL. */
PH_API ph_status ph_export_prepare(const ph_profile *profile, const ph_export_options *options,
                                   ph_export **out, ph_error *err);

/* As ph_profile_write(). Every call gives the same bytes. */
PH_API ph_status ph_export_write(ph_export *prepared, ph_sink sink, void *closure, ph_error *err);

PH_API void ph_export_report(const ph_export *prepared, ph_transform_report *report);

/* Says what the file lacks. Call it after ph_export_write(), which finds the format's losses. */
PH_API void ph_export_warnings(const ph_export *prepared, ph_warning_sink warn, void *closure);

/* Accepts NULL. */
PH_API void ph_export_free(ph_export *prepared);

#ifdef __cplusplus
}
#endif

#endif
