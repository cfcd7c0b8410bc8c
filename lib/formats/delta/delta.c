#include "formats/delta/delta.h"

#include "formats/delta/tags.h"

static void put_node_header(ph_buffer *out, const ph_node *node)
{
    ph_put_varint(out, (uint64_t)node->count << NODE_FLAG_BITS |
                           (node->checksum ? HAS_CHECKSUM : 0U) | (node->head ? HAS_HEAD : 0U) |
                           (node->attributes ? HAS_ATTRIBUTES : 0U) |
                           (node->next_variant ? HAS_NEXT_VARIANT : 0U));
    if (node->checksum)
        ph_put_varint(out, node->checksum);
    ph_put_varint(out, node->total);
    if (node->head)
        ph_put_varint(out, node->head);
    if (node->attributes)
        ph_put_varint(out, node->attributes);
}

/* Without a branch, as nothing predicts which fields an entry has. */
PH_INLINE uint8_t *store_if(uint8_t *at, bool present, uint64_t value)
{
    return at + ((ph_varint_store(at, value) - at) & -(ptrdiff_t)present);
}

static uint64_t put_entries(ph_buffer *out, const ph_node *node)
{
    uint64_t lines = 0;
    uint32_t offset = 0;
    PH_EACH_ENTRY (entry, node) {
        if (!ph_buffer_reserve(out, 4 * PH_VARINT_MAX))
            return 0;
        uint64_t step = ph_location_offset(entry->location) - offset;
        uint32_t discriminator = ph_location_discriminator(entry->location);
        offset = ph_location_offset(entry->location);

        uint8_t *at = out->data + out->size;
        at = ph_varint_store(at, step << ENTRY_FLAG_BITS |
                                     (discriminator ? HAS_DISCRIMINATOR : 0U) | entry->kind);
        at = store_if(at, discriminator != 0, discriminator);
        at = store_if(at, entry->kind != PH_LINE, entry->name);
        if (entry->kind != PH_INLINEE)
            at = ph_varint_store(at, entry->count);
        out->size = (size_t)(at - out->data);
        if (entry->kind == PH_INLINEE)
            lines = ph_count_add(lines, ph_put_variants(out, entry->inlinee));
        else
            lines = ph_count_add(lines, entry->kind == PH_LINE ? entry->count : 0);
    }
    return lines;
}

uint64_t ph_put_variants(ph_buffer *out, const ph_node *first)
{
    uint64_t lines = 0;
    for (const ph_node *node = first; node; node = node->next_variant) {
        put_node_header(out, node);
        lines = ph_count_add(lines, put_entries(out, node));
    }
    return lines;
}

uint64_t ph_put_delta_samples(ph_buffer *out, const ph_profile *fragment, ph_delta_records *records)
{
    uint64_t lines = 0;
    for (uint32_t id = 0; id < fragment->contexts.count; id++) {
        size_t start = out->size;
        lines = ph_count_add(lines, ph_put_variants(out, fragment->contexts.items[id].record));
        size_t size = out->size - start;
        if (size > UINT32_MAX || (size && !PH_PUSH(records, (ph_delta_record){id, (uint32_t)size})))
            out->failed = true;
    }
    return lines;
}

void ph_put_delta_ids(ph_buffer *out, const ph_id_map *stored, const ph_delta_records *records)
{
    ph_put_varint(out, stored->names.count);
    for (size_t i = 0; i < stored->names.count; i++)
        ph_put_varint(out, stored->names.items[i]);
    ph_put_varint(out, records->count);
    for (size_t i = 0; i < records->count; i++) {
        ph_put_varint(out, stored->contexts.items[records->items[i].context]);
        ph_put_varint(out, records->items[i].size);
    }
}

static bool is_used_up(const ph_cursor *in)
{
    return !in->fault && !ph_cursor_left(in);
}

static uint32_t get_id(ph_cursor *in)
{
    uint64_t id = ph_get_varint(in);
    return id < PH_NONE ? (uint32_t)id : PH_NONE;
}

ph_status ph_read_delta_ids(ph_cursor ids, size_t samples_size, ph_id_list *names,
                            ph_delta_records *records)
{
    names->count = records->count = 0;
    for (uint64_t left = ph_get_varint(&ids); left > 0; left--) {
        uint32_t name = get_id(&ids);
        if (ids.fault)
            return PH_EFORMAT;
        if (!PH_PUSH(names, name))
            return PH_ENOMEM;
    }
    for (uint64_t left = ph_get_varint(&ids); left > 0; left--) {
        uint32_t context = get_id(&ids);
        uint64_t size = ph_get_varint(&ids);
        if (ids.fault || context == PH_NONE || size > samples_size)
            return PH_EFORMAT;
        samples_size -= size;
        if (!PH_PUSH(records, (ph_delta_record){context, (uint32_t)size}))
            return PH_ENOMEM;
    }
    return is_used_up(&ids) && samples_size == 0 ? PH_OK : PH_EFORMAT;
}

typedef struct {
    ph_profile *profile;
    const ph_id_list *names;
    ph_cursor in;
    size_t depth;
} decoder;

static ph_status merge_variants(decoder *d, ph_node *parent, ph_entry *inlinee, uint32_t context);

static ph_status merge_entries(decoder *d, ph_node *node, uint64_t count)
{
    if (count > ph_cursor_left(&d->in))
        return PH_EFORMAT;
    if (!ph_node_reserve(d->profile, node, count))
        return PH_ENOMEM;
    uint32_t hint = 0;
    for (uint32_t offset = 0; count > 0; count--) {
        uint64_t tag = ph_get_varint(&d->in);
        uint64_t discriminator = tag & HAS_DISCRIMINATOR ? ph_get_varint(&d->in) : 0;
        offset += (uint32_t)(tag >> ENTRY_FLAG_BITS);
        ph_entry key = {.location = ph_location_at(offset, (uint32_t)discriminator),
                        .kind = (ph_entry_kind)(tag & KIND_MASK)};
        if (key.kind != PH_LINE) {
            key.name = d->names ? ph_id_in(d->names, ph_get_varint(&d->in)) : get_id(&d->in);
            if (key.name == PH_NONE || key.name == PH_SKIPPED)
                return PH_EFORMAT;
        }
        ph_entry *entry = ph_node_upsert(d->profile, node, key, &hint);
        if (!entry)
            return PH_ENOMEM;
        if (key.kind != PH_INLINEE) {
            ph_profile_accumulate(d->profile, &entry->count, ph_get_varint(&d->in));
            continue;
        }
        ph_status status = merge_variants(d, node, entry, PH_NONE);
        if (status != PH_OK)
            return status;
    }
    return ph_node_settle(d->profile, node);
}

/* Merges into an inlinee of `parent` or, without a parent, into the context's record. */
static ph_status merge_variants(decoder *d, ph_node *parent, ph_entry *inlinee, uint32_t context)
{
    ph_profile *profile = d->profile;
    if (++d->depth > PH_DEPTH_CEILING)
        return PH_EFORMAT;
    for (uint64_t tag = HAS_NEXT_VARIANT; tag & HAS_NEXT_VARIANT;) {
        tag = ph_get_varint(&d->in);
        uint64_t checksum = tag & HAS_CHECKSUM ? ph_get_varint(&d->in) : 0;
        ph_node *node = parent ? ph_inlinee_variant(profile, parent, inlinee, checksum)
                               : ph_record_variant(profile, context, checksum);
        if (!node)
            return PH_ENOMEM;
        ph_profile_accumulate(profile, &node->total, ph_get_varint(&d->in));
        if (tag & HAS_HEAD)
            ph_profile_accumulate(profile, &node->head, ph_get_varint(&d->in));
        if (tag & HAS_ATTRIBUTES)
            node->attributes |= (uint32_t)ph_get_varint(&d->in);
        ph_status status = merge_entries(d, node, tag >> NODE_FLAG_BITS);
        if (status != PH_OK)
            return status;
    }
    if (profile->has_variants)
        ph_variants_put_largest_first(parent ? &inlinee->inlinee
                                             : &profile->contexts.items[context].record);
    d->depth--;
    return PH_OK;
}

ph_status ph_merge_variants(ph_profile *profile, uint32_t context, const ph_id_list *names,
                            ph_cursor variants)
{
    decoder d = {profile, names, variants, 0};
    ph_status status = merge_variants(&d, NULL, NULL, context);
    return status == PH_OK && !is_used_up(&d.in) ? PH_EFORMAT : status;
}

static bool check_variants(ph_cursor *in, size_t names, size_t levels, uint64_t *total);

static bool check_entries(ph_cursor *in, uint64_t count, size_t names, size_t levels)
{
    bool at_line = false;
    for (uint64_t offset = 0, discriminator = 0; count > 0; count--) {
        uint64_t tag = ph_get_varint(in);
        uint64_t next = tag & HAS_DISCRIMINATOR ? ph_get_varint(in) : 0;
        uint64_t kind = tag & KIND_MASK;
        at_line =
            kind == PH_LINE || (at_line && !(tag >> ENTRY_FLAG_BITS) && next == discriminator);
        discriminator = next;
        offset += tag >> ENTRY_FLAG_BITS;
        if (in->fault || offset > (kind == PH_LINE ? PH_MAX_LINE_OFFSET : UINT32_MAX) ||
            (kind == PH_TARGET && !at_line) || (kind != PH_LINE && ph_get_varint(in) >= names))
            return false;
        if (kind != PH_INLINEE)
            ph_get_varint(in);
        else if (!levels || !check_variants(in, names, levels - 1, &(uint64_t){0}))
            return false;
    }
    return true;
}

static bool check_variants(ph_cursor *in, size_t names, size_t levels, uint64_t *total)
{
    /* Merging finds a variant by walking them all. */
    enum { MAX_VARIANTS = 4096 };
    uint64_t tag = HAS_NEXT_VARIANT;
    for (size_t variants = 0; tag & HAS_NEXT_VARIANT; variants++) {
        tag = ph_get_varint(in);
        if (tag & HAS_CHECKSUM)
            ph_get_varint(in);
        *total = ph_count_add(*total, ph_get_varint(in));
        if (tag & HAS_HEAD)
            ph_get_varint(in);
        if (tag & HAS_ATTRIBUTES)
            ph_get_varint(in);
        if (variants == MAX_VARIANTS || !check_entries(in, tag >> NODE_FLAG_BITS, names, levels))
            return false;
    }
    return true;
}

bool ph_check_variants(ph_cursor variants, size_t names, size_t levels, uint64_t *total)
{
    return check_variants(&variants, names, levels, total) && is_used_up(&variants);
}

static bool scan_variants(ph_cursor *in, size_t depth, uint32_t function, ph_record_scan *scan)
{
    uint64_t bits = 0;
    for (uint64_t tag = HAS_NEXT_VARIANT; tag & HAS_NEXT_VARIANT && !in->fault;) {
        tag = ph_get_varint(in);
        uint64_t checksum = tag & HAS_CHECKSUM ? ph_get_varint(in) : 0;
        if (scan->checksum)
            scan->checksum(scan->closure, function, checksum);
        bits |= ph_get_varint(in);
        if (tag & HAS_HEAD)
            bits |= ph_get_varint(in);
        if (tag & HAS_ATTRIBUTES)
            ph_get_varint(in);
        for (uint64_t left = tag >> NODE_FLAG_BITS; left > 0 && !in->fault; left--) {
            uint64_t entry = ph_get_varint(in);
            ph_entry_kind kind = (ph_entry_kind)(entry & KIND_MASK);
            if (entry & HAS_DISCRIMINATOR)
                ph_get_varint(in);
            uint32_t name = kind == PH_LINE ? PH_NONE : get_id(in);
            if (kind != PH_LINE)
                scan->name(scan->closure, name, kind);
            if (kind != PH_INLINEE)
                bits |= ph_get_varint(in);
            else if (depth == PH_DEPTH_CEILING || !scan_variants(in, depth + 1, name, scan))
                return false;
        }
    }
    scan->count_bits |= bits;
    return !in->fault;
}

bool ph_variants_scan(ph_cursor variants, ph_record_scan *scan)
{
    return scan_variants(&variants, 1, PH_NONE, scan) && is_used_up(&variants);
}
