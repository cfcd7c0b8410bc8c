#include "formats/llvm/binary_read.h"

#include "formats/llvm/binary.h"

#include <inttypes.h>

PH_INLINE ph_location read_location(ph_binary_parser *p)
{
    uint64_t offset = ph_get_varint(&p->in);
    uint64_t discriminator = ph_get_varint(&p->in);
    if ((offset | discriminator) > UINT32_MAX)
        ph_binary_fail(p, PH_EFORMAT, "the location %" PRIu64 ".%" PRIu64 " is over 32 bits",
                       offset, discriminator);
    return ph_location_at((uint32_t)offset, (uint32_t)discriminator);
}

ph_location ph_binary_location(ph_binary_parser *p)
{
    return read_location(p);
}

PH_INLINE uint32_t read_index(ph_binary_parser *p, const ph_id_list *table, const char *what)
{
    uint64_t index = ph_get_varint(&p->in);
    if (index < table->count && !p->in.fault)
        return table->items[index];
    ph_binary_fail(p, PH_EFORMAT, "%s index %" PRIu64 " is outside its table of %zu", what, index,
                   table->count);
    return PH_NONE;
}

PH_INLINE uint32_t read_name(ph_binary_parser *p)
{
    return read_index(p, &p->ids.names, "name");
}

uint32_t ph_binary_name(ph_binary_parser *p)
{
    return read_name(p);
}

uint32_t ph_binary_record_context(ph_binary_parser *p)
{
    if (p->profile->flags & PH_CONTEXTS)
        return read_index(p, &p->ids.contexts, "context");
    uint32_t name = ph_binary_name(p);
    if (name == PH_NONE)
        return PH_NONE;
    uint32_t context = ph_contexts_intern(&p->profile->contexts, PH_NONE, 0, name);
    ph_binary_allocated(p, context != PH_NONE);
    return context;
}

uint32_t ph_binary_string(ph_binary_parser *p, ph_names *names)
{
    const uint8_t *start = p->in.at;
    size_t length = 0;
    const char *text = ph_get_string(&p->in, &length);
    if (!ph_binary_ok(p))
        return PH_NONE;
    uint32_t id = PH_NONE;
    ph_status status = ph_reader_intern(p->reader, names, text, length, &id);
    if (status == PH_OK)
        return id;
    p->in.at = start;
    ph_binary_set_failure(p, status);
    return PH_NONE;
}

uint64_t ph_binary_summary(ph_binary_parser *p)
{
    enum { FIELDS_BEFORE_FUNCTIONS = 4, FIELDS_OF_A_CUTOFF = 3 };
    for (int i = 0; i < FIELDS_BEFORE_FUNCTIONS; i++)
        ph_get_varint(&p->in);
    uint64_t functions = ph_get_varint(&p->in);
    for (size_t n = ph_binary_length(p, FIELDS_OF_A_CUTOFF) * FIELDS_OF_A_CUTOFF; n > 0; n--)
        ph_get_varint(&p->in);
    return functions;
}

void ph_binary_name_table(ph_binary_parser *p, uint32_t flags)
{
    ph_names *names = &p->profile->names;
    bool hashed = flags & (PH_NAMES_MD5 | PH_NAMES_FIXED);
    size_t count = ph_binary_length(p, flags & PH_NAMES_FIXED ? sizeof(uint64_t) : 1);
    p->ids.names.count = 0;
    names->skip_lookups = true;
    ph_reader_expect_names(p->reader, count);
    while (p->ids.names.count < count && ph_binary_ok(p)) {
        uint32_t id;
        if (hashed) {
            uint64_t guid = flags & PH_NAMES_FIXED ? ph_get_u64(&p->in) : ph_get_varint(&p->in);
            id = ph_names_intern_guid(names, guid, NULL, 0);
        } else {
            id = ph_binary_string(p, names);
        }
        ph_binary_allocated(p, id != PH_NONE && PH_PUSH(&p->ids.names, id));
    }
    if (hashed && flags & PH_NAMES_UNIQUE)
        p->profile->flags |= PH_UNIQUE_HASHES;
}

/* False after any failure. */
PH_INLINE bool add_entry(ph_binary_parser *p, ph_entry entry)
{
    return p->status == PH_OK && ph_binary_allocated(p, ph_draft_add(&p->draft, p->profile, entry));
}

PH_INLINE void read_named_counts(ph_binary_parser *p, ph_location location, ph_entry_kind kind)
{
    for (size_t n = ph_binary_length(p, 2); n > 0; n--) {
        ph_entry entry = {.location = location, .name = read_name(p), .kind = kind};
        entry.count = ph_get_varint(&p->in);
        if (!add_entry(p, entry))
            return;
    }
}

/* Reads a valid line of short numbers, from bytes that are known to be there. */
PH_INLINE bool read_short_line(const uint8_t **cursor, ph_entry *line)
{
    const uint8_t *at = *cursor;
    uint64_t offset;
    uint64_t discriminator;
    if (!((at[0] | at[1]) & 0x80)) {
        offset = *at++;
        discriminator = *at++;
    } else if (!ph_take_short_varint(&at, &offset) || offset > PH_MAX_LINE_OFFSET ||
               !ph_take_short_varint(&at, &discriminator)) {
        return false;
    }
    if (!ph_take_short_varint(&at, &line->count))
        return false;
    line->location = ph_location_at((uint32_t)offset, (uint32_t)discriminator);
    *cursor = at;
    return true;
}

static void read_lines(ph_binary_parser *p)
{
    for (size_t lines = ph_binary_length(p, 4); lines > 0; lines--) {
        ph_entry line = {.kind = PH_LINE};
        if (ph_cursor_left(&p->in) < 3 * PH_SHORT_VARINT_MAX ||
            !read_short_line(&p->in.at, &line)) {
            line.location = ph_binary_location(p);
            if (ph_location_offset(line.location) > PH_MAX_LINE_OFFSET)
                ph_binary_fail(p, PH_EFORMAT, "the line offset %" PRIu32 " is over %d",
                               ph_location_offset(line.location), PH_MAX_LINE_OFFSET);
            line.count = ph_get_varint(&p->in);
        }
        if (!add_entry(p, line))
            return;
        if (ph_cursor_left(&p->in) && *p->in.at == 0)
            p->in.at++;
        else
            read_named_counts(p, line.location, PH_TARGET);
    }
}

/* Reads a body from its total on. */
static void read_body(ph_binary_parser *p, ph_node *node, size_t depth)
{
    ph_draft_mark mark = ph_draft_begin(&p->draft);
    node->total = ph_get_varint(&p->in);
    read_lines(p);

    size_t inlinees = ph_binary_length(p, 6);
    if (inlinees && p->profile->flags & PH_CONTEXTS)
        ph_binary_fail(p, PH_EFORMAT, "a context cannot hold an inlinee");
    if (inlinees && depth >= p->reader->limits.max_depth)
        ph_binary_fail(p, PH_ELIMIT, "the depth of nesting is over the limit of %zu",
                       p->reader->limits.max_depth);
    for (; inlinees > 0; inlinees--) {
        ph_entry entry = {.location = read_location(p), .kind = PH_INLINEE};
        entry.name = read_name(p);
        if (p->status != PH_OK)
            return;
        entry.inlinee = ph_node_new_inlinee(p->profile, node, entry.location, entry.name);
        if (!ph_binary_allocated(p, entry.inlinee != NULL) || !add_entry(p, entry))
            return;
        read_body(p, entry.inlinee, depth + 1);
    }

    for (size_t n = p->has_vtables ? ph_binary_length(p, 3) : 0; n > 0 && ph_binary_ok(p); n--)
        read_named_counts(p, ph_binary_location(p), PH_VTABLE);
    if (p->status == PH_OK)
        ph_binary_allocated(p, ph_draft_end(&p->draft, mark, p->profile, node) == PH_OK);
}

uint64_t ph_binary_functions(ph_binary_parser *p)
{
    uint64_t count = 0;
    for (; ph_binary_ok(p) && ph_cursor_left(&p->in); count++) {
        if (ph_binary_encoding(p->in.at, ph_cursor_left(&p->in)) >= 0)
            ph_binary_fail(p, PH_EFORMAT, "another profile starts here" PH_IF_JOINED);
        uint64_t head = ph_get_varint(&p->in);
        uint32_t context = ph_binary_record_context(p);
        ph_node *record = context == PH_NONE ? NULL : ph_node_new_record(p->profile, context);
        if (!ph_binary_allocated(p, record != NULL))
            break;
        record->head = head;
        read_body(p, record, 1);
        if (ph_binary_ok(p))
            ph_binary_allocated(p, ph_reader_finish_record(p->reader, record) == PH_OK);
    }
    if (p->status == PH_OK)
        ph_binary_allocated(p, ph_profile_settle(p->profile) == PH_OK);
    return count;
}

static void read_raw(ph_binary_parser *p)
{
    p->part = "summary";
    uint64_t declared = ph_binary_summary(p);
    if (!ph_binary_ok(p))
        return;
    p->part = "name table";
    ph_binary_name_table(p, 0);
    if (!ph_binary_ok(p))
        return;
    p->part = "function data";
    /* Nothing else reveals a file that was cut between two functions. */
    uint64_t found = ph_binary_functions(p);
    if (found < declared)
        ph_binary_fail(p, PH_EFORMAT,
                       "the file is truncated: it holds %" PRIu64 " of %" PRIu64 " functions",
                       found, declared);
}

int ph_binary_encoding(const void *data, size_t size)
{
    ph_cursor in = ph_cursor_over(data, size);
    uint64_t magic = ph_get_varint(&in);
    return magic >> 8 == PH_MAGIC_BASE >> 8 ? (int)(magic & 0xff) : -1;
}

ph_status ph_binary_read_file(ph_reader *reader, const void *data, size_t size, int encoding,
                              void (*read_rest)(ph_binary_parser *p))
{
    ph_binary_parser p = {.reader = reader,
                          .profile = reader->profile,
                          .in = ph_cursor_over(data, size),
                          .file = data,
                          .part = "header"};
    if (reader->borrows_names)
        p.profile->names.borrowed = p.in;
    int found = (int)(ph_get_varint(&p.in) & 0xff);
    uint64_t version = ph_get_varint(&p.in);
    if (version != PH_BINARY_VERSION)
        ph_binary_fail(&p, PH_EFORMAT,
                       "unknown format version %" PRIu64
                       ": only %d can be read. Convert the file with "
                       "'llvm-profdata merge --sample --text' of the LLVM that wrote it",
                       version, PH_BINARY_VERSION);
    else if (found == encoding)
        read_rest(&p);
    else if (found == PH_ENCODING_COMPACT)
        ph_binary_fail(&p, PH_EFORMAT,
                       "the compact binary format cannot be read: convert it to extbinary with "
                       "llvm-profdata 16 or older");
    else
        ph_binary_fail(&p, PH_EFORMAT, "unknown binary encoding %d", found);
    ph_id_map_clear(&p.ids);
    ph_draft_clear(&p.draft);
    return p.status;
}

ph_status ph_read_raw(ph_reader *reader, const void *data, size_t size)
{
    return ph_binary_read_file(reader, data, size, PH_ENCODING_RAW, read_raw);
}
