/* clone_name.h: the names that compilers give to copies of a function, such as f.constprop.0. */
#ifndef PH_MODEL_CLONE_NAME_H
#define PH_MODEL_CLONE_NAME_H

#include <stdbool.h>
#include <stddef.h>

/* Start with the length of the whole name. */
typedef struct {
    size_t length; /* of the original's name */
    bool is_split_off;
} ph_clone_origin;

/* Takes off one ".WORD" or ".WORD.NUMBER". Others, as in f._omp_fn.0, name other functions. */
bool ph_cut_clone_suffix(const char *text, ph_clone_origin *name);

#endif
