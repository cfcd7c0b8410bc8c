/* driver.h: all that the rest of the library knows about one file format.
 *
 * To add a format, define `const ph_format_driver ph_NAME_driver` in a new file under lib/formats,
 * and add NAME to PH_EACH_FORMAT below. Detection, reading, writing, exports and fuzzing follow. */
#ifndef PH_FORMATS_SHARED_DRIVER_H
#define PH_FORMATS_SHARED_DRIVER_H

#include "formats/shared/reader.h"
#include "formats/shared/writer.h"

#include <profhub/transform.h>

/* The table of formats. A format's place is its ph_format, so new ones go at the end. */
#define PH_EACH_FORMAT(X) X(extbinary) X(text) X(binary) X(gcov) X(pprof)

typedef struct {
    ph_format_info info;
    const char *title; /* for "the %s format" in messages */

    /* Whether the file, already decompressed, is in this format. NULL for the one format that is
     * tried when no other fits. */
    bool (*detect)(const void *data, size_t size);
    bool has_magic; /* `detect` is certain, so it goes before the formats that guess */
    ph_status (*read)(ph_reader *reader, const void *data, size_t size);

    /* Optional: refuses a profile that the format cannot hold, or sets steps that give the profile
     * a shape that the format can hold. */
    ph_status (*prepare)(const ph_profile *profile, unsigned options, ph_transform_options *steps,
                         ph_error *err);
    /* Refuses before it passes on the first byte. Adds the format's own losses to the writer's. */
    ph_status (*write)(ph_writer *writer);
    bool holds_hashed_names;
    unsigned lost_flags; /* of ph_profile_flags() */
    unsigned loses;      /* of PH_LOST_ATTRIBUTES, PH_LOST_VTABLES and PH_LOST_PROBES */
    const char *const *loss_warnings; /* for the bits from PH_FIRST_FORMAT_LOSS on, then NULL */

    struct {
        ph_layout layout; /* in place of PH_LAYOUT_KEEP */
        bool keep_calls;
        bool raise_missed;         /* of a thin profile */
        const char *empty_refusal; /* if a file without records is of no use, even on request */
    } export_defaults;
} ph_format_driver;

#define PH_DECLARE_DRIVER(name) extern const ph_format_driver ph_##name##_driver;
PH_EACH_FORMAT(PH_DECLARE_DRIVER)

/* For most formats: only extbinary holds all of these. */
enum { PH_EXTBINARY_FLAGS = PH_FS_DISCRIMINATORS | PH_PARTIAL | PH_PREINLINED };

#endif
