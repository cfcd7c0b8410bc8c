#include "daemon/query/nearest.h"

#include "query/demangle.h"

#include <ctype.h>
#include <stdlib.h>

enum { SUGGESTIONS = 5, COMPARED_BYTES = 80 };

typedef struct {
    size_t distance;
    const char *name;
} match;

typedef PH_ARRAY(match) match_list;

static size_t edit_distance(const char *a, const char *b)
{
    size_t columns = strnlen(b, COMPARED_BYTES);
    size_t row[COMPARED_BYTES + 1];
    for (size_t j = 0; j <= columns; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < COMPARED_BYTES; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < columns; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            size_t skipped = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
            diagonal = row[j + 1];
            row[j + 1] = replaced < skipped ? replaced : skipped;
        }
    }
    return row[columns];
}

/* 0 for a name that contains the wanted one. */
static size_t distance_to(const char *wanted, const char *name)
{
    bool is_mangled = strncmp(wanted, "_Z", 2) == 0 || strncmp(wanted, "_R", 2) == 0;
    char *readable = is_mangled ? NULL : ph_demangle(name, strchr(wanted, '(') != NULL);
    const char *comparable = readable ? readable : name;
    size_t distance = strcasestr(comparable, wanted) ? 0 : 1 + edit_distance(wanted, comparable);
    free(readable);
    return distance;
}

static int compare_matches(const void *left, const void *right, void *unused)
{
    (void)unused;
    const match *a = left;
    const match *b = right;
    int order = ph_compare(a->distance, b->distance);
    if (!order)
        order = ph_compare(strlen(a->name), strlen(b->name));
    return order ? order : strcmp(a->name, b->name);
}

/* Names that read alike, such as a class's constructors, are suggested once. */
static void suggest(json_object *nearest, const char *name, bool demangles)
{
    /* The demangler may hide a suffix, and the name would then not lead to its function. */
    char *readable = demangles && !strchr(name, '.') ? ph_demangle(name, true) : NULL;
    const char *shown = readable ? readable : name;
    bool is_new = true;
    for (size_t i = 0; i < json_object_array_length(nearest); i++)
        is_new &= strcmp(json_object_get_string(json_object_array_get_idx(nearest, i)), shown) != 0;
    if (is_new)
        append_text(nearest, shown);
    free(readable);
}

/* Frees the matches. */
static json_object *best_of(match_list *matches, bool demangles)
{
    json_object *nearest = must_have(json_object_new_array());
    PH_SORT(matches, compare_matches, NULL);
    for (size_t i = 0; i < matches->count && i < SUGGESTIONS; i++)
        suggest(nearest, matches->items[i].name, demangles);
    free(matches->items);
    return nearest;
}

json_object *nearest_names(query *q, const char *wanted)
{
    const ph_usage *usage = name_index_usage(&q->lease.merged->names, q->profile);
    match_list matches = {0};
    for (size_t i = 0; i < q->profile->names.count; i++) {
        const char *name = q->profile->names.items[i].text;
        if (name && usage->names[i])
            must(PH_PUSH(&matches, (match){distance_to(wanted, name), name}));
    }
    return best_of(&matches, q->demangles);
}

json_object *nearest_among(query *q, const ph_id_list *fitting)
{
    match_list matches = {0};
    for (size_t i = 0; i < fitting->count; i++)
        must(PH_PUSH(&matches, (match){0, q->profile->names.items[fitting->items[i]].text}));
    /* It may be only their spelling that tells them apart. */
    return best_of(&matches, false);
}
