#include "proto/whole_delta.h"

#include "common/values.h"
#include "formats/shared/reader.h"

#include <stdlib.h>

enum {
    KNOWN_FLAGS = 2 * PH_UNIQUE_HASHES - 1,
    HAS_MILLISECONDS = 1 << 13,
    HAS_METHOD = 1 << 14,
    HAS_ORIGIN = 1 << 15
};

const ph_limits ph_own_limits = {SIZE_MAX, SIZE_MAX, PH_DEPTH_CEILING};

void ph_put_text(ph_buffer *out, const char *text)
{
    ph_put_string(out, text ? text : "");
    ph_put_bytes(out, "", 1);
}

void ph_put_delta_name(ph_buffer *out, const ph_name *name)
{
    ph_put_text(out, name->text);
    if (!name->text)
        ph_put_u64(out, name->guid);
}

void ph_put_delta_names(ph_buffer *out, const ph_names *names)
{
    ph_put_varint(out, names->count);
    for (size_t i = 0; i < names->count; i++)
        ph_put_delta_name(out, &names->items[i]);
}

static void put_origin(ph_buffer *out, const ph_fragment_origin *origin)
{
    ph_put_u64(out, origin->id);
    ph_put_text(out, origin->sender);
    ph_put_text(out, origin->name);
    ph_put_varint(out, (uint64_t)origin->received);
    ph_put_varint(out, origin->weight);
    ph_put_varint(out, origin->size);
    ph_put_u64(out, origin->key);
}

void ph_put_delta_header(ph_buffer *out, const ph_whole_delta *delta)
{
    ph_put_text(out, delta->to.profile);
    ph_put_text(out, delta->to.build);
    ph_put_text(out, delta->to.workload);
    ph_put_varint(out, (uint64_t)(delta->to.window_start / PH_HOUR));
    ph_put_varint(out, delta->fragments);
    int64_t milliseconds = delta->to.first_ms - delta->to.window_start * 1000;
    ph_put_varint(out, delta->tables->flags | (milliseconds > 0 ? HAS_MILLISECONDS : 0U) |
                           (delta->to.method ? HAS_METHOD : 0U) |
                           (delta->origin.id ? HAS_ORIGIN : 0U));
    if (milliseconds > 0)
        ph_put_varint(out, (uint64_t)milliseconds);
    if (delta->to.method) {
        ph_put_varint(out, delta->to.method);
        ph_put_varint(out, delta->amount.observations);
        ph_put_varint(out, delta->amount.estimated_fragments);
    }
    if (delta->origin.id)
        put_origin(out, &delta->origin);
}

void ph_put_delta_contexts(ph_buffer *out, const ph_contexts *contexts)
{
    ph_put_varint(out, contexts->count);
    for (size_t i = 0; i < contexts->count; i++) {
        const ph_context *context = &contexts->items[i];
        ph_put_varint(out, context->parent == PH_NONE ? 0 : context->parent + 1);
        ph_put_varint(out, context->site);
        ph_put_varint(out, context->name);
    }
}

void ph_put_delta_records(ph_buffer *out, const ph_whole_delta *delta)
{
    ph_put_varint(out, delta->records.count);
    for (size_t i = 0; i < delta->records.count; i++) {
        ph_put_varint(out, delta->records.items[i].context);
        ph_put_varint(out, delta->records.items[i].size);
    }
    ph_put_bytes(out, delta->samples.at, ph_cursor_left(&delta->samples));
}

void ph_put_whole_delta(ph_buffer *out, const ph_whole_delta *delta)
{
    ph_put_delta_header(out, delta);
    ph_put_delta_names(out, &delta->tables->names);
    ph_put_delta_contexts(out, &delta->tables->contexts);
    ph_put_delta_names(out, &delta->tables->symbols);
    ph_put_delta_records(out, delta);
}

const char *ph_check_label(const char *label)
{
    size_t length = strlen(label);
    return length && length <= PH_MAX_LABEL && ph_text_is_printable(label, length)
               ? NULL
               : "1 to 255 bytes of UTF-8 without control characters";
}

static ph_status damaged(ph_reader *reader, const char *part)
{
    return ph_fail(reader->err, PH_EFORMAT, "the delta is damaged in its %s", part);
}

/* NULL if it is bad, or has the character that is forbidden. */
static const char *get_label(ph_cursor *in, char forbidden)
{
    size_t length;
    const char *label = ph_get_string(in, &length);
    return label && !ph_check_label(label) && !memchr(label, forbidden, length) ? label : NULL;
}

static bool read_method(ph_cursor *in, ph_whole_delta *out)
{
    uint64_t method = ph_get_varint(in);
    out->amount.observations = ph_get_varint(in);
    out->amount.estimated_fragments = ph_get_varint(in);
    out->to.method = method < PH_METHODS ? (ph_method)method : PH_METHOD_UNKNOWN;
    return out->to.method && out->amount.estimated_fragments <= out->fragments;
}

/* An empty text is NULL. */
static bool get_printable(ph_cursor *in, const char **out)
{
    enum { LONGEST = 4096 };
    size_t length;
    const char *text = ph_get_string(in, &length);
    *out = text && length ? text : NULL;
    return text && length <= LONGEST && ph_text_is_printable(text, length);
}

static bool read_origin(ph_cursor *in, ph_fragment_origin *out)
{
    out->id = ph_get_u64(in);
    if (!get_printable(in, &out->sender) || !get_printable(in, &out->name))
        return false;
    uint64_t received = ph_get_varint(in);
    out->received = (int64_t)received;
    out->weight = ph_get_varint(in);
    out->size = ph_get_varint(in);
    out->key = ph_get_u64(in);
    return out->id && out->id <= INT64_MAX && received / PH_HOUR <= UINT32_MAX;
}

static ph_status read_header(ph_reader *reader, ph_cursor *in, ph_whole_delta *out)
{
    out->to.profile = get_label(in, '/');
    out->to.build = get_label(in, '\0');
    out->to.workload = get_label(in, '=');
    uint64_t hour = ph_get_varint(in);
    out->fragments = ph_get_varint(in);
    uint64_t flags = ph_get_varint(in);
    uint64_t milliseconds = flags & HAS_MILLISECONDS ? ph_get_varint(in) : 0;
    if ((flags & HAS_METHOD && !read_method(in, out)) ||
        (flags & HAS_ORIGIN && (!read_origin(in, &out->origin) || out->fragments != 1)))
        return damaged(reader, "header");
    flags &= ~(uint64_t)(HAS_MILLISECONDS | HAS_METHOD | HAS_ORIGIN);
    if (in->fault || !out->to.profile || !out->to.build || !out->to.workload ||
        strcmp(out->to.build, "all") == 0 || hour > UINT32_MAX || !out->fragments ||
        out->fragments > UINT32_MAX || flags > KNOWN_FLAGS || milliseconds / 1000 >= PH_HOUR)
        return damaged(reader, "header");
    out->to.window_start = (int64_t)hour * PH_HOUR;
    out->to.first_ms = out->to.window_start * 1000 + (int64_t)milliseconds;
    out->tables->flags = (unsigned)flags;
    return PH_OK;
}

static ph_status read_count(ph_reader *reader, ph_cursor *in, uint64_t *count)
{
    *count = ph_get_varint(in);
    if (in->fault || *count > ph_cursor_left(in))
        return damaged(reader, "tables");
    if (*count > reader->limits.max_decompressed / PH_TABLE_ENTRY_BYTES)
        return ph_fail(reader->err, PH_ELIMIT, "the delta's tables are over the limit of %zu bytes",
                       reader->limits.max_decompressed);
    return PH_OK;
}

static ph_status read_names(ph_reader *reader, ph_cursor *in, ph_names *names)
{
    uint64_t count;
    ph_status status = read_count(reader, in, &count);
    for (uint32_t i = 0; status == PH_OK && i < count; i++) {
        size_t length;
        const char *text = ph_get_string(in, &length);
        uint32_t id = PH_NONE;
        if (text && length)
            status = ph_reader_intern(reader, names, text, length, &id);
        else if (text && names == &reader->profile->names)
            id = ph_names_intern_guid(names, ph_get_u64(in), NULL, 0);
        if (status == PH_OK && (in->fault || id != i))
            status = damaged(reader, "names");
    }
    return status;
}

static ph_status read_context(ph_reader *reader, ph_cursor *in, ph_id_list *depths)
{
    ph_profile *tables = reader->profile;
    uint64_t parent = ph_get_varint(in);
    uint64_t site = ph_get_varint(in);
    uint64_t name = ph_get_varint(in);
    if (in->fault || parent > depths->count || name >= tables->names.count || (site && !parent))
        return damaged(reader, "contexts");
    uint32_t depth = parent ? depths->items[parent - 1] + 1 : 1;
    if (depth > reader->limits.max_depth)
        return ph_fail(reader->err, PH_ELIMIT, "a context is over the limit of %zu frames",
                       reader->limits.max_depth);
    uint32_t id = ph_contexts_intern(&tables->contexts, parent ? (uint32_t)parent - 1 : PH_NONE,
                                     site, (uint32_t)name);
    if (id == PH_NONE || !PH_PUSH(depths, depth))
        return ph_fail_memory(reader->err);
    return id == depths->count - 1 ? PH_OK : damaged(reader, "contexts");
}

static ph_status read_contexts(ph_reader *reader, ph_cursor *in)
{
    uint64_t count;
    ph_id_list depths = {0};
    ph_status status = read_count(reader, in, &count);
    while (status == PH_OK && depths.count < count)
        status = read_context(reader, in, &depths);
    free(depths.items);
    return status;
}

static ph_status read_records(ph_reader *reader, ph_cursor *in, ph_delta_records *records)
{
    const ph_profile *tables = reader->profile;
    uint64_t count;
    ph_status status = read_count(reader, in, &count);
    for (uint64_t least = 0; status == PH_OK && records->count < count;) {
        uint64_t context = ph_get_varint(in);
        uint64_t size = ph_get_varint(in);
        if (in->fault || context < least || context >= tables->contexts.count ||
            size > UINT32_MAX ||
            (tables->contexts.items[context].parent != PH_NONE && !(tables->flags & PH_CONTEXTS)))
            return damaged(reader, "list of records");
        if (!PH_PUSH(records, (ph_delta_record){(uint32_t)context, (uint32_t)size}))
            return ph_fail_memory(reader->err);
        least = context + 1;
    }
    return status;
}

static ph_status check_samples(ph_reader *reader, ph_whole_delta *delta)
{
    ph_cursor rest = delta->samples;
    size_t levels = delta->tables->flags & PH_CONTEXTS ? 0 : reader->limits.max_depth;
    for (size_t i = 0; i < delta->records.count; i++) {
        size_t size = delta->records.items[i].size;
        if (size > ph_cursor_left(&rest) ||
            !ph_check_variants(ph_cursor_over(rest.at, size), delta->tables->names.count, levels,
                               &delta->total))
            return ph_fail(reader->err, PH_EFORMAT,
                           "record %zu of the delta is damaged, or nested too deeply", i + 1);
        rest.at += size;
    }
    return ph_cursor_left(&rest) ? damaged(reader, "end") : PH_OK;
}

ph_status ph_read_whole_delta(ph_cursor in, const ph_limits *limits, ph_whole_delta *out,
                              ph_error *err)
{
    *out = (ph_whole_delta){.tables = ph_profile_new()};
    ph_profile *tables = out->tables;
    if (!tables)
        return ph_fail_memory(err);
    tables->names.skip_guids = tables->names.skip_lookups = true;
    tables->symbols.skip_guids = tables->symbols.skip_lookups = true;
    ph_reader reader = {.profile = tables, .limits = ph_limits_resolve(limits), .err = err};
    ph_status status = read_header(&reader, &in, out);
    status = status ? status : read_names(&reader, &in, &tables->names);
    status = status ? status : read_contexts(&reader, &in);
    status = status ? status : read_names(&reader, &in, &tables->symbols);
    status = status ? status : read_records(&reader, &in, &out->records);
    out->samples = in;
    if (!out->records.count)
        tables->flags &= ~(unsigned)PH_KIND_FLAGS;
    return status ? status : check_samples(&reader, out);
}

ph_status ph_read_own_delta(ph_cursor in, ph_whole_delta *out)
{
    return ph_read_whole_delta(in, &ph_own_limits, out, &(ph_error){0});
}

void ph_whole_delta_clear(ph_whole_delta *delta)
{
    ph_profile_free(delta->tables);
    free(delta->records.items);
    *delta = (ph_whole_delta){0};
}

bool ph_merge_whole_delta(ph_profile *into, const ph_whole_delta *delta)
{
    ph_id_map map = {0};
    into->flags |= delta->tables->flags;
    bool merged = ph_id_map_import(&map, into, delta->tables) &&
                  ph_names_import(&into->symbols, &delta->tables->symbols, NULL);
    const uint8_t *at = delta->samples.at;
    for (size_t i = 0; merged && i < delta->records.count; i++) {
        ph_delta_record record = delta->records.items[i];
        merged = ph_merge_variants(into, map.contexts.items[record.context], &map.names,
                                   ph_cursor_over(at, record.size)) == PH_OK;
        at += record.size;
    }
    ph_id_map_clear(&map);
    return merged;
}
