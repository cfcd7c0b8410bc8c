/* reader.h: what the readers of all formats share: limits, names and the report. */
#ifndef PH_FORMATS_SHARED_READER_H
#define PH_FORMATS_SHARED_READER_H

#include "base/error.h"
#include "model/profile.h"

#include <profhub/io.h>

/* Ends a message about bytes after the end of a profile. */
#define PH_IF_JOINED ". If several files were joined, as by cat, push each on its own"

/* Variants of an instance are found by walking a list, so a file must not bring thousands. */
enum { PH_MAX_VARIANTS = 64 };

/* Takes finished records while a file is read, after which the profile drops them. It keeps their
 * number and their names, whose lists of instances are then void. A context may come again. */
typedef struct ph_record_sink {
    bool (*take)(struct ph_record_sink *self, const ph_profile *profile); /* false ends reading */
} ph_record_sink;

typedef struct {
    ph_profile *profile; /* new, and thrown away after a failure */
    ph_limits limits;
    ph_error *err; /* never NULL */
    ph_read_report report;
    const char *limit_note; /* follows max_decompressed in a message, to say if it was lowered */
    size_t decompressed;    /* bytes so far of compressed sections, and of compressed members */
    ph_record_sink *sink;   /* or NULL */
    ph_arena_pool *pool;    /* or NULL */
    bool borrows_names;     /* if the format's reader is fit for that; see ph_read_options */
    bool in_archive;
    bool takes_addresses;
} ph_reader;

/* Fills in the defaults of `limits`, which may be NULL. */
ph_limits ph_limits_resolve(const ph_limits *limits);

/* Spares the name table some growing. The number is a guess, or comes from the file unchecked. */
void ph_reader_expect_names(ph_reader *reader, size_t count);

/* Adopts a record that the rest of the file will not change, and may give the records so far to the
 * sink. No other node may be in the making. Fails as ph_profile_adopt() does. */
ph_status ph_reader_finish_record(ph_reader *reader, ph_node *record);

/* Checks and interns a name. A failure has a message but no place. */
ph_status ph_reader_intern(ph_reader *reader, ph_names *names, const char *text, size_t length,
                           uint32_t *id);

#endif
