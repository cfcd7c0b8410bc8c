#include "formats/delta/delta.h"

#include "formats/delta/tags.h"

#include <endian.h>

/* The helpers for fields have no branch for whether a field is there, or for a length of up to four
 * bytes, as nothing predicts either. */

enum { SHORT_NUMBER_BITS = 28 };

PH_INLINE uint8_t *store_count(uint8_t *at, uint64_t value)
{
    if (value >> SHORT_NUMBER_BITS)
        return ph_varint_store(at, value);
    uint32_t bytes = (uint32_t)(value + 3 * (value & 0xfffc000));
    bytes += bytes & 0x3f803f80;
    unsigned last = (31 - (unsigned)__builtin_clz(bytes | 1)) & 24;
    bytes = htole32(bytes | 0x808080U >> (24 - last));
    memcpy(at, &bytes, sizeof bytes);
    return at + last / 8 + 1;
}

PH_INLINE uint8_t *store_if(uint8_t *at, bool present, uint64_t value)
{
    return at + ((ph_varint_store(at, value) - at) & -(ptrdiff_t)present);
}

PH_INLINE uint8_t *store_node_header(uint8_t *at, const ph_node *node)
{
    at = ph_varint_store(
        at, (uint64_t)node->count << NODE_FLAG_BITS | (node->checksum ? HAS_CHECKSUM : 0U) |
                (node->head ? HAS_HEAD : 0U) | (node->attributes ? HAS_ATTRIBUTES : 0U) |
                (node->next_variant ? HAS_NEXT_VARIANT : 0U));
    if (node->checksum)
        at = ph_varint_store(at, node->checksum);
    at = store_count(at, node->total);
    if (node->head)
        at = store_count(at, node->head);
    return node->attributes ? ph_varint_store(at, node->attributes) : at;
}

static uint64_t put_node(ph_buffer *out, const ph_node *node)
{
    enum { MOST_BYTES = 5 * PH_VARINT_MAX }; /* of a header or an entry */
    if (!ph_buffer_reserve(out, MOST_BYTES))
        return 0;
    ph_node_prefetch_later_nodes(node);
    uint8_t *at = store_node_header(out->data + out->size, node);
    const uint8_t *end = out->data + out->capacity;
    uint64_t lines = 0;
    uint32_t offset = 0;
    PH_EACH_ENTRY (each, node) {
        if (end - at < MOST_BYTES) {
            out->size = (size_t)(at - out->data);
            if (!ph_buffer_reserve(out, MOST_BYTES))
                return 0;
            at = out->data + out->size;
            end = out->data + out->capacity;
        }
        const ph_entry entry = *each;
        uint64_t step = ph_location_offset(entry.location) - offset;
        uint32_t discriminator = ph_location_discriminator(entry.location);
        offset = ph_location_offset(entry.location);
        at = ph_varint_store(at, step << ENTRY_FLAG_BITS |
                                     (discriminator ? HAS_DISCRIMINATOR : 0U) | entry.kind);
        at = store_if(at, discriminator != 0, discriminator);
        if (entry.kind == PH_LINE) {
            at = store_count(at, entry.count);
            lines = ph_count_add(lines, entry.count);
        } else if (entry.kind != PH_INLINEE) {
            at = store_count(store_count(at, entry.name), entry.count);
        } else {
            out->size = (size_t)(store_count(at, entry.name) - out->data);
            lines = ph_count_add(lines, ph_put_variants(out, entry.inlinee));
            if (out->failed)
                return 0;
            at = out->data + out->size;
            end = out->data + out->capacity;
        }
    }
    out->size = (size_t)(at - out->data);
    return lines;
}

uint64_t ph_put_variants(ph_buffer *out, const ph_node *first)
{
    uint64_t lines = 0;
    for (const ph_node *node = first; node; node = node->next_variant)
        lines = ph_count_add(lines, put_node(out, node));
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

PH_INLINE uint32_t get_id(ph_cursor *in)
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

/* The position is passed around by value, so that it stays in a register. After a failure it is at
 * the end, where every number is 0. */
typedef struct {
    ph_profile *profile;
    const ph_id_list *names;
    const uint8_t *end;
    size_t depth;
    ph_status status;
} decoder;

typedef struct {
    uint64_t value;
    const uint8_t *after;
} number;

static const uint8_t *give_up(decoder *d, ph_status status)
{
    d->status = d->status == PH_OK ? status : d->status;
    return d->end;
}

static number read_any_number(decoder *d, const uint8_t *at)
{
    ph_cursor in = ph_cursor_over(at, (size_t)(d->end - at));
    uint64_t value = ph_get_varint(&in);
    return (number){value, in.fault ? give_up(d, PH_EFORMAT) : in.at};
}

PH_INLINE uint64_t take_any_number(decoder *d, const uint8_t **at)
{
    number read = read_any_number(d, *at);
    *at = read.after;
    return read.value;
}

PH_INLINE uint64_t take_count(decoder *d, const uint8_t **at)
{
    uint32_t bytes = UINT32_MAX;
    if (d->end - *at >= (ptrdiff_t)sizeof bytes)
        memcpy(&bytes, *at, sizeof bytes);
    bytes = le32toh(bytes);
    uint32_t last = ~bytes & 0x80808080;
    if (!last)
        return take_any_number(d, at);
    *at += __builtin_ctz(last) / 8 + 1;
    bytes &= (last - 1) ^ last;
    bytes = (bytes & 0x007f007f) | (bytes & 0x7f007f00) >> 1;
    return (bytes & 0x3fff) | bytes >> 16 << 14;
}

/* Reads an entry's tag, and its discriminator or 0. */
PH_INLINE uint64_t take_tag(decoder *d, const uint8_t **at, uint64_t *discriminator)
{
    const uint8_t *bytes = *at;
    if (d->end - bytes >= 2) {
        uint64_t present = (bytes[0] & HAS_DISCRIMINATOR) / HAS_DISCRIMINATOR;
        *discriminator = bytes[1] & -present;
        if ((bytes[0] | *discriminator) < 0x80) {
            *at += 1 + present;
            return bytes[0];
        }
    }
    uint64_t tag = take_count(d, at);
    *discriminator = tag & HAS_DISCRIMINATOR ? take_count(d, at) : 0;
    return tag;
}

static const uint8_t *merge_variants(decoder *d, const uint8_t *at, ph_node *parent,
                                     ph_entry *inlinee, uint32_t context);

PH_INLINE const uint8_t *merge_entries(decoder *d, const uint8_t *at, ph_node *node, uint64_t count)
{
    if (count > (size_t)(d->end - at))
        return give_up(d, PH_EFORMAT);
    if (count > node->capacity && !ph_node_reserve(d->profile, node, count))
        return give_up(d, PH_ENOMEM);
    uint32_t hint = 0;
    for (uint32_t offset = 0; count > 0; count--) {
        uint64_t discriminator;
        uint64_t tag = take_tag(d, &at, &discriminator);
        offset += (uint32_t)(tag >> ENTRY_FLAG_BITS);
        ph_entry key = {.location = ph_location_at(offset, (uint32_t)discriminator),
                        .kind = (ph_entry_kind)(tag & KIND_MASK)};
        if (key.kind != PH_LINE) {
            uint64_t name = take_count(d, &at);
            name = d->names ? ph_id_in(d->names, name) : name;
            if (name >= PH_NONE || name == PH_SKIPPED)
                return give_up(d, PH_EFORMAT);
            key.name = (uint32_t)name;
        }
        ph_entry *entry = node->entries + hint;
        if (hint < node->sorted && ph_entry_key(entry) == ph_entry_key(&key))
            hint++;
        else if (!(entry = ph_node_upsert(d->profile, node, key, &hint)))
            return give_up(d, PH_ENOMEM);
        if (key.kind != PH_INLINEE) {
            ph_profile_accumulate(d->profile, &entry->count, take_count(d, &at));
            continue;
        }
        at = merge_variants(d, at, node, entry, PH_NONE);
        if (d->status != PH_OK)
            return at;
    }
    ph_status status = node->sorted == node->count ? PH_OK : ph_node_settle(d->profile, node);
    return status == PH_OK ? at : give_up(d, status);
}

/* Merges into an inlinee of `parent` or, without a parent, into the context's record. */
static const uint8_t *merge_variants(decoder *d, const uint8_t *at, ph_node *parent,
                                     ph_entry *inlinee, uint32_t context)
{
    ph_profile *profile = d->profile;
    ph_node **slot = parent ? &inlinee->inlinee : &profile->contexts.items[context].record;
    if (++d->depth > PH_DEPTH_CEILING)
        return give_up(d, PH_EFORMAT);
    for (uint64_t tag = HAS_NEXT_VARIANT; tag & HAS_NEXT_VARIANT;) {
        tag = take_count(d, &at);
        uint64_t checksum = tag & HAS_CHECKSUM ? take_any_number(d, &at) : 0;
        ph_node *node = *slot;
        if (!node || node->checksum != checksum)
            node = parent ? ph_inlinee_variant(profile, parent, inlinee, checksum)
                          : ph_record_variant(profile, context, checksum);
        if (!node)
            return give_up(d, PH_ENOMEM);
        ph_node_prefetch_later_nodes(node);
        ph_profile_accumulate(profile, &node->total, take_count(d, &at));
        if (tag & HAS_HEAD)
            ph_profile_accumulate(profile, &node->head, take_count(d, &at));
        if (tag & HAS_ATTRIBUTES)
            node->attributes |= (uint32_t)take_count(d, &at);
        at = merge_entries(d, at, node, tag >> NODE_FLAG_BITS);
    }
    if (profile->has_variants)
        ph_variants_put_largest_first(slot);
    d->depth--;
    return at;
}

ph_status ph_merge_variants(ph_profile *profile, uint32_t context, const ph_id_list *names,
                            ph_cursor variants)
{
    decoder d = {profile, names, variants.end, 0, PH_OK};
    return merge_variants(&d, variants.at, NULL, NULL, context) == d.end ? d.status : PH_EFORMAT;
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
