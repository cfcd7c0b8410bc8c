/* read.h: reading one file into a profile of its own. */
#ifndef PH_FORMATS_READ_H
#define PH_FORMATS_READ_H

#include "base/error.h"
#include "model/profile.h"

/* One file as it was read. Its spelled names have no GUIDs, so it is only good for merging. */
typedef struct {
    ph_profile *profile;
    size_t skipped_sections; /* of a type that we do not know, and not empty */
    uint64_t vague_samples;  /* with a frame that lacks a symbol or a start line */
} ph_fragment;

/* Chooses the reader by content. An archive is one fragment, the merge of its members.
 * The caller frees out->profile, which is NULL on failure. */
ph_status ph_fragment_read(const void *data, size_t size, const ph_limits *limits, ph_fragment *out,
                           ph_error *err);

/* Fills in the defaults of `limits`, which may be NULL. */
ph_limits ph_limits_resolve(const ph_limits *limits);

bool ph_is_gzip(const void *data, size_t size);

/* A string literal and its size, for ph_starts_with() or a table. */
#define PH_MAGIC(literal) (literal), sizeof(literal) - 1

static inline bool ph_starts_with(const void *data, size_t size, const char *magic,
                                  size_t magic_size)
{
    return size >= magic_size && memcmp(data, magic, magic_size) == 0;
}

/* Ends a message about bytes after the end of a profile. */
#define PH_IF_JOINED ". If several files were joined, as by cat, push each on its own"

/* Versions of an instance are found by walking a list, so a file must not bring thousands. */
enum { PH_MAX_VARIANTS = 64 };

/* What the readers of each format share. `err` is never NULL. */
typedef struct {
    ph_profile *profile;
    ph_limits limits;
    ph_error *err;
    size_t skipped_sections;
    const char *limit_note; /* follows max_decompressed in a message, to say if it was lowered */
    uint64_t vague_samples;
    size_t decompressed; /* bytes so far of compressed sections, and of compressed members */
    bool in_archive;
} ph_reader;

ph_status ph_read_text(ph_reader *reader, const char *text, size_t size);

/* Reads raw binary and extbinary. */
bool ph_is_binary(const void *data, size_t size);
ph_status ph_read_binary(ph_reader *reader, const void *data, size_t size);

/* Reads GCC's AutoFDO format. */
bool ph_is_gcov(const void *data, size_t size);
ph_status ph_read_gcov(ph_reader *reader, const void *data, size_t size);

bool ph_is_pprof(const void *data, size_t size);
ph_status ph_read_pprof(ph_reader *reader, const void *data, size_t size);

/* Spares the name table some growing. The number is a guess, or comes from the file unchecked. */
void ph_reader_expect_names(ph_reader *reader, size_t count);

/* Checks and interns a name. A failure has a message but no place. */
ph_status ph_reader_intern(ph_reader *reader, ph_names *names, const char *text, size_t length,
                           uint32_t *id);

#endif
