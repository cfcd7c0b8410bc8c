#include "query/nearest.h"

#include "query/demangle.h"

#include <assert.h>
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

/* The distance is 0 for a name that contains the wanted one. */
static bool add_match(match_list *matches, const char *wanted, const char *name)
{
    bool is_mangled = strncmp(wanted, "_Z", 2) == 0 || strncmp(wanted, "_R", 2) == 0;
    char *readable = NULL;
    if (!is_mangled && !ph_try_demangle(name, strchr(wanted, '(') != NULL, &readable))
        return false;
    const char *comparable = readable ? readable : name;
    size_t distance = strcasestr(comparable, wanted) ? 0 : 1 + edit_distance(wanted, comparable);
    free(readable);
    return PH_PUSH(matches, (match){distance, name});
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
static bool suggest(ph_string_list *out, const char *name, bool demangles)
{
    char *shown = NULL;
    /* The demangler may hide a suffix, and the name would then not lead to its function. */
    if (demangles && !strchr(name, '.') && !ph_try_demangle(name, true, &shown))
        return false;
    shown = shown ? shown : strdup(name);
    if (!shown)
        return false;
    for (size_t i = 0; i < out->count; i++) {
        if (strcmp(out->items[i], shown) == 0) {
            free(shown);
            return true;
        }
    }
    out->items[out->count++] = shown;
    return true;
}

static bool suggest_best(match_list *matches, bool demangles, ph_string_list *out)
{
    assert(out->count == 0);
    PH_SORT(matches, compare_matches, NULL);
    out->items = (char **)calloc(SUGGESTIONS, sizeof *out->items);
    bool allocated = out->items != NULL;
    for (size_t i = 0; allocated && i < matches->count && i < SUGGESTIONS; i++)
        allocated = suggest(out, matches->items[i].name, demangles);
    return allocated;
}

bool ph_nearest_names(const ph_profile *profile, const ph_usage *usage, const char *wanted,
                      bool demangles, ph_string_list *out)
{
    match_list matches = {0};
    bool allocated = true;
    for (size_t i = 0; allocated && i < profile->names.count; i++) {
        const char *name = profile->names.items[i].text;
        if (name && usage->names[i])
            allocated = add_match(&matches, wanted, name);
    }
    allocated = allocated && suggest_best(&matches, demangles, out);
    free(matches.items);
    return allocated;
}

bool ph_nearest_among(const ph_profile *profile, const ph_id_list *names, ph_string_list *out)
{
    match_list matches = {0};
    bool allocated = true;
    for (size_t i = 0; allocated && i < names->count; i++)
        allocated = PH_PUSH(&matches, (match){0, profile->names.items[names->items[i]].text});
    /* Only their mangled spellings may tell these functions apart. */
    allocated = allocated && suggest_best(&matches, false, out);
    free(matches.items);
    return allocated;
}
