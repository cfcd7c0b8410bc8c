/* subject.h: finding the function or context that a question is about. */
#ifndef PH_ANALYSIS_SUBJECT_H
#define PH_ANALYSIS_SUBJECT_H

#include "model/path.h"

typedef struct {
    uint32_t name; /* of the function, or of the context's leaf */
    bool is_path;
    ph_path path;
} ph_subject;

/* The id of a name given as spelled or as a GUID in decimal, or PH_NONE. */
uint32_t ph_subject_name(const ph_profile *profile, const char *text, size_t length);

/* By name id: whether some record is of that function, passes through it or calls it. Returns an
 * array to free(), or NULL. */
bool *ph_names_in_use(const ph_profile *profile);

/* Fails with PH_EFORMAT or PH_ENOTFOUND. */
ph_status ph_subject_find(const ph_profile *profile, const char *text, ph_subject *out,
                          ph_error *err);

#endif
