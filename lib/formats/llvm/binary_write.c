#include "formats/llvm/binary_write.h"

#include "formats/llvm/binary.h"

#include <profhub/analysis.h>

#include <assert.h>

void ph_put_binary_header(ph_buffer *out, unsigned encoding)
{
    ph_put_varint(out, PH_MAGIC_BASE | encoding);
    ph_put_varint(out, PH_BINARY_VERSION);
}

void ph_put_binary_location(ph_buffer *out, ph_location location)
{
    ph_put_varint(out, ph_location_offset(location));
    ph_put_varint(out, ph_location_discriminator(location));
}

void ph_put_binary_summary(ph_writer *w, ph_buffer *out)
{
    ph_summary summary;
    w->failed |= ph_summary_compute(w->profile, &summary, NULL) != PH_OK;
    ph_put_varint(out, summary.total_count);
    ph_put_varint(out, summary.max_count);
    ph_put_varint(out, summary.max_function_count);
    ph_put_varint(out, summary.counts);
    ph_put_varint(out, summary.functions);
    ph_put_varint(out, PH_CUTOFF_COUNT);
    for (size_t i = 0; i < PH_CUTOFF_COUNT; i++) {
        ph_put_varint(out, summary.cutoffs[i].per_million);
        ph_put_varint(out, summary.cutoffs[i].min_count);
        ph_put_varint(out, summary.cutoffs[i].counts);
    }
}

void ph_put_binary_names(ph_writer *w, ph_buffer *out, bool hashed)
{
    assert(hashed || !w->has_hashed_names);
    ph_put_varint(out, w->names.count);
    for (size_t i = 0; i < w->names.count; i++) {
        const ph_name *name = &w->profile->names.items[w->names.items[i]];
        if (hashed)
            ph_put_u64(out, name->guid);
        else
            ph_put_bytes(out, name->text, (size_t)name->length + 1);
    }
}

/* Writes the entries of one kind at one location, which start at `first` if there are any. */
static void put_named_counts(ph_writer *w, ph_buffer *out, const ph_node *node,
                             const ph_entry *first, ph_entry_kind kind, ph_location location)
{
    const ph_entry *end = first;
    while (end != ph_node_end(node) && end->kind == kind && end->location == location)
        end++;
    ph_put_varint(out, (uint64_t)(end - first));
    size_t base = ph_writer_sort_entries(w, first, end, kind);
    for (size_t i = base; i < w->sorted_entries.count; i++) {
        ph_put_varint(out, w->name_ranks[w->sorted_entries.items[i]->name]);
        ph_put_varint(out, w->sorted_entries.items[i]->count);
    }
    w->sorted_entries.count = base;
}

static bool starts_vtables(const ph_node *node, const ph_entry *entry)
{
    return entry->kind == PH_VTABLE && (entry == node->entries || entry[-1].kind != PH_VTABLE ||
                                        entry[-1].location != entry->location);
}

static void put_vtables(ph_writer *w, ph_buffer *out, const ph_node *node)
{
    size_t sites = 0;
    PH_EACH_ENTRY (entry, node)
        sites += starts_vtables(node, entry);
    ph_put_varint(out, sites);
    PH_EACH_ENTRY (entry, node) {
        if (starts_vtables(node, entry)) {
            ph_put_binary_location(out, entry->location);
            put_named_counts(w, out, node, entry, PH_VTABLE, entry->location);
        }
    }
}

static void put_lines(ph_writer *w, ph_buffer *out, const ph_node *node)
{
    PH_EACH_ENTRY (line, node) {
        if (line->kind != PH_LINE || !ph_buffer_reserve(out, 4 * PH_VARINT_MAX))
            continue;
        bool has_targets = line + 1 != line_end && line[1].kind == PH_TARGET;
        uint8_t *at = ph_varint_store(out->data + out->size, ph_location_offset(line->location));
        at = ph_varint_store(at, ph_location_discriminator(line->location));
        at = ph_varint_store(at, line->count);
        *at = 0;
        out->size = (size_t)(at - out->data) + !has_targets;
        if (has_targets)
            put_named_counts(w, out, node, line + 1, PH_TARGET, line->location);
    }
}

static void put_body(ph_writer *w, ph_buffer *out, const ph_node *node, uint32_t index)
{
    ph_put_varint(out, index);
    ph_put_varint(out, node->total);
    ph_put_varint(out, ph_node_count_kind(node, PH_LINE));
    put_lines(w, out, node);

    size_t base = ph_writer_sort_entries(w, node->entries, ph_node_end(node), PH_INLINEE);
    ph_put_varint(out, w->sorted_entries.count - base);
    for (size_t i = base; i < w->sorted_entries.count; i++) {
        const ph_entry *entry = w->sorted_entries.items[i];
        ph_put_binary_location(out, entry->location);
        put_body(w, out, entry->inlinee, w->name_ranks[entry->name]);
    }
    w->sorted_entries.count = base;

    if (w->has_vtables)
        put_vtables(w, out, node);
}

uint32_t ph_binary_record_index(const ph_writer *w, const ph_node *record)
{
    return w->profile->flags & PH_CONTEXTS ? w->context_ranks[record->context]
                                           : w->name_ranks[record->name];
}

void ph_put_binary_function(ph_writer *w, ph_buffer *out, const ph_node *record)
{
    ph_put_varint(out, record->head);
    put_body(w, out, record, ph_binary_record_index(w, record));
}

ph_status ph_write_raw(ph_writer *w)
{
    ph_buffer out = {0};
    ph_put_binary_header(&out, PH_ENCODING_RAW);
    ph_put_binary_summary(w, &out);
    ph_put_binary_names(w, &out, false);
    for (size_t i = 0; i < w->records.count; i++)
        ph_put_binary_function(w, &out, ph_writer_record(w, i));
    ph_status status = ph_writer_flush(w, &out);
    ph_buffer_clear(&out);
    return status;
}
