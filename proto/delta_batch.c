#include "proto/delta_batch.h"

#include "formats/shared/reader.h"

#include <assert.h>
#include <stdlib.h>

static const char magic[2] = {0, 'B'};

static void put_part(ph_buffer *out, ph_buffer *part)
{
    ph_put_varint(out, part->size);
    ph_put_bytes(out, part->data, part->size);
    out->failed |= part->failed;
    part->size = 0;
}

static void put_steps(ph_buffer *out, const ph_id_list *ids)
{
    ph_put_varint(out, ids->count);
    uint64_t next = 0;
    for (size_t i = 0; i < ids->count; i++) {
        uint64_t id = ids->items[i];
        ph_put_varint(out, id >= next ? 2 * (id - next) : 2 * (next - id) - 1);
        next = id + 1;
    }
}

static uint32_t intern_bytes(ph_names *table, const ph_buffer *bytes)
{
    table->skip_guids = true;
    return bytes->failed ? PH_NONE : ph_names_intern(table, (const char *)bytes->data, bytes->size);
}

static uint32_t share_name(ph_batch_writer *self, const ph_names *own, size_t index, ph_buffer *key)
{
    key->size = 0;
    ph_put_delta_name(key, &own->items[index]);
    size_t size = key->size;
    uint32_t id = intern_bytes(&self->names, key);
    /* A file may list a name twice, and its samples may use both numbers. */
    if (id < self->last_use.count && self->last_use.items[id] == self->count) {
        ph_put_varint(key, index);
        id = intern_bytes(&self->names, key);
    }
    if (id == self->last_use.count && PH_PUSH(&self->last_use, self->count))
        ph_put_bytes(&self->name_table, key->data, size);
    if (id >= self->last_use.count)
        return PH_NONE;
    self->last_use.items[id] = self->count;
    return id;
}

static bool share_tables(ph_batch_writer *self, const ph_profile *own, ph_id_map *shared)
{
    ph_buffer key = {0};
    bool done = true;
    for (size_t i = 0; done && i < own->names.count; i++) {
        uint32_t id = share_name(self, &own->names, i, &key);
        done = id != PH_NONE && PH_PUSH(&shared->names, id);
    }
    ph_buffer_clear(&key);
    for (size_t i = 0; done && i < own->contexts.count; i++) {
        const ph_context *context = &own->contexts.items[i];
        uint32_t id =
            ph_contexts_intern(&self->contexts, ph_id_in(&shared->contexts, context->parent),
                               context->site, ph_id_in(&shared->names, context->name));
        done = id != PH_NONE && PH_PUSH(&shared->contexts, id);
    }
    return done;
}

void ph_batch_add(ph_batch_writer *self, const ph_whole_delta *delta)
{
    assert(delta->origin.id && self->count < PH_MOST_BATCHED);
    self->count++;
    ph_buffer *out = &self->fragments;
    ph_buffer part = {0};
    ph_id_map shared = {0};
    ph_put_delta_header(&part, delta);
    put_part(out, &part);
    out->failed |= !share_tables(self, delta->tables, &shared);
    put_steps(out, &shared.names);
    put_steps(out, &shared.contexts);
    ph_put_delta_names(&part, &delta->tables->symbols);
    uint32_t symbols = intern_bytes(&self->symbol_lists, &part);
    out->failed |= symbols == PH_NONE;
    ph_put_varint(out, symbols);
    part.size = 0;
    ph_put_delta_records(&part, delta);
    put_part(out, &part);
    ph_id_map_clear(&shared);
    ph_buffer_clear(&part);
}

void ph_put_batch(ph_buffer *out, const ph_batch_writer *self)
{
    ph_put_bytes(out, magic, sizeof magic);
    ph_put_varint(out, self->last_use.count);
    ph_put_bytes(out, self->name_table.data, self->name_table.size);
    ph_put_delta_contexts(out, &self->contexts);
    ph_put_varint(out, self->symbol_lists.count);
    for (size_t i = 0; i < self->symbol_lists.count; i++) {
        ph_put_varint(out, self->symbol_lists.items[i].length);
        ph_put_bytes(out, self->symbol_lists.items[i].text, self->symbol_lists.items[i].length);
    }
    ph_put_varint(out, self->count);
    ph_put_bytes(out, self->fragments.data, self->fragments.size);
    out->failed |= self->name_table.failed || self->fragments.failed;
}

void ph_batch_writer_clear(ph_batch_writer *self)
{
    ph_names_clear(&self->names);
    ph_buffer_clear(&self->name_table);
    free(self->last_use.items);
    ph_contexts_clear(&self->contexts);
    ph_names_clear(&self->symbol_lists);
    ph_buffer_clear(&self->fragments);
    *self = (ph_batch_writer){0};
}

/* A shared entry's number in the last fragment that listed it. */
typedef struct {
    uint32_t fragment; /* from 1 */
    uint32_t index;
} own_number;

typedef struct {
    ph_cursor bytes;
    own_number own;
} shared_bytes;

typedef struct {
    uint64_t parent; /* plus 1 */
    uint64_t site;
    uint64_t name;
    own_number own;
} shared_context;

/* Turns a batch back into whole deltas, whose own reader then checks them. */
typedef struct {
    ph_cursor in;
    PH_ARRAY(shared_bytes) names;
    PH_ARRAY(shared_context) contexts;
    PH_ARRAY(shared_bytes) symbol_lists;
    uint32_t fragment;
    ph_buffer *out;
    size_t limit;
    size_t entries_left; /* of all tables together, as each entry takes dozens of bytes in memory */
    ph_status status;
} expander;

static bool require(expander *self, bool condition, ph_status otherwise)
{
    if (self->status == PH_OK)
        self->status = self->in.fault ? PH_EFORMAT : condition ? PH_OK : otherwise;
    return self->status == PH_OK;
}

static bool spend_entries(expander *self, uint64_t count)
{
    if (!require(self, count <= self->entries_left, PH_ELIMIT))
        return false;
    self->entries_left -= count;
    return true;
}

static uint64_t get_count(expander *self)
{
    uint64_t count = ph_get_varint(&self->in);
    return require(self, count <= ph_cursor_left(&self->in), PH_EFORMAT) &&
                   spend_entries(self, count)
               ? count
               : 0;
}

static ph_cursor get_part(expander *self)
{
    uint64_t size = ph_get_varint(&self->in);
    size = require(self, size <= ph_cursor_left(&self->in), PH_EFORMAT) ? size : 0;
    self->in.at += size;
    return ph_cursor_over(self->in.at - size, size);
}

static void copy_out(expander *self, ph_cursor bytes)
{
    if (require(self, self->out->size + ph_cursor_left(&bytes) <= self->limit, PH_ELIMIT))
        ph_put_bytes(self->out, bytes.at, ph_cursor_left(&bytes));
}

static void read_tables(expander *self)
{
    ph_cursor *in = &self->in;
    for (uint64_t left = get_count(self); left && self->status == PH_OK; left--) {
        ph_cursor name = *in;
        size_t length = 0;
        if (require(self, ph_get_string(in, &length), PH_EFORMAT) && !length)
            ph_get_u64(in);
        name.end = in->at;
        require(self, PH_PUSH(&self->names, (shared_bytes){.bytes = name}), PH_ENOMEM);
    }
    for (uint64_t left = get_count(self); left && self->status == PH_OK; left--) {
        shared_context context = {.parent = ph_get_varint(in)};
        context.site = ph_get_varint(in);
        context.name = ph_get_varint(in);
        if (require(self,
                    context.parent <= self->contexts.count && context.name < self->names.count,
                    PH_EFORMAT))
            require(self, PH_PUSH(&self->contexts, context), PH_ENOMEM);
    }
    for (uint64_t left = get_count(self); left && self->status == PH_OK; left--) {
        const shared_bytes list = {.bytes = get_part(self)};
        require(self, PH_PUSH(&self->symbol_lists, list), PH_ENOMEM);
    }
}

/* Moves *index, which starts at -1, to the next entry of a table of that size. */
static bool take_step(expander *self, uint64_t *index, size_t count)
{
    uint64_t step = ph_get_varint(&self->in);
    *index += 1 + (step & 1 ? ~(step >> 1) : step >> 1);
    return require(self, *index < count, PH_EFORMAT);
}

static uint64_t own_index(expander *self, own_number number)
{
    require(self, number.fragment == self->fragment, PH_EFORMAT);
    return number.index;
}

static void expand_fragment(expander *self)
{
    copy_out(self, get_part(self));
    uint64_t count = get_count(self);
    ph_put_varint(self->out, count);
    for (uint64_t i = 0, at = UINT64_MAX; i < count && take_step(self, &at, self->names.count);
         i++) {
        self->names.items[at].own = (own_number){self->fragment, (uint32_t)i};
        copy_out(self, self->names.items[at].bytes);
    }
    count = get_count(self);
    ph_put_varint(self->out, count);
    for (uint64_t i = 0, at = UINT64_MAX; i < count && take_step(self, &at, self->contexts.count);
         i++) {
        shared_context *context = &self->contexts.items[at];
        ph_put_varint(self->out,
                      context->parent
                          ? own_index(self, self->contexts.items[context->parent - 1].own) + 1
                          : 0);
        ph_put_varint(self->out, context->site);
        ph_put_varint(self->out, own_index(self, self->names.items[context->name].own));
        context->own = (own_number){self->fragment, (uint32_t)i};
    }
    uint64_t list = ph_get_varint(&self->in);
    if (require(self, list < self->symbol_lists.count, PH_EFORMAT)) {
        ph_cursor symbols = self->symbol_lists.items[list].bytes;
        copy_out(self, symbols);
        spend_entries(self, ph_get_varint(&symbols));
    }
    copy_out(self, get_part(self));
}

typedef PH_ARRAY(size_t) offset_list;

static ph_status expand(ph_cursor in, size_t limit, ph_buffer *out, offset_list *ends,
                        ph_error *err)
{
    expander self = {in, .out = out, .limit = limit, .entries_left = limit / PH_TABLE_ENTRY_BYTES};
    read_tables(&self);
    uint64_t count = get_count(&self);
    require(&self, count && count <= PH_MOST_BATCHED, PH_EFORMAT);
    while (self.status == PH_OK && self.fragment++ < count) {
        expand_fragment(&self);
        require(&self, !out->failed && PH_PUSH(ends, out->size), PH_ENOMEM);
    }
    require(&self, !ph_cursor_left(&self.in), PH_EFORMAT);
    free(self.names.items);
    free(self.contexts.items);
    free(self.symbol_lists.items);
    if (self.status == PH_ELIMIT)
        return ph_fail(err, PH_ELIMIT, "the delta's fragments are over the limit of %zu bytes",
                       limit);
    if (self.status == PH_EFORMAT)
        return ph_fail(err, PH_EFORMAT, "the delta is damaged in its list of fragments");
    return self.status == PH_OK ? PH_OK : ph_fail_memory(err);
}

static ph_status read_next(ph_cursor in, const ph_limits *limits, ph_delta_batch *out,
                           ph_error *err)
{
    if (!PH_RESERVE(&out->deltas, out->deltas.count + 1))
        return ph_fail_memory(err);
    return ph_read_whole_delta(in, limits, &out->deltas.items[out->deltas.count++], err);
}

ph_status ph_read_delta_batch(ph_cursor in, const ph_limits *limits, ph_delta_batch *out,
                              ph_error *err)
{
    *out = (ph_delta_batch){0};
    if (ph_cursor_left(&in) < sizeof magic || memcmp(in.at, magic, sizeof magic) != 0)
        return read_next(in, limits, out, err);
    in.at += sizeof magic;
    offset_list ends = {0};
    ph_status status =
        expand(in, ph_limits_resolve(limits).max_decompressed, &out->expanded, &ends, err);
    for (size_t i = 0, start = 0; status == PH_OK && i < ends.count; start = ends.items[i++]) {
        size_t size = ends.items[i] - start;
        status = read_next(ph_cursor_over(out->expanded.data + start, size), limits, out, err);
        if (status == PH_OK && !out->deltas.items[i].origin.id)
            status = ph_fail(err, PH_EFORMAT, "fragment %zu of the delta has no id", i + 1);
    }
    free(ends.items);
    return status;
}

void ph_delta_batch_clear(ph_delta_batch *batch)
{
    for (size_t i = 0; i < batch->deltas.count; i++)
        ph_whole_delta_clear(&batch->deltas.items[i]);
    free(batch->deltas.items);
    ph_buffer_clear(&batch->expanded);
    *batch = (ph_delta_batch){0};
}
