/* default_build.h: the build that a selection without one comes to, and why. */
#ifndef PROFHUBD_CACHE_DEFAULT_BUILD_H
#define PROFHUBD_CACHE_DEFAULT_BUILD_H

#include "daemon/store/catalog.h"
#include "proto/selection.h"

/* The strings belong to the catalog. */
typedef struct {
    const char *name;    /* NULL if the selection covers no window */
    const char *warning; /* of a build that one might expect in its place, or NULL */
} default_build;

/* The pinned build, or else that of selection/default_build.h among the selected windows.
 * Samples that wait for their binary count only if there are no others. */
default_build default_build_of(catalog *known, const ph_selection *selection);

bool selection_covers(const ph_selection *selection, const window_info *window);

#endif
