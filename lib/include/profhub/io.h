/* io.h: the file formats: find one by name, detect it, read it with a report of warnings, and write
 * it with a report of losses.
 *
 * A struct that starts with `size` may grow in later versions: set `size` to its sizeof. */
#ifndef PROFHUB_IO_H
#define PROFHUB_IO_H

#include <profhub/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *name; /* such as "3" or "llvm" */
    unsigned option;  /* the PH_WRITE_* bit that chooses this version; 0 for the default */
} ph_format_version;

/* Belongs to the library, which may add fields at the end. */
typedef struct {
    ph_format format;
    const char *name;        /* such as "extbinary" */
    const char *description; /* one line, for a help text */
    bool is_text;            /* the file is UTF-8 text */
    unsigned options;        /* the PH_WRITE_* bits that it takes, besides PH_WRITE_NO_VTABLES */
    const ph_format_version *versions; /* the default first; none if there is no choice */
    size_t version_count;
} ph_format_info;

/* Formats are numbered from 0 without gaps, and there may be more than ph_format has constants for.
 * Returns NULL past the last one, so this lists them all:
 *
 *     for (size_t i = 0; (info = ph_format_at(i)); i++) */
PH_API const ph_format_info *ph_format_at(size_t format);

/* Ignores case. Returns NULL if no format has that name. */
PH_API const ph_format_info *ph_format_find(const char *name);

typedef struct {
    size_t size;
    const ph_format_info *format; /* NULL for a tar or zip archive, whose members may differ */
    const char *compression;      /* "gzip", "xz", "bzip2", "zstd" or "lz4"; or NULL */
} ph_file_type;

/* Tells which reader ph_profile_read() would choose, without checking that the file is valid. Text
 * has no magic number, so a file that looks like no other format is taken for text. Fails with
 * PH_EFORMAT for a file that is known to be something else, such as perf.data. A compressed file is
 * decompressed within `limits`, which may be NULL. */
PH_API ph_status ph_format_detect(const void *data, size_t size, const ph_limits *limits,
                                  ph_file_type *out, ph_error *err);

/* Takes one warning for the user: a sentence without a capital or a full stop, which is valid only
 * during the call. */
typedef void (*ph_warning_sink)(void *closure, const char *warning);

/* What was odd about a file that could be read. */
typedef struct {
    size_t size;
    bool is_empty;                 /* it has no samples */
    bool saturated;                /* some count of the profile has reached UINT64_MAX */
    size_t skipped_sections;       /* of a type that this library does not know */
    uint64_t unsymbolized_samples; /* with a frame that lacks a symbol or a start line */
} ph_read_report;

/* ph_profile_add() that on success also fills `report`, unless that is NULL. */
PH_API ph_status ph_profile_read(ph_profile *profile, const void *data, size_t size,
                                 const ph_limits *limits, ph_read_report *report, ph_error *err);

/* Puts the report into words. */
PH_API void ph_read_warnings(const ph_read_report *report, ph_warning_sink warn, void *closure);

/* Losses: what a profile has, and its file does not. */
enum {
    PH_LOST_FLAGS = 1 << 0,      /* PH_FS_DISCRIMINATORS, PH_PARTIAL or PH_PREINLINED */
    PH_LOST_ATTRIBUTES = 1 << 1, /* such as "was inlined" */
    PH_LOST_VTABLES = 1 << 2,    /* the format cannot hold vtable counts */
    PH_OMITTED_VTABLES = 1 << 3, /* there were vtable counts for PH_WRITE_NO_VTABLES to leave out */
    PH_LOST_PROBES = 1 << 4,     /* probe ids are written as line offsets */
    PH_FIRST_FORMAT_LOSS = 1 << 8 /* from this bit on, the meaning depends on the format */
};

/* ph_profile_write() that on success also sets *losses. */
PH_API ph_status ph_profile_write_with_losses(const ph_profile *profile, ph_format format,
                                              unsigned options, ph_sink sink, void *closure,
                                              unsigned *losses, ph_error *err);

/* Puts the losses into words, lowest bit first. */
PH_API void ph_write_warnings(ph_format format, unsigned losses, ph_warning_sink warn,
                              void *closure);

#ifdef __cplusplus
}
#endif

#endif
