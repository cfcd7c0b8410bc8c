/* query.h: the questions that a build asks of a profile.
 *
 * A subject is a function's name as the profile spells it, its GUID in decimal, or a context such
 * as "[main:3 @ foo]", which in a profile without contexts is a path of inlinees.
 * ph_lookup_subject() makes a subject of a symbol or a demangled name. In results, a function known
 * only by its hash is named by its GUID in decimal.
 *
 * Results own their strings. Release each result with its _free function, which is also safe after
 * a failure. Where there is a `top`, 0 means all. */
#ifndef PROFHUB_QUERY_H
#define PROFHUB_QUERY_H

#include <profhub/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    char **items;
    size_t count;
} ph_string_list;

/* Demangles a C++ or Rust name, and leaves out a .__uniq. suffix. Returns a string to free(), or
 * NULL if the name is not mangled, expands past 64 KiB, or memory runs out. */
PH_API char *ph_demangle(const char *name, bool with_parameters);

/* Demangles a name, or each frame of a context, and keeps what is not mangled. The frames of a call
 * path lose their parameters, since there may be dozens of frames. Returns a string to free(), or
 * NULL when out of memory. */
PH_API char *ph_demangle_subject(const char *subject);

/* What lookups remember about one profile's names, so that each lookup need not read them all. The
 * parts of an index are built when first needed, and any number of threads may share an index. */
typedef struct ph_name_index ph_name_index;

/* Returns NULL when out of memory. */
PH_API ph_name_index *ph_name_index_new(void);

/* Accepts NULL. */
PH_API void ph_name_index_free(ph_name_index *index);

/* Call this after merging more samples into the profile, while no lookup is running. The index
 * keeps the names that it has already demangled. */
PH_API void ph_name_index_invalidate(ph_name_index *index);

/* The memory that the index holds. May be called while lookups are running. */
PH_API size_t ph_name_index_bytes(const ph_name_index *index);

/* Every mode accepts a name as the profile spells it, a GUID, a whole demangled name, and a symbol
 * such as foo.cold.1, which stands for the record that the compiler would use for that symbol. */
typedef enum {
    PH_LOOKUP_EXACT,
    PH_LOOKUP_SUGGEST, /* also accepts ns::f without its parameters, and offers similar names */
    PH_LOOKUP_COMPLETE /* also accepts any name without its namespace or parameters */
} ph_lookup_mode;

/* Bits of ph_lookup_options.flags. */
enum {
    PH_LOOKUP_NO_SEARCH = 1 << 0, /* skip the search for similar names, which reads them all */
    PH_LOOKUP_DEMANGLE_NEAREST = 1 << 1 /* give the similar names demangled */
};

typedef struct {
    size_t size; /* sizeof(ph_lookup_options) */
    ph_lookup_mode mode;
    unsigned flags;
} ph_lookup_options;

typedef struct {
    char *subject;           /* for the functions below; NULL after a failure */
    bool is_context;         /* the subject is a context rather than a function */
    ph_string_list warnings; /* one for each shortened name that was completed */
    /* After PH_ENOTFOUND, up to five names: the functions that an ambiguous name fits, or else, if
     * `searched`, the most similar names in the profile. */
    ph_string_list nearest;
    bool searched;
} ph_lookup;

/* Finds the function or context that `text` names; each frame of a context is looked up as a
 * function is. `index` and `options` may be NULL. Fails with PH_ENOTFOUND if a name fits no
 * function or several, and with PH_EFORMAT for a malformed context. */
PH_API ph_status ph_lookup_subject(const ph_profile *profile, ph_name_index *index,
                                   const char *text, const ph_lookup_options *options,
                                   ph_lookup *out, ph_error *err);
PH_API void ph_lookup_free(ph_lookup *lookup);

/* Where a head-sample estimate came from. */
typedef enum {
    PH_BASIS_NONE,     /* no samples */
    PH_BASIS_HEAD,     /* the raw head count, which only contexts can be trusted with */
    PH_BASIS_BODY,     /* the count of the first line */
    PH_BASIS_INLINEES, /* the estimates of the inlinees at the first line */
    PH_BASIS_FLOOR     /* at least 1, as there are samples further in */
} ph_basis;

/* "none", "head", "body", "inlinees" or "floor"; NULL for any other number. */
PH_API const char *ph_basis_name(ph_basis basis);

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
    /* The count comes from a control-flow graph, which only profhubd's profiles can have. */
    bool estimated;
} ph_call;

static inline ph_location ph_call_location(const ph_call *call)
{
    return ph_location_at(call->offset, call->discriminator);
}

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

typedef struct {
    size_t size;       /* sizeof(ph_call_graph_options) */
    size_t top;        /* keep only this many edges, the heaviest, and the functions they join */
    const char *focus; /* a function as a subject, or NULL for the whole graph */
    uint64_t depth;    /* keep the focus's callers and callees up to this many calls away */
} ph_call_graph_options;

typedef struct {
    char *name;
    uint64_t guid;
    size_t order; /* from 1: when LLVM's inliners visit the function, among all of the profile */
} ph_call_graph_function;

/* All the calls from one function to another. */
typedef struct {
    size_t caller; /* these two are indexes into `functions` */
    size_t callee;
    uint64_t weight;
    bool estimated; /* in part at least; see ph_call */
} ph_call_graph_edge;

typedef struct {
    ph_call_graph_function *functions; /* by `order` */
    size_t function_count;
    ph_call_graph_edge *edges; /* heaviest first, then by the names of caller and callee */
    size_t edge_count;
    size_t matched_edges; /* the count before `top` cut it */
} ph_call_graph;

/* Builds LLVM's profiled call graph. `options` may be NULL. A context as the focus is refused with
 * PH_EUNSUPPORTED. */
PH_API ph_status ph_call_graph_compute(const ph_profile *profile,
                                       const ph_call_graph_options *options, ph_call_graph *out,
                                       ph_error *err);
PH_API void ph_call_graph_free(ph_call_graph *graph);

#ifdef __cplusplus
}
#endif

#endif
