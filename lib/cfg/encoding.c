#include "cfg/encoding.h"

#include "model/profile.h"

static void put_text(ph_buffer *out, const char *text)
{
    ph_put_bytes(out, text, strlen(text) + 1);
}

#define PUT_NUMBERS(out, ...)                                                                      \
    put_numbers(out, (const uint64_t[]){__VA_ARGS__}, PH_LENGTH(((const uint64_t[]){__VA_ARGS__})))

static void put_numbers(ph_buffer *out, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ph_put_varint(out, numbers[i]);
}

#define PLACE(place) (place).scope, (place).offset, (place).discriminator

static void put_block(ph_buffer *out, const ph_cfg *cfg, const ph_block *block)
{
    put_text(out, block->name);
    PUT_NUMBERS(out, block->terminator, block->facts, block->test, block->constant,
                block->header_weight, block->edges.count);
    for (uint32_t i = 0; i < block->edges.count; i++) {
        const ph_cfg_edge *edge = &cfg->edges.items[block->edges.first + i];
        PUT_NUMBERS(out, edge->target, edge->weight, edge->use_rank, edge->unlikely);
    }
    ph_put_varint(out, block->sample_points.count);
    for (uint32_t i = 0; i < block->sample_points.count; i++) {
        const ph_sample_point *point = &cfg->sample_points.items[block->sample_points.first + i];
        PUT_NUMBERS(out, PLACE(point->place), point->line, point->probe);
    }
    ph_put_varint(out, block->calls.count);
    for (uint32_t i = 0; i < block->calls.count; i++) {
        const ph_cfg_call *call = &cfg->calls.items[block->calls.first + i];
        put_text(out, call->callee);
        PUT_NUMBERS(out, call->has_place, PLACE(call->place), call->is_indirect, call->count);
    }
}

void ph_put_cfg(ph_buffer *file, const ph_cfg *cfg)
{
    ph_buffer out = {0};
    put_text(&out, cfg->name);
    PUT_NUMBERS(&out, cfg->has_entry_count, cfg->entry_count, cfg->scopes.count);
    for (size_t i = 0; i < cfg->scopes.count; i++) {
        put_text(&out, cfg->scopes.items[i].function);
        PUT_NUMBERS(&out, PLACE(cfg->scopes.items[i].site));
    }
    ph_put_varint(&out, cfg->blocks.count);
    for (size_t i = 0; i < cfg->blocks.count; i++)
        put_block(&out, cfg, &cfg->blocks.items[i]);
    ph_put_varint(file, out.size);
    ph_put_bytes(file, out.data, out.size);
    file->failed |= out.failed;
    ph_buffer_clear(&out);
}

/* After the first problem it reads zeros. */
typedef struct {
    ph_cursor in;
    ph_cfg *cfg;
    const char *problem;
    const uint8_t *problem_at;
    bool out_of_memory;
} decoder;

static bool require(decoder *d, bool condition, const char *problem)
{
    if (!condition && !d->problem) {
        d->problem = problem;
        d->problem_at = d->in.at;
        d->in.at = d->in.end;
    }
    return !d->problem;
}

static void require_memory(decoder *d, bool allocated)
{
    d->out_of_memory |= !allocated;
    require(d, allocated, "out of memory");
}

static uint64_t get_count(decoder *d)
{
    uint64_t number = ph_get_varint(&d->in);
    require(d, !d->in.fault, "it is cut short");
    return number;
}

static uint32_t get_below(decoder *d, uint64_t bound, const char *problem)
{
    uint64_t number = get_count(d);
    return require(d, number < bound, problem) ? (uint32_t)number : 0;
}

static uint32_t get_number(decoder *d)
{
    return get_below(d, (uint64_t)UINT32_MAX + 1, "a number has over 32 bits");
}

static bool get_flag(decoder *d)
{
    return get_below(d, 2, "a flag is neither 0 nor 1");
}

/* Each item takes a byte at least. */
static uint32_t get_length(decoder *d)
{
    size_t left = ph_cursor_left(&d->in);
    return get_below(d, left < INT32_MAX ? left : INT32_MAX, "a list is longer than the rest");
}

static const char *get_text(decoder *d, bool may_be_empty)
{
    enum { MAX_NAME = 64 * 1024 };
    size_t length = 0;
    const char *text = ph_get_string(&d->in, &length);
    if (!require(d, text, "it is cut short") ||
        !require(
            d, (length || may_be_empty) && length <= MAX_NAME && ph_text_is_printable(text, length),
            "a name is not 1 to 65,536 bytes of UTF-8 without control characters"))
        return "";
    const char *kept = ph_cfg_keep(d->cfg, text, length);
    require_memory(d, kept);
    return kept ? kept : "";
}

static ph_place get_place(decoder *d, size_t scopes)
{
    ph_place place = {.scope = get_below(d, scopes, "a place is in a scope that does not exist")};
    place.offset = get_below(d, PH_MAX_LINE_OFFSET + 1, "a line offset is over 65535");
    place.discriminator = get_number(d);
    return place;
}

static void get_edges(decoder *d, ph_block *block, uint32_t blocks)
{
    ph_cfg *cfg = d->cfg;
    block->edges = (ph_run){(uint32_t)cfg->edges.count, get_length(d)};
    uint32_t count = block->edges.count;
    const bool fits[] = {[PH_ENDS_OTHER] = true,
                         [PH_ENDS_UNREACHABLE] = count == 0,
                         [PH_ENDS_BRANCH] = count == 1 || count == 2,
                         [PH_ENDS_SWITCH] = count >= 1,
                         [PH_ENDS_INVOKE] = count == 2};
    require(d,
            fits[block->terminator] &&
                (!block->test || (block->terminator == PH_ENDS_BRANCH && count == 2)),
            "a block has the wrong number of edges for its end");
    for (uint32_t i = 0; i < count && !d->problem; i++) {
        ph_cfg_edge edge = {.target = get_below(d, blocks, "an edge leads to no block")};
        require(d, edge.target != 0, "an edge leads to the entry block");
        edge.weight = get_number(d);
        edge.use_rank = get_number(d);
        edge.unlikely = get_flag(d);
        require_memory(d, PH_PUSH(&cfg->edges, edge));
    }
}

static void get_contents(decoder *d, ph_block *block)
{
    ph_cfg *cfg = d->cfg;
    block->sample_points = (ph_run){(uint32_t)cfg->sample_points.count, get_length(d)};
    for (uint32_t i = 0; i < block->sample_points.count && !d->problem; i++) {
        ph_sample_point point = {.place = get_place(d, cfg->scopes.count)};
        point.line = get_number(d);
        point.probe = get_number(d);
        require_memory(d, PH_PUSH(&cfg->sample_points, point));
    }
    block->calls = (ph_run){(uint32_t)cfg->calls.count, get_length(d)};
    for (uint32_t i = 0; i < block->calls.count && !d->problem; i++) {
        ph_cfg_call call = {.callee = get_text(d, false)};
        call.has_place = get_flag(d);
        call.place = get_place(d, call.has_place ? cfg->scopes.count : 1);
        call.is_indirect = get_flag(d);
        call.count = get_count(d);
        require_memory(d, PH_PUSH(&cfg->calls, call));
    }
}

static void get_graph(decoder *d)
{
    ph_cfg *cfg = d->cfg;
    cfg->name = get_text(d, false);
    cfg->has_entry_count = get_flag(d);
    cfg->entry_count = get_count(d);
    for (uint32_t left = get_length(d); left > 0 && !d->problem; left--) {
        ph_scope scope = {.function = get_text(d, false)};
        scope.site = get_place(d, cfg->scopes.count ? cfg->scopes.count : 1);
        require_memory(d, PH_PUSH(&cfg->scopes, scope));
    }
    uint32_t blocks = get_length(d);
    require(d, blocks > 0, "a function has no blocks");
    while (cfg->blocks.count < blocks && !d->problem) {
        ph_block block = {.name = get_text(d, true)};
        block.terminator = get_below(d, PH_ENDS_INVOKE + 1, "a block ends in an unknown way");
        block.facts = get_below(d, PH_ALL_FACTS + 1, "a block has an unknown fact");
        block.test = get_below(d, PH_TEST_FLOAT_UNO + 1, "a block has an unknown test");
        block.constant = get_below(d, PH_WITH_MINUS_ONE + 1, "a block has an unknown test");
        block.header_weight = get_count(d);
        get_edges(d, &block, blocks);
        get_contents(d, &block);
        require_memory(d, PH_PUSH(&cfg->blocks, block));
    }
    require(d, !ph_cursor_left(&d->in), "bytes follow the last block");
}

static ph_status refuse(ph_error *err, size_t offset, const char *problem)
{
    ph_error_set(err, "not a control-flow graph from this version of profhub-ir: %s", problem);
    if (err) {
        err->has_offset = true;
        err->offset = offset;
    }
    return PH_EFORMAT;
}

static ph_status decode(ph_cursor bytes, const uint8_t *start, ph_cfg *out, ph_error *err)
{
    *out = (ph_cfg){0};
    decoder d = {.in = bytes, .cfg = out};
    get_graph(&d);
    if (d.out_of_memory)
        return ph_fail_memory(err);
    return d.problem ? refuse(err, (size_t)(d.problem_at - start), d.problem) : PH_OK;
}

ph_status ph_cfg_decode(ph_cursor bytes, ph_cfg *out, ph_error *err)
{
    return decode(bytes, bytes.at, out, err);
}

ph_status ph_cfg_file_open(ph_cfg_file *file, const void *data, size_t size, ph_error *err)
{
    size_t magic = strlen(PH_CFG_MAGIC);
    if (size < magic || memcmp(data, PH_CFG_MAGIC, magic) != 0)
        return refuse(err, 0, "it does not start as one");
    *file = (ph_cfg_file){data, ph_cursor_over(data, size)};
    file->rest.at += magic;
    return PH_OK;
}

ph_status ph_cfg_file_next(ph_cfg_file *file, ph_cfg *out, ph_cursor *bytes, ph_error *err)
{
    *out = (ph_cfg){0};
    size_t offset = (size_t)(file->rest.at - file->start);
    uint64_t size = ph_get_varint(&file->rest);
    if (file->rest.fault || size > ph_cursor_left(&file->rest))
        return refuse(err, offset, "it is cut short");
    *bytes = (ph_cursor){file->rest.at, file->rest.at + size, PH_CURSOR_OK};
    file->rest.at += size;
    return decode(*bytes, file->start, out, err);
}
