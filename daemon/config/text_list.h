/* text_list.h: a setting that is a list of strings. */
#ifndef PROFHUBD_CONFIG_TEXT_LIST_H
#define PROFHUBD_CONFIG_TEXT_LIST_H

#include "base/array.h"

/* NULL follows the items, if there are any. */
typedef PH_ARRAY(char *) text_list;

static inline const char *const *patterns_of(const text_list *list)
{
    return (const char *const *)list->items;
}

void text_list_add(text_list *list, const char *text);

/* Leaves the list empty. */
void text_list_clear(text_list *list);

#endif
