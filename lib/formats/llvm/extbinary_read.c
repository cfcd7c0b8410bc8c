/* extbinary_read.c: the section table of extbinary, and the sections that only it has. */
#include "formats/container/zlib_stream.h"
#include "formats/llvm/binary.h"
#include "formats/llvm/binary_read.h"
#include "formats/llvm/extbinary.h"

#include <inttypes.h>

enum { TABLE_ROW_BYTES = 4 * sizeof(uint64_t) };

/* Far more than any layout has, and few enough that work per section need not be counted. */
enum { MAX_SECTIONS = 64 };

static void read_summary(ph_binary_parser *p, uint32_t flags)
{
    if (p->profile->records)
        ph_binary_fail(p, PH_EFORMAT, "the summary section comes after the functions");
    p->profile->flags |= (flags & PH_SUMMARY_PARTIAL ? PH_PARTIAL : 0U) |
                         (flags & PH_SUMMARY_CONTEXTS ? PH_CONTEXTS : 0U) |
                         (flags & PH_SUMMARY_FS ? PH_FS_DISCRIMINATORS : 0U) |
                         (flags & PH_SUMMARY_PREINLINED ? PH_PREINLINED : 0U);
    p->has_vtables = flags & PH_SUMMARY_VTABLES;
    ph_binary_summary(p);
}

static uint32_t read_context(ph_binary_parser *p)
{
    size_t frames = ph_binary_length(p, 3);
    if (frames == 0)
        ph_binary_fail(p, PH_EFORMAT, "a context has no frames");
    if (frames > p->reader->limits.max_depth)
        ph_binary_fail(p, PH_ELIMIT, "the number of frames is over the limit of %zu",
                       p->reader->limits.max_depth);
    uint32_t context = PH_NONE;
    for (ph_location site = 0; frames > 0; frames--) {
        uint32_t name = ph_binary_name(p);
        if (name == PH_NONE)
            return PH_NONE;
        context = ph_contexts_intern(&p->profile->contexts, context, site, name);
        if (context == PH_NONE)
            return PH_NONE;
        site = ph_binary_location(p);
    }
    return context;
}

static void read_contexts(ph_binary_parser *p, uint32_t flags)
{
    (void)flags;
    size_t count = ph_binary_length(p, 1);
    if (count && !(p->profile->flags & PH_CONTEXTS))
        ph_binary_fail(p, PH_EFORMAT, "the file has a context table but not the context flag");
    p->ids.contexts.count = 0;
    while (p->ids.contexts.count < count && ph_binary_ok(p)) {
        uint32_t context = read_context(p);
        if (context == PH_NONE || !PH_PUSH(&p->ids.contexts, context))
            ph_binary_fail(p, PH_ENOMEM, "out of memory");
    }
}

static void read_profiles(ph_binary_parser *p, uint32_t flags)
{
    (void)flags;
    ph_binary_functions(p);
}

/* Only compilers use the offsets, to skip functions. */
static void read_offsets(ph_binary_parser *p, uint32_t flags)
{
    (void)flags;
    for (size_t n = ph_binary_length(p, 2) * 2; n > 0; n--)
        ph_get_varint(&p->in);
}

static void read_symbols(ph_binary_parser *p, uint32_t flags)
{
    (void)flags;
    while (ph_cursor_left(&p->in)) {
        if (*p->in.at)
            ph_binary_string(p, &p->profile->symbols);
        else
            p->in.at++; /* binaries do have nameless symbols, which match nothing */
    }
}

/* `node` is NULL for metadata about something that has no samples. */
static void read_node_metadata(ph_binary_parser *p, ph_node *node, uint32_t flags, size_t depth)
{
    uint64_t checksum = flags & PH_METADATA_CHECKSUMS ? ph_get_varint(&p->in) : 0;
    uint64_t attributes = flags & PH_METADATA_ATTRIBUTES ? ph_get_varint(&p->in) : 0;
    if (attributes > UINT32_MAX)
        ph_binary_fail(p, PH_EFORMAT, "the attributes %" PRIu64 " are over 32 bits", attributes);
    if (node) {
        node->checksum = checksum ? checksum : node->checksum;
        node->attributes |= (uint32_t)attributes;
    }
    size_t inlinees = p->profile->flags & PH_CONTEXTS ? 0 : ph_binary_length(p, 4);
    if (inlinees && depth >= p->reader->limits.max_depth)
        ph_binary_fail(p, PH_ELIMIT, "the depth of nesting is over the limit of %zu",
                       p->reader->limits.max_depth);
    for (; inlinees > 0 && ph_binary_ok(p); inlinees--) {
        ph_location site = ph_binary_location(p);
        uint32_t name = ph_binary_name(p);
        const ph_entry *entry = node ? ph_node_find(node, site, PH_INLINEE, name) : NULL;
        read_node_metadata(p, entry ? entry->inlinee : NULL, flags, depth + 1);
    }
}

static void read_metadata(ph_binary_parser *p, uint32_t flags)
{
    p->profile->flags |= flags & PH_METADATA_CHECKSUMS ? PH_PROBES : 0;
    while (ph_cursor_left(&p->in)) {
        uint32_t context = ph_binary_record_context(p);
        if (context != PH_NONE)
            read_node_metadata(p, p->profile->contexts.items[context].record, flags, 1);
    }
}

typedef struct {
    ph_section_type type;
    uint32_t known_flags;
    const char *name;
    void (*read)(ph_binary_parser *p, uint32_t flags);
} section_kind;

static const section_kind section_kinds[] = {
    {PH_SECTION_SUMMARY,
     PH_SUMMARY_PARTIAL | PH_SUMMARY_CONTEXTS | PH_SUMMARY_FS | PH_SUMMARY_PREINLINED |
         PH_SUMMARY_VTABLES,
     "summary section", read_summary},
    {PH_SECTION_NAMES, PH_NAMES_MD5 | PH_NAMES_FIXED | PH_NAMES_UNIQUE, "name table section",
     ph_binary_name_table},
    {PH_SECTION_SYMBOLS, 0, "symbol list section", read_symbols},
    {PH_SECTION_OFFSETS, PH_OFFSETS_ORDERED, "function offset section", read_offsets},
    {PH_SECTION_METADATA, PH_METADATA_CHECKSUMS | PH_METADATA_ATTRIBUTES, "metadata section",
     read_metadata},
    {PH_SECTION_CONTEXTS, 0, "context table section", read_contexts},
    {PH_SECTION_PROFILES, 0, "profile section", read_profiles},
};

typedef struct {
    size_t start;
    size_t end;
} extent;

typedef struct {
    ph_binary_parser *parser;
    size_t file_size;
    extent claimed[MAX_SECTIONS + 1]; /* by the header and the sections so far */
    size_t claims;
    bool saw_profiles;
    bool saw_metadata;
} table_reader;

/* Points the parser at the decompressed section, which lives in `plain`. */
static void decompress(ph_binary_parser *p, ph_buffer *plain)
{
    size_t limit = p->reader->limits.max_decompressed;
    uint64_t declared = ph_get_varint(&p->in);
    if (ph_binary_length(p, 1) != ph_cursor_left(&p->in))
        ph_binary_fail(p, PH_EFORMAT, "the %s has bytes after its zlib data", p->part);
    if (declared > limit - p->reader->decompressed)
        ph_binary_fail(p, PH_ELIMIT, "once decompressed, the file is over the limit of %zu bytes%s",
                       limit, p->reader->limit_note);
    if (!ph_binary_ok(p))
        return;
    p->reader->decompressed += declared;

    ph_status status =
        ph_inflate(PH_WRAP_ZLIB, p->in.at, ph_cursor_left(&p->in), declared, plain, p->reader->err);
    if (status == PH_ELIMIT || (status == PH_OK && plain->size != declared)) {
        ph_binary_fail(p, PH_EFORMAT, "the %s does not decompress to the size that it declares",
                       p->part);
    } else if (status != PH_OK) {
        ph_binary_set_failure(p, status);
    } else {
        p->packed = p->in.at;
        p->in = ph_cursor_over(plain->data, plain->size);
    }
}

static void read_section(table_reader *table, const section_kind *kind, uint64_t flags,
                         ph_cursor content)
{
    ph_binary_parser *p = table->parser;
    ph_cursor rest_of_table = p->in;
    ph_buffer plain = {0};
    p->in = content;
    p->part = kind->name;
    if (flags & PH_SECTION_COMPRESSED)
        decompress(p, &plain);
    if (p->status == PH_OK)
        kind->read(p, (uint32_t)(flags >> 32));
    if (ph_binary_ok(p) && ph_cursor_left(&p->in))
        ph_binary_fail(p, PH_EFORMAT, "the %s has %zu bytes too many", p->part,
                       ph_cursor_left(&p->in));
    ph_buffer_clear(&plain);
    p->packed = NULL;
    p->in = rest_of_table;
}

/* False if some of the bytes are taken: reading them again would count their samples twice. */
static bool claim(table_reader *table, extent bytes)
{
    if (bytes.start == bytes.end)
        return true;
    for (size_t i = 0; i < table->claims; i++) {
        if (bytes.start < table->claimed[i].end && table->claimed[i].start < bytes.end)
            return false;
    }
    table->claimed[table->claims++] = bytes;
    return true;
}

static void read_table_row(table_reader *table)
{
    ph_binary_parser *p = table->parser;
    uint64_t type = ph_get_u64(&p->in);
    uint64_t flags = ph_get_u64(&p->in);
    uint64_t offset = ph_get_u64(&p->in);
    uint64_t size = ph_get_u64(&p->in);
    const section_kind *kind = NULL;
    for (size_t i = 0; i < PH_LENGTH(section_kinds); i++)
        kind = section_kinds[i].type == type ? &section_kinds[i] : kind;
    const char *name = kind ? kind->name : "unknown section";

    if (offset > table->file_size || size > table->file_size - offset) {
        p->in.at = p->file + table->file_size;
        ph_binary_fail(p, PH_EFORMAT,
                       "the file is truncated: the %s needs %" PRIu64 " bytes at offset %" PRIu64,
                       name, size, offset);
        return;
    }
    if (!claim(table, (extent){offset, offset + size}))
        ph_binary_fail(p, PH_EFORMAT, "the %s overlaps another part of the file", name);
    if (!kind) {
        p->reader->report.skipped_sections += size > 0;
        return;
    }
    uint64_t known = (uint64_t)kind->known_flags << 32 | PH_SECTION_COMPRESSED | PH_SECTION_FLAT;
    if (flags & ~known)
        ph_binary_fail(p, PH_EFORMAT, "the %s has the unknown flag 0x%" PRIx64, name,
                       flags & ~known);
    if (type == PH_SECTION_PROFILES && size && table->saw_metadata)
        ph_binary_fail(p, PH_EFORMAT, "the metadata section comes before the functions");
    table->saw_profiles |= type == PH_SECTION_PROFILES;
    table->saw_metadata |= type == PH_SECTION_METADATA && size;
    if (size && p->status == PH_OK)
        read_section(table, kind, flags, ph_cursor_over(p->file + offset, size));
}

/* Nothing points to bytes after the last section, so their samples would be lost in silence. */
static void check_end(const table_reader *table)
{
    ph_binary_parser *p = table->parser;
    size_t end = 0;
    for (size_t i = 0; i < table->claims; i++)
        end = ph_count_max(end, table->claimed[i].end);
    if (end == table->file_size)
        return;
    p->in.at = p->file + end;
    ph_binary_fail(p, PH_EFORMAT, "%zu bytes follow the last section" PH_IF_JOINED,
                   table->file_size - end);
}

static bool has_metadata(ph_cursor table, uint64_t rows)
{
    bool found = false;
    for (; rows > 0 && !table.fault; rows--) {
        uint64_t type = ph_get_u64(&table);
        ph_get_u64(&table); /* flags */
        ph_get_u64(&table); /* offset */
        found |= ph_get_u64(&table) && type == PH_SECTION_METADATA;
    }
    return found;
}

static void read_sections(ph_binary_parser *p)
{
    table_reader table = {.parser = p, .file_size = (size_t)(p->in.end - p->file)};
    p->part = "section table";
    uint64_t rows = ph_get_u64(&p->in);
    if (rows > MAX_SECTIONS)
        ph_binary_fail(p, PH_EFORMAT, "the section table declares %" PRIu64 " sections, over %d",
                       rows, MAX_SECTIONS);
    else if (rows * TABLE_ROW_BYTES > ph_cursor_left(&p->in))
        ph_binary_fail(p, PH_EFORMAT, "the section table is truncated");
    else
        claim(&table, (extent){0, (size_t)(p->in.at - p->file) + rows * TABLE_ROW_BYTES});
    /* That section changes records which were read before it. */
    if (ph_binary_ok(p) && has_metadata(p->in, rows))
        p->reader->sink = NULL;
    for (; rows > 0 && ph_binary_ok(p); rows--)
        read_table_row(&table);
    if (ph_binary_ok(p) && !table.saw_profiles)
        ph_binary_fail(p, PH_EFORMAT, "the file has no profile section");
    if (ph_binary_ok(p))
        check_end(&table);
}

ph_status ph_read_extbinary(ph_reader *reader, const void *data, size_t size)
{
    return ph_binary_read_file(reader, data, size, PH_ENCODING_EXT, read_sections);
}
