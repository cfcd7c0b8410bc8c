/* text_list.h: a setting that is a list of strings. */
#ifndef PROFHUBD_CONFIG_TEXT_LIST_H
#define PROFHUBD_CONFIG_TEXT_LIST_H

#include "base/array.h"

/* NULL follows the items, if there are any. */
typedef PH_ARRAY(char *) text_list;

typedef struct config_file config_file;
typedef struct yaml_node_s yaml_node_t;

/* Readers of settings; see config/file.h. */
bool add_text(config_file *file, const char *name, const yaml_node_t *item, void *field);
bool read_patterns(config_file *file, const char *name, const yaml_node_t *value, void *field);

static inline const char *const *patterns_of(const text_list *list)
{
    return (const char *const *)list->items;
}

void text_list_add(text_list *list, const char *text);
void text_list_clear(text_list *list);

#endif
