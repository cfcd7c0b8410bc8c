/* extbinary_write.c: extbinary, laid out as llvm-profdata lays it out. */
#include "formats/container/zlib_stream.h"
#include "formats/llvm/binary.h"
#include "formats/llvm/binary_write.h"
#include "formats/llvm/extbinary.h"
#include "model/name_order.h"

#include <stdlib.h>

typedef enum {
    SUMMARY,
    NAMES,
    CONTEXTS,
    PROFILES,
    OFFSETS,
    FLAT_PROFILES,
    FLAT_OFFSETS,
    SYMBOLS,
    METADATA,
    SECTION_COUNT
} section_id;

typedef struct {
    ph_section_type type;
    uint64_t flags;
    uint64_t offset;
    ph_buffer content;
} section;

/* The table lists sections in the order to read them, which is not the order of their bytes. */
typedef struct {
    size_t count;
    section_id table[SECTION_COUNT];
    section_id data[SECTION_COUNT];
} layout;

static const layout plain_layout = {
    7,
    {SUMMARY, NAMES, CONTEXTS, OFFSETS, PROFILES, SYMBOLS, METADATA},
    {SUMMARY, NAMES, CONTEXTS, PROFILES, SYMBOLS, OFFSETS, METADATA},
};

static const layout split_layout = {
    8,
    {SUMMARY, NAMES, OFFSETS, PROFILES, FLAT_OFFSETS, FLAT_PROFILES, SYMBOLS, METADATA},
    {SUMMARY, NAMES, PROFILES, OFFSETS, FLAT_PROFILES, FLAT_OFFSETS, SYMBOLS, METADATA},
};

static void flag_if(section *target, bool condition, uint32_t flag)
{
    target->flags |= condition ? (uint64_t)flag << 32 : 0;
}

static void fill_summary(ph_writer *w, section *summary)
{
    unsigned flags = w->profile->flags;
    flag_if(summary, flags & PH_PARTIAL, PH_SUMMARY_PARTIAL);
    flag_if(summary, flags & PH_CONTEXTS, PH_SUMMARY_CONTEXTS);
    flag_if(summary, flags & PH_FS_DISCRIMINATORS, PH_SUMMARY_FS);
    flag_if(summary, flags & PH_PREINLINED, PH_SUMMARY_PREINLINED);
    flag_if(summary, w->has_vtables, PH_SUMMARY_VTABLES);
    ph_put_binary_summary(w, &summary->content);
}

static void fill_names(ph_writer *w, section *names)
{
    /* Without this flag, the compiler strips .__uniq. suffixes before it looks names up.
     * llvm-profdata leaves it out with MD5 names, and so loses those functions. */
    bool unique = w->profile->flags & PH_UNIQUE_HASHES;
    for (size_t i = 0; i < w->names.count && !unique; i++) {
        const char *text = w->profile->names.items[w->names.items[i]].text;
        const char *dot = text ? strchr(text, '.') : NULL;
        unique = dot && strstr(dot, ".__uniq.");
    }
    bool hashed = w->options & PH_WRITE_MD5 || w->has_hashed_names;
    flag_if(names, hashed, PH_NAMES_MD5 | PH_NAMES_FIXED);
    flag_if(names, unique, PH_NAMES_UNIQUE);
    ph_put_binary_names(w, &names->content, hashed);
}

static void put_frames(ph_writer *w, ph_buffer *out, uint32_t id, ph_location site, size_t frames)
{
    const ph_context *context = &w->profile->contexts.items[id];
    if (context->parent == PH_NONE)
        ph_put_varint(out, frames);
    else
        put_frames(w, out, context->parent, context->site, frames + 1);
    ph_put_varint(out, w->name_ranks[context->name]);
    ph_put_binary_location(out, site);
}

static void fill_contexts(ph_writer *w, section *contexts)
{
    size_t count = w->profile->flags & PH_CONTEXTS ? w->contexts.count : 0;
    ph_put_varint(&contexts->content, count);
    for (size_t i = 0; i < count; i++) {
        if (i + PH_PREFETCH_LEAD < count)
            __builtin_prefetch(
                &w->profile->contexts.items[w->contexts.items[i + PH_PREFETCH_LEAD]]);
        put_frames(w, &contexts->content, w->contexts.items[i], 0, 1);
    }
}

typedef struct {
    uint32_t index;
    size_t offset;
} function_offset;

static void fill_functions(ph_writer *w, section *profiles, section *offsets)
{
    function_offset *table = calloc(w->records.count + 1, sizeof *table);
    if (!table) {
        w->failed = true;
        return;
    }
    bool ordered = w->profile->flags & PH_CONTEXTS;
    bool flat = profiles->flags & PH_SECTION_FLAT;
    size_t count = 0;
    for (size_t i = 0; i < w->records.count; i++) {
        const ph_node *record = ph_writer_record(w, i);
        if (w->options & PH_WRITE_SPLIT && ph_record_is_flat(record) != flat)
            continue;
        uint32_t index = ph_binary_record_index(w, record);
        table[ordered ? index : count] = (function_offset){index, profiles->content.size};
        count++;
        ph_put_binary_function(w, &profiles->content, record);
    }
    flag_if(offsets, ordered, PH_OFFSETS_ORDERED);
    ph_put_varint(&offsets->content, count);
    for (size_t i = 0; i < count; i++) {
        ph_put_varint(&offsets->content, table[i].index);
        ph_put_varint(&offsets->content, table[i].offset);
    }
    free(table);
}

static void fill_symbols(ph_writer *w, section *symbols)
{
    const ph_names *names = &w->profile->symbols;
    ph_id_list sorted = {0};
    for (uint32_t id = 0; id < names->count; id++)
        w->failed |= !PH_PUSH(&sorted, id);
    w->failed |= !ph_names_sort(names, sorted.items, sorted.count);
    for (size_t i = 0; i < sorted.count; i++) {
        const ph_name *name = &names->items[sorted.items[i]];
        ph_put_bytes(&symbols->content, name->text, (size_t)name->length + 1);
    }
    free(sorted.items);
}

static void put_node_metadata(ph_writer *w, section *metadata, const ph_node *node, uint32_t index)
{
    ph_buffer *out = &metadata->content;
    ph_put_varint(out, index);
    if (metadata->flags >> 32 & PH_METADATA_CHECKSUMS)
        ph_put_varint(out, node->checksum);
    if (metadata->flags >> 32 & PH_METADATA_ATTRIBUTES)
        ph_put_varint(out, node->attributes);
    if (w->profile->flags & PH_CONTEXTS)
        return;
    size_t base = ph_writer_sort_entries(w, node->entries, ph_node_end(node), PH_INLINEE);
    ph_put_varint(out, w->sorted_entries.count - base);
    for (size_t i = base; i < w->sorted_entries.count; i++) {
        const ph_entry *entry = w->sorted_entries.items[i];
        ph_put_binary_location(out, entry->location);
        put_node_metadata(w, metadata, entry->inlinee, w->name_ranks[entry->name]);
    }
    w->sorted_entries.count = base;
}

static void fill_metadata(ph_writer *w, section *metadata)
{
    unsigned flags = w->profile->flags;
    flag_if(metadata, flags & PH_PROBES, PH_METADATA_CHECKSUMS);
    flag_if(metadata, flags & (PH_CONTEXTS | PH_PREINLINED) || w->has_attributes,
            PH_METADATA_ATTRIBUTES);
    for (size_t i = 0; metadata->flags && i < w->records.count; i++) {
        const ph_node *record = ph_writer_record(w, i);
        put_node_metadata(w, metadata, record, ph_binary_record_index(w, record));
    }
}

static void compress_section(section *target)
{
    target->flags |= PH_SECTION_COMPRESSED;
    if (!target->content.size)
        return;
    ph_buffer packed = {0};
    ph_put_deflated(&packed, target->content.data, target->content.size);
    size_t plain_size = target->content.size;
    target->content.size = 0;
    target->content.failed |= packed.failed;
    ph_put_varint(&target->content, plain_size);
    ph_put_varint(&target->content, packed.size);
    ph_put_bytes(&target->content, packed.data, packed.size);
    ph_buffer_clear(&packed);
}

static ph_status emit(ph_writer *w, const layout *order, section *sections)
{
    ph_buffer header = {0};
    ph_put_binary_header(&header, PH_ENCODING_EXT);
    ph_put_u64(&header, order->count);
    uint64_t offset = header.size + order->count * 4 * sizeof(uint64_t);
    for (size_t i = 0; i < order->count; i++) {
        section *next = &sections[order->data[i]];
        if (w->options & PH_WRITE_COMPRESSED)
            compress_section(next);
        w->failed |= next->content.failed;
        next->offset = offset;
        offset += next->content.size;
    }
    for (size_t i = 0; i < order->count; i++) {
        const section *row = &sections[order->table[i]];
        ph_put_u64(&header, row->type);
        ph_put_u64(&header, row->flags);
        ph_put_u64(&header, row->offset);
        ph_put_u64(&header, row->content.size);
    }
    ph_status status = ph_writer_flush(w, &header);
    for (size_t i = 0; i < order->count && status == PH_OK; i++)
        status = ph_writer_flush(w, &sections[order->data[i]].content);
    ph_buffer_clear(&header);
    return status;
}

ph_status ph_write_extbinary(ph_writer *w)
{
    section sections[SECTION_COUNT] = {
        [SUMMARY] = {.type = PH_SECTION_SUMMARY},
        [NAMES] = {.type = PH_SECTION_NAMES},
        [CONTEXTS] = {.type = PH_SECTION_CONTEXTS},
        [PROFILES] = {.type = PH_SECTION_PROFILES},
        [OFFSETS] = {.type = PH_SECTION_OFFSETS},
        [FLAT_PROFILES] = {.type = PH_SECTION_PROFILES, .flags = PH_SECTION_FLAT},
        [FLAT_OFFSETS] = {.type = PH_SECTION_OFFSETS, .flags = PH_SECTION_FLAT},
        [SYMBOLS] = {.type = PH_SECTION_SYMBOLS},
        [METADATA] = {.type = PH_SECTION_METADATA},
    };
    bool split = w->options & PH_WRITE_SPLIT;
    fill_summary(w, &sections[SUMMARY]);
    fill_names(w, &sections[NAMES]);
    fill_contexts(w, &sections[CONTEXTS]);
    fill_functions(w, &sections[PROFILES], &sections[OFFSETS]);
    if (split)
        fill_functions(w, &sections[FLAT_PROFILES], &sections[FLAT_OFFSETS]);
    if (w->options & PH_WRITE_SYMBOL_LIST)
        fill_symbols(w, &sections[SYMBOLS]);
    fill_metadata(w, &sections[METADATA]);

    ph_status status = emit(w, split ? &split_layout : &plain_layout, sections);
    for (size_t i = 0; i < SECTION_COUNT; i++)
        ph_buffer_clear(&sections[i].content);
    return status;
}
