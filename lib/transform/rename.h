/* rename.h: giving functions and vtables other names. */
#ifndef PH_TRANSFORM_RENAME_H
#define PH_TRANSFORM_RENAME_H

#include "model/merge.h"

/* A zeroed table renames nothing. */
typedef struct {
    ph_names old_names;
    ph_names new_names;
    ph_id_list new_ids; /* by the id of the old name */
} ph_renaming;

/* The first new name for an old one stays. False when out of memory. */
bool ph_renaming_add(ph_renaming *renaming, const char *old_name, const char *new_name);
void ph_renaming_clear(ph_renaming *renaming);

/* Makes a new profile, in which whatever has come to share a name is merged. A new name is not
 * renamed again, a hashed name is renamed like its spelling, and the symbol list stays as it is.
 * The caller frees *out, which is NULL on failure. */
ph_status ph_profile_rename(const ph_profile *source, const ph_renaming *renaming, ph_profile **out,
                            ph_error *err);

#endif
