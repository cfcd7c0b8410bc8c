/* profile.h: create, merge, walk and build LLVM sample profiles.
 *
 * The library has no global state. Any number of threads may share a profile through const
 * pointers; a call that changes a profile must be the only one that uses it.
 *
 * A struct that starts with `size` may gain fields in later releases. Zero the struct, and set
 * `size` to its sizeof. Fields that the caller's release lacks count as 0. A field that the library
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

/* Merges one file, in any readable format and compressed or not, or a tar or zip archive of
 * such files, keeping no pointer into it. The same files in any order give the same profile.
 * `limits` may be NULL. A failure leaves the profile as it was, except that after PH_ENOMEM it may
 * only be freed. */
PH_API ph_status ph_profile_add(ph_profile *profile, const void *data, size_t size,
                                const ph_limits *limits, ph_error *err);

/* Merges `from`, a different profile, into `into`. Fails as ph_profile_add() does. */
PH_API ph_status ph_profile_merge(ph_profile *into, const ph_profile *from, ph_error *err);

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

#ifdef __cplusplus
}
#endif

#endif
