#include "daemon/config/text_list.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

void text_list_add(text_list *list, const char *text)
{
    must(PH_RESERVE(list, list->count + 2));
    list->items[list->count++] = must_have(strdup(text));
    list->items[list->count] = NULL;
}

void text_list_clear(text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free((void *)list->items);
    *list = (text_list){0};
}
