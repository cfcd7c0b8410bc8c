/* analysis.h: the questions that a build asks of a profile.
 *
 * A subject is a function's name as the profile spells it, its GUID in decimal, or a context such
 * as "[main:3 @ foo]", which in a profile without contexts is a path of inlinees. In results, a
 * function known only by its hash is named by its GUID in decimal.
 *
 * Results own their strings. Release each with its _free function, which is also safe after a
 * failure. Where there is a `top`, 0 means all. */
#ifndef PROFHUB_ANALYSIS_H
#define PROFHUB_ANALYSIS_H

#include <profhub/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where a head-sample estimate came from. */
typedef enum {
    PH_BASIS_NONE,     /* no samples */
    PH_BASIS_HEAD,     /* the raw head count, which only contexts can be trusted with */
    PH_BASIS_BODY,     /* the count of the first line */
    PH_BASIS_INLINEES, /* the estimates of the inlinees at the first line */
    PH_BASIS_FLOOR     /* at least 1, as there are samples further in */
} ph_basis;

typedef struct {
    char *context;
    uint64_t guid;
    bool has_record; /* if not, the next five are 0 */
    uint64_t head_samples;
    uint64_t head_estimate;
    ph_basis basis;
    uint64_t total_samples;
    uint64_t max_count; /* the largest line count inside, inlinees included */
    struct {
        uint64_t instances;
        uint64_t head_estimate;
        uint64_t total_samples;
    } all_contexts; /* over every context and inlined instance of the function */
} ph_head;

PH_API ph_status ph_head_find(const ph_profile *profile, const char *subject, ph_head *out,
                              ph_error *err);
PH_API void ph_head_free(ph_head *head);

enum { PH_CUTOFF_COUNT = 16 };

/* The `counts` largest line counts, none below `min_count`, make up `per_million` of the total. */
typedef struct {
    uint32_t per_million;
    uint64_t min_count;
    uint64_t counts;
} ph_cutoff;

/* LLVM's profile summary, which takes all the contexts of a function as one. */
typedef struct {
    uint64_t functions;
    uint64_t max_function_count; /* the largest raw head count */
    uint64_t counts;
    uint64_t max_count;
    uint64_t total_count;
    bool wrapped; /* total_count passed 2^64 and wrapped, as it does in LLVM */
    uint64_t hot_threshold;
    uint64_t cold_threshold;
    ph_cutoff cutoffs[PH_CUTOFF_COUNT];
} ph_summary;

PH_API ph_status ph_summary_compute(const ph_profile *profile, ph_summary *out, ph_error *err);

typedef struct {
    char *context;
    uint64_t total_samples;
    uint64_t max_count;
    uint64_t head_estimate;
} ph_hot_function;

typedef struct {
    ph_hot_function *items;
    size_t count;
    size_t matched;         /* the count before `top` cut it */
    uint64_t total_samples; /* of all records, hot or not */
} ph_hot_list;

/* Lists the records with a count inside of at least `hot_threshold`, largest total first. */
PH_API ph_status ph_hot_list_compute(const ph_profile *profile, uint64_t hot_threshold, size_t top,
                                     ph_hot_list *out, ph_error *err);
PH_API void ph_hot_list_free(ph_hot_list *list);

/* Calls from one location of a caller to one callee. */
typedef struct {
    char *caller;
    char *callee;
    uint64_t callee_guid;
    uint32_t offset;
    uint32_t discriminator;
    uint64_t count;
    uint64_t head_estimate; /* of the inlinee or child context there */
    uint64_t target_count;
    uint64_t size; /* the callee's body lines */
    bool inlined;  /* in the profiled binary */
} ph_call;

typedef struct {
    ph_call *items;
    size_t count;
} ph_call_list;

/* Ranks inline candidates: larger count, smaller size, larger callee GUID, then caller and
 * location. `caller` is a subject, where a function stands for all its instances, or NULL. */
PH_API ph_status ph_candidates_rank(const ph_profile *profile, const char *caller, size_t top,
                                    ph_call_list *out, ph_error *err);

/* Lists what a subject calls, summed over its instances, by location and then larger count. */
PH_API ph_status ph_callees_find(const ph_profile *profile, const char *subject, ph_call_list *out,
                                 ph_error *err);
PH_API void ph_call_list_free(ph_call_list *list);

#ifdef __cplusplus
}
#endif

#endif
