/* subject.h: finding the function or context that a question is about. */
#ifndef PH_QUERY_SUBJECT_H
#define PH_QUERY_SUBJECT_H

#include "model/path.h"

typedef struct {
    uint32_t name; /* of the function, or of the context's leaf */
    bool is_path;
    ph_path path;
} ph_subject;

/* The id of a name given as spelled or as a GUID in decimal, or PH_NONE. */
uint32_t ph_subject_name(const ph_profile *profile, const char *text, size_t length);

/* How much of a symbol the compiler looks up in a profile. It cuts at the first dot, but keeps a
 * .__uniq.N suffix if the profile has such names. */
size_t ph_canonical_length(const char *symbol, size_t length, bool keeps_unique_suffix);

typedef enum {
    PH_NAME_UNUSED,
    PH_NAME_CALLED, /* it is only a call target */
    PH_NAME_SAMPLED /* it has an instance, or a record's context passes through it */
} ph_name_use;

/* Which of a profile's names and contexts its records use. */
typedef struct {
    ph_name_use *names; /* by id */
    bool *contexts;
    bool has_unique_names;
} ph_usage;

/* False when out of memory. Clear `out` either way. */
bool ph_usage_find(const ph_profile *profile, ph_usage *out);
void ph_usage_clear(ph_usage *usage);

/* Fails with PH_EFORMAT or PH_ENOTFOUND. */
ph_status ph_subject_find(const ph_profile *profile, const char *text, ph_subject *out,
                          ph_error *err);

#endif
