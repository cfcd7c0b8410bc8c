#include "formats/shared/reader.h"

ph_limits ph_limits_resolve(const ph_limits *limits)
{
    ph_limits resolved = limits ? *limits : (ph_limits){0};
    if (!resolved.max_decompressed)
        resolved.max_decompressed = (size_t)1 << 30;
    if (!resolved.max_name)
        resolved.max_name = (size_t)64 << 10;
    if (!resolved.max_depth)
        resolved.max_depth = 1024;
    if (resolved.max_depth > PH_DEPTH_CEILING)
        resolved.max_depth = PH_DEPTH_CEILING;
    if (resolved.max_name > INT32_MAX)
        resolved.max_name = INT32_MAX;
    return resolved;
}

ph_status ph_reader_finish_record(ph_reader *reader, ph_node *record)
{
    /* Each round goes through all contexts, so it must be worth that. */
    enum { LEAST_BYTES = 128 << 10, BYTES_FOR_A_CONTEXT = 96 };
    ph_profile *profile = reader->profile;
    ph_arena *nodes = &profile->arena;
    ph_status status = ph_profile_adopt(profile, record);
    if (status != PH_OK || !reader->sink ||
        nodes->bytes < LEAST_BYTES + profile->contexts.count * BYTES_FOR_A_CONTEXT)
        return status;
    status = ph_profile_settle(profile);
    if (status != PH_OK)
        return status;
    if (!reader->sink->take(reader->sink, profile))
        return PH_ENOMEM;
    size_t limit = nodes->limit;
    size_t used = nodes->bytes - nodes->bytes_left;
    ph_profile_drop_nodes(profile);
    nodes->limit = limit ? ph_count_max(ph_count_less(limit, used), 1) : 0;
    return PH_OK;
}

void ph_reader_expect_names(ph_reader *reader, size_t count)
{
    enum { MAX_RESERVED = 1 << 15 };
    ph_names_reserve(&reader->profile->names, count < MAX_RESERVED ? count : MAX_RESERVED);
}

ph_status ph_reader_intern(ph_reader *reader, ph_names *names, const char *text, size_t length,
                           uint32_t *id)
{
    if (length == 0)
        return ph_fail(reader->err, PH_EFORMAT, "a name is empty");
    if (length > reader->limits.max_name)
        return ph_fail(reader->err, PH_ELIMIT, "a name of %zu bytes is over the limit of %zu",
                       length, reader->limits.max_name);
    size_t known = names->count;
    *id = ph_names_intern(names, text, length);
    if (*id == PH_NONE)
        return ph_fail_memory(reader->err);
    if (*id == known && !ph_names_borrow(names, text) && !ph_text_is_printable(text, length))
        return ph_fail(reader->err, PH_EFORMAT,
                       "the name '%s' is not UTF-8 without control characters",
                       ph_excerpt_of(text, length).text);
    return PH_OK;
}
