#include "model/path.h"

#define SEPARATOR " @ "
enum { SEPARATOR_LENGTH = sizeof SEPARATOR - 1 };

static size_t callers_above(const ph_profile *profile, ph_path path)
{
    size_t count = 0;
    for (; ph_path_has_caller(profile, path); path = ph_path_caller(profile, path))
        count++;
    return count;
}

int ph_path_compare(const ph_profile *profile, ph_path a, ph_path b)
{
    size_t above_a = callers_above(profile, a);
    size_t above_b = callers_above(profile, b);
    int order = ph_compare(above_a, above_b);
    for (; above_a > above_b; above_a--)
        a = ph_path_caller(profile, a);
    for (; above_b > above_a; above_b--)
        b = ph_path_caller(profile, b);

    /* The frames just below the common ancestor decide. */
    if (a.inlinee == b.inlinee && a.context == b.context)
        return order;
    while (ph_path_has_caller(profile, a)) {
        ph_path up_a = ph_path_caller(profile, a);
        ph_path up_b = ph_path_caller(profile, b);
        if (up_a.inlinee == up_b.inlinee && up_a.context == up_b.context)
            break;
        a = up_a;
        b = up_b;
    }
    order = ph_compare(ph_path_site(profile, a), ph_path_site(profile, b));
    const ph_name *names = profile->names.items;
    return order ? order
                 : ph_name_compare(&names[ph_path_name(profile, a)],
                                   &names[ph_path_name(profile, b)]);
}

static void put_frames(ph_buffer *out, const ph_profile *profile, ph_path path)
{
    if (ph_path_has_caller(profile, path)) {
        put_frames(out, profile, ph_path_caller(profile, path));
        ph_put_string(out, ":");
        ph_put_location(out, ph_path_site(profile, path));
        ph_put_string(out, SEPARATOR);
    }
    ph_put_name(out, &profile->names.items[ph_path_name(profile, path)]);
}

void ph_put_path(ph_buffer *out, const ph_profile *profile, ph_path path)
{
    bool bracketed = profile->flags & PH_CONTEXTS || ph_path_has_caller(profile, path);
    ph_put_string(out, bracketed ? "[" : "");
    put_frames(out, profile, path);
    ph_put_string(out, bracketed ? "]" : "");
}

char *ph_path_text(const ph_profile *profile, ph_path path)
{
    ph_buffer text = {0};
    ph_put_path(&text, profile, path);
    return ph_buffer_take_string(&text);
}

static const char *find_separator(const char *start, const char *end)
{
    for (const char *at = start; (at = memchr(at, '@', (size_t)(end - at))); at++) {
        if (at > start && at + 1 < end && at[-1] == ' ' && at[1] == ' ')
            return at - 1;
    }
    return NULL;
}

/* A call site may lie above the function's first line; LLVM then wraps the offset at 2^32. */
static bool parse_site(const char *at, const char *end, ph_location *out)
{
    bool negative = at < end && *at == '-';
    uint64_t offset = 0;
    uint64_t discriminator = 0;
    at = ph_count_scan(at + negative, end, &offset);
    if (at && at < end && *at == '.')
        at = ph_count_scan(at + 1, end, &discriminator);
    if (at != end || offset > (negative ? 1U << 31 : UINT32_MAX) || discriminator > UINT32_MAX)
        return false;
    *out = ph_location_at((uint32_t)(negative ? -offset : offset), (uint32_t)discriminator);
    return true;
}

bool ph_frame_parse(const char **at, const char *end, ph_frame_text *out)
{
    const char *start = *at;
    const char *separator = find_separator(start, end);
    const char *stop = separator ? separator : end;
    *at = separator ? separator + SEPARATOR_LENGTH : end;
    *out = (ph_frame_text){start, (size_t)(stop - start), 0, separator == NULL};

    /* The last colon, where LLVM takes the first and so cuts "ns::f" down to "ns". */
    const char *colon = memrchr(start, ':', out->length);
    if (colon && parse_site(colon + 1, stop, &out->site)) {
        out->length = (size_t)(colon - start);
        return true;
    }
    return !colon || out->is_leaf;
}

bool ph_path_descend(const ph_profile *profile, ph_path *path, ph_location site, uint32_t name)
{
    if (profile->flags & PH_CONTEXTS || (!path->inlinee && path->context == PH_NONE)) {
        path->context = ph_contexts_find(&profile->contexts, path->context, site, name);
        return path->context != PH_NONE;
    }
    const ph_node *caller = ph_path_node(profile, *path);
    const ph_entry *entry = caller ? ph_node_find(caller, site, PH_INLINEE, name) : NULL;
    if (entry)
        *path = ph_path_to(entry->inlinee);
    return entry != NULL;
}
