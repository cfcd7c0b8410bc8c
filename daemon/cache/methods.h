/* methods.h: some windows by their method of sampling. */
#ifndef PROFHUBD_CACHE_METHODS_H
#define PROFHUBD_CACHE_METHODS_H

#include "daemon/store/catalog.h"

/* A zeroed one covers no window. */
typedef struct {
    extent of[PH_METHODS];
} method_totals;

void methods_add(method_totals *self, const window_info *window);

/* Those that have a fragment. */
ph_method_set methods_present(const method_totals *self);

/* Start it zeroed. */
typedef struct {
    method_totals ready;
    method_totals waiting; /* the windows that lack their programs */
} method_choice;

void method_choice_add(method_choice *self, const window_info *window);

/* The methods that an answer covers unless it is told which. */
ph_method_set method_choice_make(const method_choice *self);

/* Whether they are all known, and together have observed too little to tell what is cold. */
bool methods_are_thin(const method_totals *self, ph_method_set which);

/* As "627 timer samples and 2 fragments of unknown method". The catalog keeps the text. */
const char *methods_describe(const method_totals *self, ph_method_set which, catalog *strings);

#endif
