#include "daemon/config/text_list.h"

#include "daemon/config/file.h"

void text_list_add(text_list *list, const char *text)
{
    must(PH_RESERVE(list, list->count + 2));
    list->items[list->count++] = must_have(strdup(text));
    list->items[list->count] = NULL;
}

bool add_text(config_file *file, const char *name, const yaml_node_t *item, void *field)
{
    const char *text = config_text(file, name, item);
    if (text)
        text_list_add(field, text);
    return text;
}

bool read_patterns(config_file *file, const char *name, const yaml_node_t *value, void *field)
{
    return config_read_each(file, name, value, add_text, field) &&
           (((text_list *)field)->count ||
            complain(file, value, "%s needs a pattern, such as \"*\"", name));
}

void text_list_clear(text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free((void *)list->items);
}
