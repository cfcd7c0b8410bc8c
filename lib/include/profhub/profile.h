/* profile.h: create, merge, walk and build LLVM sample profiles.
 *
 * The library has no global state. Any number of threads may share a profile through const
 * pointers; a call that changes a profile must be the only one that uses it.
 *
 * A struct that starts with `size` may gain fields in later releases. Zero the struct, and set
 * `size` to its sizeof. Fields that the caller's release lacks take their defaults, which are 0
 * unless the struct has an _init function. A field that the library
 * does not know is refused with PH_EUNSUPPORTED, unless the field is 0. */
#ifndef PROFHUB_PROFILE_H
#define PROFHUB_PROFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PH_API __attribute__((visibility("default")))

typedef enum {
    PH_OK,
    PH_ENOMEM,
    PH_EFORMAT,      /* the input is malformed */
    PH_ELIMIT,       /* the input is past one of the ph_limits */
    PH_EKIND,        /* contexts with no contexts, or probes with lines */
    PH_EUNSUPPORTED, /* the request does not apply to this profile */
    PH_ENOTFOUND,    /* no such function or context */
    PH_EIO           /* the sink gave up */
} ph_status;

/* Written only on failure; callers may pass NULL. */
typedef struct {
    size_t line;   /* in text input, from 1; otherwise 0 */
    size_t offset; /* in binary input, if has_offset */
    bool has_offset;
    char message[1024]; /* the cause, in printable UTF-8 */
} ph_error;

/* A field left at 0 takes its default. */
typedef struct {
    /* In bytes; 1 GiB. Past 32 MiB it is at most 200 times the file's size. Once read, a file may
     * take twice this in memory. */
    size_t max_decompressed;
    size_t max_name;  /* bytes; 64 KiB */
    size_t max_depth; /* frames of a context, or levels of nesting; 1,024, at most 4,096 */
} ph_limits;

/* Bits of ph_profile_flags(). The first two make up a profile's kind. */
enum {
    PH_CONTEXTS = 1 << 0,
    PH_PROBES = 1 << 1,
    PH_FS_DISCRIMINATORS = 1 << 2,
    PH_PARTIAL = 1 << 3,
    PH_PREINLINED = 1 << 4,
    PH_UNIQUE_HASHES = 1 << 5 /* some MD5 name was taken with its .__uniq. suffix */
};

typedef enum {
    PH_FORMAT_EXTBINARY,
    PH_FORMAT_TEXT,
    PH_FORMAT_BINARY,
    PH_FORMAT_GCOV, /* GCC's AutoFDO, version 2; contexts are written as nested inlinees */
    PH_FORMAT_PPROF
} ph_format;

/* Options of ph_profile_write(). One that the format lacks is refused. */
enum {
    PH_WRITE_MD5 = 1 << 0,         /* extbinary; implied if some name is known only by its hash */
    PH_WRITE_COMPRESSED = 1 << 1,  /* extbinary */
    PH_WRITE_SYMBOL_LIST = 1 << 2, /* extbinary */
    PH_WRITE_SPLIT = 1 << 3,       /* extbinary and text: mark functions without inlinees */
    PH_WRITE_NO_VTABLES = 1 << 4,  /* leave out vtable counts, which need LLVM 22 */
    PH_WRITE_GCOV_1 = 1 << 5,      /* gcov: version 1, for GCC 11 and older */
    PH_WRITE_GCOV_LLVM = 1 << 6,   /* gcov: the only version that LLVM reads */
    PH_WRITE_GCOV_3 = 1 << 7       /* gcov: version 3, for GCC 16 */
};

/* Takes the next bytes of the output; returns false to give up. */
typedef bool (*ph_sink)(void *closure, const void *data, size_t size);

/* A place in a function: a line offset or probe id, and a discriminator. Locations compare as
 * numbers. */
typedef uint64_t ph_location;

static inline ph_location ph_location_at(uint32_t offset, uint32_t discriminator)
{
    const ph_location high = offset;
    return high << 32 | discriminator;
}

static inline uint32_t ph_location_offset(ph_location location)
{
    const ph_location high = location >> 32;
    return high & UINT32_MAX;
}

static inline uint32_t ph_location_discriminator(ph_location location)
{
    return location & UINT32_MAX;
}

typedef struct {
    char text[24];
} ph_location_text;

/* "3", or "3.1" with a discriminator, as in LLVM's text format. */
PH_API ph_location_text ph_location_format(ph_location location);

/* A fraction that counts are multiplied by: {1, 2} halves them. The denominator is never 0. */
typedef struct {
    uint64_t numerator;
    uint64_t denominator;
} ph_weight;

typedef struct ph_profile ph_profile;

/* Returns an empty profile, or NULL when out of memory. */
PH_API ph_profile *ph_profile_new(void);

/* Accepts NULL. */
PH_API void ph_profile_free(ph_profile *profile);

/* Returns a copy that shares nothing with the profile, or NULL when out of memory. */
PH_API ph_profile *ph_profile_copy(const ph_profile *profile);

/* Merges one file, in any readable format and compressed or not, or a tar or zip archive of
 * such files, keeping no pointer into it. The same files in any order give the same profile.
 * `limits` may be NULL. A failure leaves the profile as it was, even for lack of memory. */
PH_API ph_status ph_profile_add(ph_profile *profile, const void *data, size_t size,
                                const ph_limits *limits, ph_error *err);

/* Merges `from`, a different profile, into `into`. Fails as ph_profile_add() does. */
PH_API ph_status ph_profile_merge(ph_profile *into, const ph_profile *from, ph_error *err);

typedef struct {
    const ph_profile *profile;
    ph_weight weight;
} ph_weighted_profile;

/* Adds the weighted sum of `parts`, none of which is `into`. Each count of that sum is rounded
 * once, to the nearest and halves up, as profhubd rounds for `--workload NAME=0.5` and
 * `--half-life`; so give all parts in one call. A whole weight is what `profhub push --weight`
 * applies. Fails as ph_profile_add() does, and with PH_EUNSUPPORTED for a denominator of 0. */
PH_API ph_status ph_profile_merge_weighted(ph_profile *into, const ph_weighted_profile *parts,
                                           size_t count, ph_error *err);

PH_API unsigned ph_profile_flags(const ph_profile *profile);

/* The sum of the totals of all records, in every variant. */
PH_API uint64_t ph_profile_samples(const ph_profile *profile);

/* Whether some count has stopped at UINT64_MAX. */
PH_API bool ph_profile_saturated(const ph_profile *profile);

/* Samples of one context or inlinee that differ in probe checksum are kept apart as variants. Only
 * the variant with the most samples is written, walked or analysed. Returns the samples in the
 * other variants. */
PH_API uint64_t ph_profile_left_out(const ph_profile *profile);

/* Passes the file to `sink` in pieces. PH_EUNSUPPORTED, for a profile that the format cannot
 * hold, comes before the first piece. */
PH_API ph_status ph_profile_write(const ph_profile *profile, ph_format format, unsigned options,
                                  ph_sink sink, void *closure, ph_error *err);

/* A function or a vtable. */
typedef struct {
    const char *name; /* NULL if only the hash is known */
    uint64_t guid;    /* the hash of the name; ph_builder_add() reads it only without a name */
} ph_symbol;

/* One step on the call path to an instance. */
typedef struct {
    ph_symbol function;
    ph_location site; /* of the call in the frame before; 0 in the first frame */
    uint64_t
        checksum; /* of the function's probes; 0 without PH_PROBES and in a context's callers */
} ph_frame;

typedef enum {
    PH_COUNTER_LINE,  /* how often a line or probe ran */
    PH_COUNTER_CALL,  /* how often it called `target` */
    PH_COUNTER_VTABLE /* how often a virtual call there went through the vtable `target` */
} ph_counter_kind;

typedef struct {
    ph_counter_kind kind;
    ph_location location;
    ph_symbol target; /* zeroed for a line */
    uint64_t count;
} ph_counter;

/* Bits of ph_instance.attributes: LLVM's context attributes. */
enum { PH_WAS_INLINED = 1, PH_SHOULD_INLINE = 2, PH_DUPLICATED_INTO_BASE = 4 };

/* The samples of one function on one call path. With PH_CONTEXTS, every instance is a record and
 * its frames are its context. Without, an instance with one frame is a record, and an instance with
 * more frames is an inlinee of the frames before. */
typedef struct {
    size_t size;            /* sizeof(ph_instance) */
    const ph_frame *frames; /* the outermost caller first, and the function itself last */
    size_t frame_count;
    const ph_counter *counters; /* without those of its inlinees */
    size_t counter_count;
    uint64_t total_samples; /* with those of its inlinees */
    uint64_t head_samples;
    uint64_t attributes;
} ph_instance;

/* The instance and its arrays last until the visitor returns; the names last until the profile
 * changes. Returns false to end the walk, which is not a failure. */
typedef bool (*ph_visitor)(void *closure, const ph_instance *instance);

/* Visits the records in the order of their call paths, each followed by its inlinees. Inlinees and
 * counters come by location and then by name, so equal profiles give equal walks. */
PH_API ph_status ph_profile_walk(const ph_profile *profile, ph_visitor visit, void *closure,
                                 ph_error *err);

/* Makes a profile from counts. */
typedef struct ph_builder ph_builder;

/* `flags` become the profile's ph_profile_flags(). *out is NULL after a failure. */
PH_API ph_status ph_builder_new(unsigned flags, ph_builder **out, ph_error *err);

/* Adds an instance's counts, in any order and with repeats, keeping no pointer into the instance.
 * No count is derived from another: an inlinee's total is not added to its caller's, and a call
 * without a line gets a line with the count 0. PH_EFORMAT, for a name or number that no profile can
 * hold, leaves the builder as it was. After PH_ENOMEM the builder may only be freed. */
PH_API ph_status ph_builder_add(ph_builder *builder, const ph_instance *instance, ph_error *err);

/* Makes a new profile of all that has been added. *out is NULL after a failure. */
PH_API ph_status ph_builder_finish(ph_builder *builder, ph_profile **out, ph_error *err);

/* Accepts NULL. */
PH_API void ph_builder_free(ph_builder *builder);

#ifdef __cplusplus
}
#endif

#endif
