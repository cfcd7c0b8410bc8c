/* gcov_read.c: GCC's AutoFDO format. It stores no totals, so they are summed as LLVM sums them. */
#include "formats/gcov/gcov.h"
#include "formats/shared/binary_parser.h"

#include <endian.h>
#include <inttypes.h>

/* The fewest bytes that each takes in a file. */
enum { LINE_SIZE = 16, TARGET_SIZE = 20, INLINEE_SIZE = 16, FUNCTION_SIZE = 20 };

/* Returns the next bytes, or NULL if the file ends first. */
PH_INLINE const uint8_t *take(ph_cursor *in, size_t size)
{
    if (size > ph_cursor_left(in)) {
        in->fault = PH_CURSOR_TRUNCATED;
        in->end = in->at;
        return NULL;
    }
    in->at += size;
    return in->at - size;
}

PH_INLINE uint32_t read_word(ph_binary_parser *p)
{
    uint32_t little = 0;
    const uint8_t *bytes = take(&p->in, sizeof little);
    if (bytes)
        memcpy(&little, bytes, sizeof little);
    return le32toh(little);
}

PH_INLINE ph_location read_position(ph_binary_parser *p)
{
    uint32_t position = read_word(p);
    return ph_location_at(position >> 16, position & UINT16_MAX);
}

PH_INLINE size_t read_length(ph_binary_parser *p, size_t item_size)
{
    return ph_binary_check_length(p, read_word(p), item_size);
}

static void read_tag(ph_binary_parser *p, uint32_t tag, const char *part)
{
    if (!ph_binary_ok(p))
        return;
    p->part = part;
    uint32_t found = read_word(p);
    if (found != tag)
        ph_binary_fail(p, PH_EFORMAT, "the %s has the tag 0x%08" PRIx32 ", not 0x%08" PRIx32, part,
                       found, tag);
}

static void open_section(ph_binary_parser *p, uint32_t tag, const char *part)
{
    read_tag(p, tag, part);
    read_word(p);
}

/* A summary is computed anew from the merged counts. */
static void skip_summary(ph_binary_parser *p)
{
    enum { TOTALS_SIZE = 5 * 8, CUTOFF_SIZE = 20 };
    read_tag(p, PH_GCOV_SUMMARY, "summary");
    take(&p->in, TOTALS_SIZE);
    take(&p->in, ph_binary_check_length(p, ph_get_u64(&p->in), CUTOFF_SIZE) * CUTOFF_SIZE);
}

/* A function is its name here, whichever file it is in. Returns how many there are. */
static size_t skip_source_files(ph_binary_parser *p)
{
    size_t files = read_length(p, PH_GCOV_WORD);
    for (size_t i = 0; i < files; i++)
        take(&p->in, read_length(p, 1));
    return files;
}

/* Returns PH_NONE for an empty string, with which every table starts. */
static uint32_t read_string(ph_binary_parser *p, size_t unit)
{
    size_t size = read_length(p, unit) * unit;
    const uint8_t *start = take(&p->in, size);
    if (!size || !start)
        return PH_NONE;
    size_t length = size;
    while (length && !start[length - 1])
        length--;
    uint32_t id = PH_NONE;
    ph_status status = PH_OK;
    if (length == size)
        status = ph_fail(p->reader->err, PH_EFORMAT, "a name does not end with a NUL");
    else if (length)
        status = ph_reader_intern(p->reader, &p->profile->names, (const char *)start, length, &id);
    if (status != PH_OK) {
        p->in.at = start;
        ph_binary_set_failure(p, status);
    }
    return id;
}

/* create_gcov 0.19 counts words whichever version it claims. Its first string gives it away: one
 * word of zeros, where one byte would be followed by the size of a name. */
static bool has_padded_strings(ph_cursor in)
{
    static const uint8_t empty_word[] = {1, 0, 0, 0, 0, 0, 0, 0};
    const uint8_t *first = take(&in, sizeof empty_word);
    const uint8_t *next = take(&in, 1);
    return next && *next && memcmp(first, empty_word, sizeof empty_word) == 0;
}

static void read_names(ph_binary_parser *p, uint32_t version)
{
    open_section(p, PH_GCOV_NAMES, "name table");
    size_t files = version == 3 ? skip_source_files(p) : 0;
    size_t count = read_length(p, PH_GCOV_WORD);
    if (version == 2 && count > 1 && has_padded_strings(p->in))
        ph_binary_fail(p, PH_EFORMAT,
                       "the file claims gcov version 2 but has the names of version 1, as "
                       "create_gcov 0.19 writes it: run that with --gcov_version=1");
    ph_reader_expect_names(p->reader, count);
    while (p->ids.names.count < count && ph_binary_ok(p)) {
        uint32_t id = read_string(p, ph_gcov_string_unit(version));
        uint32_t file = version == 3 ? read_word(p) : PH_GCOV_NO_FILE;
        if (file != PH_GCOV_NO_FILE && file >= files)
            ph_binary_fail(p, PH_EFORMAT, "source file %" PRIu32 " is outside its table of %zu",
                           file, files);
        ph_binary_allocated(p, PH_PUSH(&p->ids.names, id));
    }
}

static uint32_t name_at(ph_binary_parser *p, uint64_t index)
{
    uint32_t id = ph_id_in(&p->ids.names, index);
    if (index >= p->ids.names.count)
        ph_binary_fail(p, PH_EFORMAT, "name index %" PRIu64 " is outside its table of %zu", index,
                       p->ids.names.count);
    else if (id == PH_NONE)
        ph_binary_fail(p, PH_EFORMAT, "a name is empty");
    return id;
}

static void read_line(ph_binary_parser *p, ph_node *node)
{
    ph_entry line = {.location = read_position(p), .kind = PH_LINE};
    size_t targets = read_length(p, TARGET_SIZE);
    line.count = ph_get_u64(&p->in);
    ph_profile_accumulate(p->profile, &node->total, line.count);
    for (bool ok = ph_binary_append(p, node, line); ok && targets > 0; targets--) {
        uint32_t type = read_word(p);
        if (type != PH_GCOV_CALL_TARGET)
            ph_binary_fail(p, PH_EFORMAT, "a line has a value of type %" PRIu32 ", not a target",
                           type);
        ph_entry target = {.location = line.location, .kind = PH_TARGET};
        target.name = name_at(p, ph_get_u64(&p->in));
        target.count = ph_get_u64(&p->in);
        ok = ph_binary_append(p, node, target);
    }
}

/* Reads a body from after its name. */
static void read_body(ph_binary_parser *p, ph_node *node, size_t depth)
{
    size_t lines = read_length(p, LINE_SIZE);
    size_t inlinees = read_length(p, INLINEE_SIZE);
    if (inlinees && depth >= p->reader->limits.max_depth)
        ph_binary_fail(p, PH_ELIMIT, "the depth of nesting is over the limit of %zu",
                       p->reader->limits.max_depth);
    ph_binary_allocated(p, ph_node_reserve(p->profile, node, lines + lines / 2));
    for (; lines > 0 && p->status == PH_OK; lines--)
        read_line(p, node);
    for (; inlinees > 0; inlinees--) {
        ph_entry entry = {.location = read_position(p), .kind = PH_INLINEE};
        entry.name = name_at(p, read_word(p));
        if (!ph_binary_ok(p))
            return;
        entry.inlinee = ph_node_new_inlinee(p->profile, node, entry.location, entry.name);
        ph_binary_allocated(p, entry.inlinee != NULL);
        if (!entry.inlinee || !ph_binary_append(p, node, entry))
            return;
        read_body(p, entry.inlinee, depth + 1);
        ph_profile_accumulate(p->profile, &node->total, entry.inlinee->total);
    }
    if (ph_binary_ok(p))
        ph_binary_allocated(p, ph_node_settle(p->profile, node) == PH_OK);
}

static void read_function(ph_binary_parser *p, uint32_t version)
{
    uint64_t head = ph_get_u64(&p->in);
    if (version == 3)
        ph_get_u64(&p->in); /* when it first ran */
    uint32_t name = name_at(p, read_word(p));
    if (!ph_binary_ok(p))
        return;
    uint32_t context = ph_contexts_intern(&p->profile->contexts, PH_NONE, 0, name);
    ph_node *record = context == PH_NONE ? NULL : ph_node_new_record(p->profile, context);
    if (!ph_binary_allocated(p, record != NULL))
        return;
    record->head = head;
    read_body(p, record, 1);
    if (!ph_binary_ok(p))
        return;
    /* A function comes again for each of its aliases, with the same body. In version 3 a name
     * comes again for a static function of another source file. */
    ph_node *earlier = p->profile->contexts.items[context].record;
    if (earlier && earlier->total && version != 3) {
        ph_profile_accumulate(p->profile, &earlier->head, head);
        ph_node_discard(record);
    } else {
        ph_binary_allocated(p, ph_profile_adopt(p->profile, record) == PH_OK);
    }
}

static bool has_more_sections(const ph_binary_parser *p)
{
    return ph_cursor_left(&p->in) && !ph_is_gcov(p->in.at, ph_cursor_left(&p->in));
}

/* These sections hold no samples and may be absent, but not cut or followed by anything. */
static void read_trailer(ph_binary_parser *p)
{
    if (has_more_sections(p)) {
        open_section(p, PH_GCOV_MODULES, "module table");
        if (read_word(p))
            ph_binary_fail(p, PH_EFORMAT, "the file has module groups, which cannot be read");
    }
    if (has_more_sections(p)) {
        open_section(p, PH_GCOV_WORKING_SET, "working set");
        take(&p->in, (size_t)PH_GCOV_WORKING_SET_WORDS * PH_GCOV_WORD);
    }
    if (ph_cursor_left(&p->in))
        ph_binary_fail(p, PH_EFORMAT, "%zu bytes follow the last section" PH_IF_JOINED,
                       ph_cursor_left(&p->in));
}

bool ph_is_gcov(const void *data, size_t size)
{
    /* The magic could start a function's name, but text has no NUL, and a colon in its first line.
     */
    enum { UP_TO_A_TAG = 20 };
    if (size < PH_GCOV_WORD || memcmp(data, PH_GCOV_MAGIC, PH_GCOV_WORD) != 0)
        return false;
    return size < UP_TO_A_TAG ? !memchr(data, ':', size) : memchr(data, 0, UP_TO_A_TAG) != NULL;
}

ph_status ph_read_gcov(ph_reader *reader, const void *data, size_t size)
{
    ph_binary_parser p = {.reader = reader,
                          .profile = reader->profile,
                          .in = ph_cursor_over(data, size),
                          .file = data,
                          .part = "gcov header"};
    read_word(&p);
    uint32_t version = read_word(&p);
    if ((version < 1 || version > 3) && version != PH_GCOV_VERSION_LLVM)
        ph_binary_fail(&p, PH_EFORMAT,
                       "unknown gcov version %#" PRIx32
                       ": only AutoFDO profiles of versions 1, 2, 3 "
                       "and %#x (llvm) can be read, and no .gcda files",
                       version, PH_GCOV_VERSION_LLVM);
    read_word(&p);
    if (version == 3)
        skip_summary(&p);
    read_names(&p, version);
    open_section(&p, PH_GCOV_FUNCTIONS, "function data");
    for (size_t n = read_length(&p, FUNCTION_SIZE); n > 0 && ph_binary_ok(&p); n--)
        read_function(&p, version);
    read_trailer(&p);
    if (ph_binary_ok(&p))
        ph_binary_allocated(&p, ph_profile_settle(p.profile) == PH_OK);
    ph_id_map_clear(&p.ids);
    return p.status;
}
