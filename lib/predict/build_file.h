/* build_file.h: text files that tell a compiler or linker what to do with named functions. */
#ifndef PH_PREDICT_BUILD_FILE_H
#define PH_PREDICT_BUILD_FILE_H

#include "model/profile.h"

/* Start it with a sink alone. The counts are final before the first piece goes there. */
typedef struct {
    ph_sink sink;
    void *closure;
    size_t lines;
    size_t hashed;     /* entries left out for a name that is known only by its hash */
    size_t unwritable; /* entries left out for a name that the syntax cannot hold */
} ph_build_file;

/* From better to worse. */
typedef enum { PH_NAME_FITS, PH_NAME_UNWRITABLE, PH_NAME_HASHED } ph_name_fit;

typedef bool (*ph_name_syntax)(const ph_name *spelled);

ph_name_fit ph_name_fit_in(const ph_name *name, ph_name_syntax can_hold);

/* Whether an entry with these names can be written. If not, counts it as left out. */
bool ph_build_file_admit(ph_build_file *file, const ph_name *first, const ph_name *second,
                         ph_name_syntax can_hold);

/* Appends a line without its end. */
typedef void (*ph_line_printer)(ph_buffer *out, const void *source, size_t index);

/* Sends file->lines lines. Fails with PH_EUNSUPPORTED if there are none; `why_empty` is the message
 * unless names are to blame. */
ph_status ph_build_file_send(const ph_build_file *file, ph_line_printer print, const void *source,
                             const char *why_empty, ph_error *err);

/* Whether an inlinee or child context is compiled into its caller: the profiled binary had it so,
 * or the pre-inliner asks for it. Accepts NULL. */
bool ph_instance_is_inline(const ph_node *instance);

#endif
