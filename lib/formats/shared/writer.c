#include "formats/shared/writer.h"

#include "base/radix_sort.h"
#include "model/name_order.h"

#include <assert.h>
#include <stdlib.h>

static void scan_node(ph_writer *w, const ph_node *node)
{
    w->has_attributes |= node->attributes != 0;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_INLINEE) {
            w->roles[entry->name] |= PH_AS_INLINEE;
            w->has_distant_inlinee |= ph_location_offset(entry->location) > PH_MAX_LINE_OFFSET;
            scan_node(w, entry->inlinee);
        } else if (entry->kind == PH_VTABLE && w->options & PH_WRITE_NO_VTABLES) {
            w->dropped_vtables = true;
        } else if (entry->kind != PH_LINE) {
            w->roles[entry->name] |= PH_AS_COUNTED;
            w->has_vtables |= entry->kind == PH_VTABLE;
        }
    }
}

/* Counts in below[id] the records at and under each context. */
static void scan_records(ph_writer *w, uint32_t *below)
{
    const ph_contexts *contexts = &w->profile->contexts;
    for (size_t id = 0; id < contexts->count; id++) {
        const ph_node *record = ph_profile_record_in_turn(w->profile, id);
        below[id] = record != NULL;
        if (record)
            scan_node(w, record);
    }
    for (size_t id = contexts->count; id-- > 0;) {
        const ph_context *context = &contexts->items[id];
        if (!below[id])
            continue;
        w->roles[context->name] |= w->profile->flags & PH_CONTEXTS ? PH_AS_FRAME : PH_AS_ROOT;
        if (context->parent != PH_NONE)
            below[context->parent] += below[id];
    }
}

static bool order_names(ph_writer *w)
{
    const ph_names *names = &w->profile->names;
    for (uint32_t id = 0; id < names->count; id++) {
        if (w->roles[id] && !PH_PUSH(&w->names, id))
            return false;
        w->has_hashed_names |= w->roles[id] && !names->items[id].text;
    }
    if (!ph_names_sort(names, w->names.items, w->names.count))
        return false;
    for (uint32_t rank = 0; rank < w->names.count; rank++)
        w->name_ranks[w->names.items[rank]] = rank;
    return true;
}

/* By parent, with the roots first; then by call site; then by name. */
static bool sort_siblings(ph_writer *w, const uint32_t *below, ph_keyed_ids *keys)
{
    const ph_context *contexts = w->profile->contexts.items;
    for (uint32_t id = 0; id < w->profile->contexts.count; id++) {
        if (below[id] && !PH_PUSH(keys, (ph_keyed_id){w->name_ranks[contexts[id].name], id}))
            return false;
    }
    if (!ph_radix_sort(keys->items, keys->count))
        return false;
    for (size_t i = 0; i < keys->count; i++)
        keys->items[i].key = contexts[keys->items[i].id].site;
    if (!ph_radix_sort(keys->items, keys->count))
        return false;
    for (size_t i = 0; i < keys->count; i++)
        keys->items[i].key = (uint32_t)(contexts[keys->items[i].id].parent + 1);
    return ph_radix_sort(keys->items, keys->count);
}

/* Frame-by-frame order is the tree's pre-order, with siblings by call site and name. */
static bool order_contexts(ph_writer *w, const uint32_t *below, ph_keyed_ids *keys)
{
    const ph_contexts *contexts = &w->profile->contexts;
    if (!sort_siblings(w, below, keys) || !PH_RESERVE(&w->contexts, w->profile->records))
        return false;
    w->contexts.count = w->profile->records;

    /* Groups of siblings come in order of the parent's id, so a parent is ranked before its
     * children. */
    uint32_t next = 0;
    for (size_t i = 0; i < keys->count; i++) {
        uint32_t id = keys->items[i].id;
        uint32_t parent = contexts->items[id].parent;
        if (i > 0 && keys->items[i].key != keys->items[i - 1].key)
            next = w->context_ranks[parent] + (contexts->items[parent].record != NULL);
        w->context_ranks[id] = next;
        if (contexts->items[id].record)
            w->contexts.items[next] = id;
        next += below[id];
    }
    return true;
}

static bool order_records(ph_writer *w, ph_keyed_ids *keys)
{
    const ph_context *contexts = w->profile->contexts.items;
    size_t count = w->contexts.count;
    assert(count <= keys->count);
    for (size_t rank = 0; rank < count; rank++) {
        uint32_t id = w->contexts.items[rank];
        keys->items[rank] = (ph_keyed_id){~contexts[id].record->total, id};
    }
    if (!ph_radix_sort(keys->items, count) || !PH_RESERVE(&w->records, count))
        return false;
    for (size_t i = 0; i < count; i++)
        w->records.items[i] = contexts[keys->items[i].id].record;
    w->records.count = count;
    return true;
}

ph_status ph_writer_prepare(ph_writer *w)
{
    w->roles = calloc(w->profile->names.count + 1, sizeof *w->roles);
    w->name_ranks = calloc(w->profile->names.count + 1, sizeof *w->name_ranks);
    w->context_ranks = calloc(w->profile->contexts.count + 1, sizeof *w->context_ranks);
    uint32_t *below = calloc(w->profile->contexts.count + 1, sizeof *below);
    ph_keyed_ids keys = {0};
    bool ordered = w->roles && w->name_ranks && w->context_ranks && below;
    if (ordered) {
        scan_records(w, below);
        ordered = order_names(w) && order_contexts(w, below, &keys) && order_records(w, &keys);
    }
    free(keys.items);
    free(below);
    return ordered ? PH_OK : ph_fail_memory(w->err);
}

void ph_writer_release(ph_writer *w)
{
    assert(!w->sorted_entries.count);
    free(w->roles);
    free(w->name_ranks);
    free(w->names.items);
    free(w->context_ranks);
    free(w->contexts.items);
    free((void *)w->records.items);
    free((void *)w->sorted_entries.items);
}

static int compare_entries(const void *left, const void *right, void *name_ranks)
{
    const ph_entry *a = *(const ph_entry *const *)left;
    const ph_entry *b = *(const ph_entry *const *)right;
    const uint32_t *ranks = name_ranks;
    if (a->location != b->location)
        return ph_compare(a->location, b->location);
    if (a->kind == PH_TARGET && a->count != b->count)
        return ph_compare(b->count, a->count);
    return ph_compare(ranks[a->name], ranks[b->name]);
}

static void sort_entries(const ph_entry **entries, size_t count, uint32_t *name_ranks)
{
    enum { FEW = 16 };
    if (count > FEW) {
        ph_sort((void *)entries, count, sizeof *entries, compare_entries, name_ranks);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const ph_entry *entry = entries[i];
        size_t at = i;
        for (; at > 0 && compare_entries((const void *)&entries[at - 1], (const void *)&entry,
                                         name_ranks) > 0;
             at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

size_t ph_writer_sort_entries(ph_writer *w, const ph_entry *first, const ph_entry *end,
                              ph_entry_kind kind)
{
    size_t base = w->sorted_entries.count;
    bool shares_a_location = false;
    for (const ph_entry *entry = first; entry != end; entry++) {
        if (entry->kind != kind)
            continue;
        shares_a_location |=
            w->sorted_entries.count > base &&
            w->sorted_entries.items[w->sorted_entries.count - 1]->location == entry->location;
        w->failed |= !PH_PUSH(&w->sorted_entries, entry);
    }
    if (shares_a_location)
        sort_entries(w->sorted_entries.items + base, w->sorted_entries.count - base, w->name_ranks);
    return base;
}

ph_status ph_writer_flush(ph_writer *w, ph_buffer *buffer)
{
    if (w->failed || buffer->failed)
        return ph_fail_memory(w->err);
    if (buffer->size && !w->sink(w->closure, buffer->data, buffer->size))
        return ph_fail(w->err, PH_EIO, "the output could not be written");
    buffer->size = 0;
    return PH_OK;
}

const ph_node *ph_writer_record(const ph_writer *w, size_t i)
{
    const ph_node *const *at = &w->records.items[i];
    if (i + PH_PREFETCH_LEAD < w->records.count)
        ph_node_prefetch(at[PH_PREFETCH_LEAD], at[PH_PREFETCH_LEAD / 2]);
    if (!(w->profile->flags & PH_CONTEXTS) && i + 2 < w->records.count)
        ph_node_prefetch_inlinees(at[2], at[1]);
    return *at;
}

bool ph_record_is_flat(const ph_node *record)
{
    return ph_node_count_kind(record, PH_INLINEE) == 0;
}
