#include "daemon/query/lookup.h"

#include "analysis/subject.h"
#include "proto/demangle.h"

#include <ctype.h>
#include <stdlib.h>

enum { SUGGESTIONS = 5, COMPARED_BYTES = 80 };

/* Distances below any edit distance. */
enum { FITS_WHOLE, FITS_WITHOUT_PARAMETERS, CONTAINS, EDITED };

typedef struct {
    size_t distance;
    const char *name;
} match;

/* People space "f(int, char const*)" in many ways. */
static bool equal_but_for_spaces(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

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

static size_t distance_to(const char *wanted, const char *name)
{
    char *stem = must_have(strndup(name, strcspn(name, ".")));
    char *whole = strchr(wanted, '(') ? ph_demangle(name, true) : NULL;
    char *bare = ph_demangle(name, false);
    const char *readable = whole ? whole : bare ? bare : name;
    const char *comparable = strncmp(wanted, "_Z", 2) == 0 ? name : readable;

    size_t distance;
    if (whole && equal_but_for_spaces(whole, wanted))
        distance = FITS_WHOLE;
    else if (strcmp(stem, wanted) == 0 || (bare && equal_but_for_spaces(bare, wanted)))
        distance = FITS_WITHOUT_PARAMETERS;
    else if (strcasestr(comparable, wanted))
        distance = CONTAINS;
    else
        distance = EDITED + edit_distance(wanted, comparable);
    free(stem);
    free(whole);
    free(bare);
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

/* The names that are loaded depend on what else the build has had, which must not show. */
static bool is_in_selection(query *q, uint32_t name)
{
    if (name == PH_NONE || ph_instance_first(q->profile, name))
        return name != PH_NONE;
    if (!q->names_in_use)
        q->names_in_use = must_have(ph_names_in_use(q->profile));
    return q->names_in_use[name];
}

/* Names that read alike, such as a class's constructors, are suggested once. */
static void suggest(json_object *nearest, const char *name, bool demangles)
{
    char *readable = demangles ? ph_demangle(name, true) : NULL;
    const char *shown = readable ? readable : name;
    bool is_new = true;
    for (size_t i = 0; i < json_object_array_length(nearest); i++)
        is_new &= strcmp(json_object_get_string(json_object_array_get_idx(nearest, i)), shown) != 0;
    if (is_new)
        append_text(nearest, shown);
    free(readable);
}

static bool put_profile_name(query *q, const char *text, size_t length, ph_buffer *out)
{
    const ph_names *names = &q->profile->names;
    if (is_in_selection(q, ph_subject_name(q->profile, text, length))) {
        ph_put_bytes(out, text, length);
        return true;
    }
    char *wanted = must_have(strndup(text, length));
    PH_ARRAY(match) matches = {0};
    for (uint32_t i = 0; i < names->count; i++) {
        const char *name = names->items[i].text;
        if (name && is_in_selection(q, i))
            must(PH_PUSH(&matches, (match){distance_to(wanted, name), name}));
    }
    PH_SORT(&matches, compare_matches, NULL);

    size_t fitting = 0;
    while (fitting < matches.count && matches.items[fitting].distance < CONTAINS &&
           matches.items[fitting].distance == matches.items[0].distance)
        fitting++;
    if (fitting == 1) {
        ph_put_string(out, matches.items[0].name);
    } else {
        if (fitting)
            fail(&q->req->why, FAIL_UNKNOWN_FUNCTION,
                 "'%s' fits %zu functions: give one by its name in the profile", PH_SHOW(wanted),
                 fitting);
        else
            fail(&q->req->why, FAIL_UNKNOWN_FUNCTION, "no function '%s' in the selection",
                 PH_SHOW(wanted));
        q->req->nearest = must_have(json_object_new_array());
        /* Where several fit, it may be only their spelling that tells them apart. */
        bool demangles = q->demangles && !fitting;
        for (size_t i = 0; i < matches.count && i < SUGGESTIONS && (!fitting || i < fitting); i++)
            suggest(q->req->nearest, matches.items[i].name, demangles);
    }
    free(matches.items);
    free(wanted);
    return fitting == 1;
}

/* Leaves a malformed context as it is, for the library to explain. */
static bool put_context(query *q, const char *text, ph_buffer *out)
{
    const char *at = text + 1;
    const char *end = text + strlen(text) - 1;
    ph_put_string(out, "[");
    for (ph_frame_text frame = {0}; !frame.is_leaf;) {
        if (*end != ']' || !ph_frame_parse(&at, end, &frame)) {
            out->size = 0;
            ph_put_string(out, text);
            return true;
        }
        if (!put_profile_name(q, frame.name, frame.length, out))
            return false;
        const char *after_name = frame.name + frame.length;
        ph_put_bytes(out, after_name, (size_t)(at - after_name));
    }
    ph_put_string(out, "]");
    return true;
}

char *lookup_subject(query *q, const char *text)
{
    ph_buffer subject = {0};
    bool is_context = text[0] == '[' && ph_subject_name(q->profile, text, strlen(text)) == PH_NONE;
    if (is_context ? put_context(q, text, &subject)
                   : put_profile_name(q, text, strlen(text), &subject))
        return must_have(ph_buffer_take_string(&subject));
    ph_buffer_clear(&subject);
    return NULL;
}

bool lookup_function(query *q, const char *name, const char *given, uint32_t *function)
{
    char *subject = lookup_subject(q, given);
    if (!subject)
        return false;
    *function = ph_subject_name(q->profile, subject, strlen(subject));
    free(subject);
    return request_accept(q->req, name, given,
                          *function == PH_NONE ? "a function here, without a context" : NULL);
}

bool lookup_function_parameter(query *q, const char *name, uint32_t *function)
{
    const char *given = request_parameter(q->req, name);
    return !given || lookup_function(q, name, given, function);
}
