/* The bits, in the order of the shape:
 *
 *   record   = 0 | 1 0 variants | 1 1               the last has its size and bytes in the numbers
 *   variants = {0 | 1 has-next node}* [node]        the shape's last variant needs no bits
 *   node     = a bit for each entry, then the variants of the inlinees that it has */
#include "formats/delta/shape.h"

#include "formats/delta/tags.h"
#include "model/profile.h"

typedef struct {
    uint64_t flags;
    uint64_t entries;
    uint64_t checksum;
    uint64_t total;
    uint64_t head;
    uint64_t attributes;
} node_header;

/* Start it zeroed for each node, as offsets are steps. */
typedef struct {
    uint64_t offset;
    uint64_t flags;
    uint64_t discriminator;
    uint64_t name;
} entry_key;

PH_INLINE node_header get_shape_header(ph_cursor *in)
{
    uint64_t tag = ph_get_varint(in);
    return (node_header){tag % (1 << NODE_FLAG_BITS), tag >> NODE_FLAG_BITS,
                         .checksum = tag & HAS_CHECKSUM ? ph_get_varint(in) : 0};
}

PH_INLINE void get_numbers(ph_cursor *in, node_header *node)
{
    node->total = ph_get_varint(in);
    node->head = node->flags & HAS_HEAD ? ph_get_varint(in) : 0;
    node->attributes = node->flags & HAS_ATTRIBUTES ? ph_get_varint(in) : 0;
}

PH_INLINE void put_shape_header(ph_buffer *out, const node_header *node)
{
    ph_put_varint(out, node->entries << NODE_FLAG_BITS | node->flags);
    if (node->flags & HAS_CHECKSUM)
        ph_put_varint(out, node->checksum);
}

PH_INLINE void put_numbers(ph_buffer *out, const node_header *node, uint64_t flags)
{
    ph_put_varint(out, node->total);
    if (flags & HAS_HEAD)
        ph_put_varint(out, node->head);
    if (flags & HAS_ATTRIBUTES)
        ph_put_varint(out, node->attributes);
}

/* Returns whether it is an inlinee. */
PH_INLINE bool get_key(ph_cursor *in, entry_key *key)
{
    uint64_t tag = ph_get_varint(in);
    key->offset += tag >> ENTRY_FLAG_BITS;
    key->flags = tag % (1 << ENTRY_FLAG_BITS);
    key->discriminator = tag & HAS_DISCRIMINATOR ? ph_get_varint(in) : 0;
    key->name = (tag & KIND_MASK) != PH_LINE ? ph_get_varint(in) : 0;
    return (tag & KIND_MASK) == PH_INLINEE;
}

PH_INLINE void put_key(ph_buffer *out, const entry_key *key, uint64_t last_offset)
{
    ph_put_varint(out, (key->offset - last_offset) << ENTRY_FLAG_BITS | key->flags);
    if (key->flags & HAS_DISCRIMINATOR)
        ph_put_varint(out, key->discriminator);
    if ((key->flags & KIND_MASK) != PH_LINE)
        ph_put_varint(out, key->name);
}

static bool is_used_up(const ph_cursor *in)
{
    return !in->fault && !ph_cursor_left(in);
}

/* Takes a size and so many bytes. */
static bool get_sized(ph_cursor *in, ph_cursor *bytes)
{
    uint64_t size = ph_get_varint(in);
    if (in->fault || size > ph_cursor_left(in))
        return false;
    *bytes = ph_cursor_over(in->at, size);
    in->at += size;
    return true;
}

static void put_sized(ph_buffer *out, ph_cursor bytes)
{
    ph_put_varint(out, ph_cursor_left(&bytes));
    ph_put_bytes(out, bytes.at, ph_cursor_left(&bytes));
}

/* Moves the variants to the end of the list. */
static void put_record(ph_buffer *out, uint64_t slot, ph_buffer *variants)
{
    ph_put_varint(out, slot);
    put_sized(out, ph_cursor_over(variants->data, variants->size));
    out->failed |= variants->failed;
    variants->size = 0;
}

static bool strip_variants(ph_buffer *out, ph_cursor *in, size_t depth)
{
    node_header node = {.flags = HAS_NEXT_VARIANT};
    while (node.flags & HAS_NEXT_VARIANT && depth <= PH_DEPTH_CEILING) {
        node = get_shape_header(in);
        get_numbers(in, &node);
        put_shape_header(out, &node);
        for (uint64_t left = node.entries; left > 0 && !in->fault; left--) {
            entry_key key = {0};
            bool is_inlinee = get_key(in, &key);
            put_key(out, &key, 0);
            if (!is_inlinee)
                ph_get_varint(in);
            else if (!strip_variants(out, in, depth + 1))
                return false;
        }
    }
    return !in->fault && depth <= PH_DEPTH_CEILING;
}

bool ph_put_shape(ph_buffer *shape, ph_cursor records)
{
    ph_buffer stripped = {0};
    bool good = true;
    while (good && ph_cursor_left(&records)) {
        uint64_t slot = ph_get_varint(&records);
        ph_cursor variants;
        good = get_sized(&records, &variants) && strip_variants(&stripped, &variants, 1) &&
               is_used_up(&variants);
        put_record(shape, slot, &stripped);
    }
    ph_buffer_clear(&stripped);
    return good;
}

/* These two pass over a part of a shape. */
static bool skip_variants(ph_cursor *shape, size_t depth);

static bool skip_entries(ph_cursor *shape, uint64_t count, size_t depth)
{
    for (entry_key key = {0}; count > 0 && !shape->fault; count--) {
        if (get_key(shape, &key) && !skip_variants(shape, depth + 1))
            return false;
    }
    return !shape->fault;
}

static bool skip_variants(ph_cursor *shape, size_t depth)
{
    for (node_header node = {.flags = HAS_NEXT_VARIANT}; node.flags & HAS_NEXT_VARIANT;) {
        node = get_shape_header(shape);
        if (depth > PH_DEPTH_CEILING || !skip_entries(shape, node.entries, depth))
            return false;
    }
    return true;
}

typedef struct {
    ph_cursor shape;
    ph_cursor in;
    ph_buffer flags; /* a byte for each bit, so that a record is easily taken back */
    ph_buffer *numbers;
} splitter;

static void put_flag(splitter *self, bool is_set)
{
    ph_put_varint(&self->flags, is_set);
}

static bool split_variants(splitter *self, size_t depth);

static bool split_entries(splitter *self, uint64_t in_shape, uint64_t left, size_t depth)
{
    size_t first = self->flags.size;
    if (in_shape > ph_cursor_left(&self->shape) || !ph_buffer_reserve(&self->flags, in_shape + 1))
        return false;
    self->flags.size += in_shape;
    entry_key known = {0};
    entry_key key = {0};
    if (left)
        get_key(&self->in, &key);
    for (size_t i = 0; i < in_shape; i++) {
        bool is_inlinee = get_key(&self->shape, &known);
        bool has = left && memcmp(&key, &known, sizeof key) == 0;
        self->flags.data[first + i] = has;
        if (is_inlinee &&
            !(has ? split_variants(self, depth + 1) : skip_variants(&self->shape, depth + 1)))
            return false;
        if (has && !is_inlinee)
            ph_put_varint(self->numbers, ph_get_varint(&self->in));
        if (has && --left)
            get_key(&self->in, &key);
    }
    return !left;
}

static bool split_variants(splitter *self, size_t depth)
{
    node_header node = get_shape_header(&self->in);
    while (depth <= PH_DEPTH_CEILING) {
        node_header known = get_shape_header(&self->shape);
        bool is_last = !(known.flags & HAS_NEXT_VARIANT);
        bool has = known.checksum == node.checksum && !(node.flags & ~known.flags);
        if (!is_last)
            put_flag(self, has);
        if (!has && (is_last || !skip_entries(&self->shape, known.entries, depth)))
            return false;
        if (!has)
            continue;
        if (!is_last)
            put_flag(self, node.flags & HAS_NEXT_VARIANT);
        get_numbers(&self->in, &node);
        put_numbers(self->numbers, &node, known.flags);
        if (!split_entries(self, known.entries, node.entries, depth))
            return false;
        if (!(node.flags & HAS_NEXT_VARIANT))
            return is_last || skip_variants(&self->shape, depth);
        node = get_shape_header(&self->in);
    }
    return false;
}

static void split_record(splitter *self, ph_cursor shape, ph_cursor variants)
{
    size_t flags = self->flags.size;
    size_t numbers = self->numbers->size;
    self->shape = shape;
    self->in = variants;
    put_flag(self, false);
    if (split_variants(self, 1) && is_used_up(&self->in) && is_used_up(&self->shape))
        return;
    self->flags.size = flags;
    self->numbers->size = numbers;
    put_flag(self, true);
    put_sized(self->numbers, variants);
}

static void pack_bits(ph_buffer *bits, const ph_buffer *flags)
{
    for (size_t first = 0; first < flags->size; first += 8) {
        uint8_t byte = 0;
        for (size_t i = 0; i < 8 && first + i < flags->size; i++)
            byte |= (uint8_t)(flags->data[first + i] << i);
        ph_put_bytes(bits, &byte, 1);
    }
    bits->failed |= flags->failed;
}

bool ph_split_records(ph_buffer *bits, ph_buffer *numbers, ph_cursor shape, ph_cursor records)
{
    splitter self = {.numbers = numbers};
    bool good = true;
    while (good && ph_cursor_left(&shape)) {
        uint64_t slot = ph_get_varint(&shape);
        ph_cursor known;
        ph_cursor variants;
        ph_cursor rest = records;
        bool has =
            ph_cursor_left(&rest) && ph_get_varint(&rest) == slot && get_sized(&rest, &variants);
        good = get_sized(&shape, &known);
        put_flag(&self, has);
        if (good && has) {
            split_record(&self, known, variants);
            records = rest;
        }
    }
    pack_bits(bits, &self.flags);
    ph_buffer_clear(&self.flags);
    return good && is_used_up(&records);
}

typedef struct {
    ph_cursor shape;
    ph_cursor numbers;
    const uint8_t *bits;
    size_t bit_count;
    size_t next_bit; /* past the end after a read that failed */
    ph_buffer out;
} joiner;

PH_INLINE bool bit_at(const joiner *self, size_t index)
{
    return self->bits[index / 8] >> index % 8 & 1;
}

static bool get_flag(joiner *self)
{
    size_t index = self->next_bit++;
    return index < self->bit_count && bit_at(self, index);
}

static bool join_variants(joiner *self, size_t depth);

static bool join_node(joiner *self, node_header known, bool has_next, size_t depth)
{
    size_t first = self->next_bit;
    if (known.entries > ph_count_less(self->bit_count, first))
        return false;
    self->next_bit += known.entries;
    node_header node = known;
    get_numbers(&self->numbers, &node);
    node.flags = (known.flags & HAS_CHECKSUM) | (node.head ? HAS_HEAD : 0U) |
                 (node.attributes ? HAS_ATTRIBUTES : 0U) | (has_next ? HAS_NEXT_VARIANT : 0U);
    node.entries = 0;
    for (size_t i = 0; i < known.entries; i++)
        node.entries += bit_at(self, first + i);
    put_shape_header(&self->out, &node);
    put_numbers(&self->out, &node, node.flags);

    entry_key key = {0};
    for (uint64_t i = 0, last_offset = 0; i < known.entries; i++) {
        bool is_inlinee = get_key(&self->shape, &key);
        if (!bit_at(self, first + i)) {
            if (is_inlinee && !skip_variants(&self->shape, depth + 1))
                return false;
            continue;
        }
        put_key(&self->out, &key, last_offset);
        last_offset = key.offset;
        if (!is_inlinee)
            ph_put_varint(&self->out, ph_get_varint(&self->numbers));
        else if (!join_variants(self, depth + 1))
            return false;
    }
    return true;
}

static bool join_variants(joiner *self, size_t depth)
{
    while (depth <= PH_DEPTH_CEILING) {
        node_header known = get_shape_header(&self->shape);
        if (!(known.flags & HAS_NEXT_VARIANT))
            return join_node(self, known, false, depth);
        bool has = get_flag(self);
        bool has_next = !has || get_flag(self);
        if (!(has ? join_node(self, known, has_next, depth)
                  : skip_entries(&self->shape, known.entries, depth)))
            return false;
        if (!has_next)
            return skip_variants(&self->shape, depth);
    }
    return false;
}

static bool join_record(joiner *self)
{
    if (!get_flag(self))
        return join_variants(self, 1) && is_used_up(&self->shape);
    ph_cursor variants;
    if (!get_sized(&self->numbers, &variants))
        return false;
    ph_put_bytes(&self->out, variants.at, ph_cursor_left(&variants));
    return true;
}

bool ph_join_records(ph_buffer *records, ph_cursor shape, ph_cursor bits, ph_cursor numbers)
{
    joiner self = {.numbers = numbers, .bits = bits.at, .bit_count = ph_cursor_left(&bits) * 8};
    bool good = true;
    while (good && ph_cursor_left(&shape)) {
        uint64_t slot = ph_get_varint(&shape);
        good = get_sized(&shape, &self.shape);
        if (good && get_flag(&self)) {
            good = join_record(&self);
            put_record(records, slot, &self.out);
        }
    }
    ph_buffer_clear(&self.out);
    return good && is_used_up(&self.numbers) && (self.next_bit + 7) / 8 == ph_cursor_left(&bits);
}
