#include "proto/blocks.h"

#include <stdio.h>
#include <stdlib.h>

const char *const ph_rule_set_names[] = {
    [PH_RULES_LLVM22] = "llvm22", [PH_RULES_CLASSIC] = "classic", NULL};

/* A block without a name goes by its position. */
static void put_block_name(json_object *out, const char *key, const ph_cfg *cfg, uint32_t block)
{
    char position[16];
    snprintf(position, sizeof position, "#%u", block);
    put_text(out, key, *cfg->blocks.items[block].name ? cfg->blocks.items[block].name : position);
}

static void put_successors(json_object *out, const ph_blocks *blocks, uint32_t block)
{
    static const char *const rules[] = {
        [PH_RULE_EVEN] = "even",           [PH_RULE_SAMPLES] = "samples",
        [PH_RULE_METADATA] = "metadata",   [PH_RULE_UNREACHABLE] = "unreachable",
        [PH_RULE_COLD_CALL] = "cold_call", [PH_RULE_LOOP] = "loop",
        [PH_RULE_POINTER] = "pointer",     [PH_RULE_ZERO] = "zero",
        [PH_RULE_FLOAT] = "float",         [PH_RULE_INVOKE] = "invoke"};
    const ph_cfg *cfg = blocks->cfg;
    ph_run edges = cfg->blocks.items[block].edges;
    uint32_t hot = ph_hot_successor(cfg, blocks->odds, block);
    json_object *successors = put_array(out, "successors");
    for (uint32_t i = edges.first; i < edges.first + edges.count; i++) {
        json_object *edge = append_object(successors);
        put_block_name(edge, "block", cfg, cfg->edges.items[i].target);
        put_real(edge, "probability", (double)blocks->odds[i].probability / PH_CERTAIN);
        put_text(edge, "rule", rules[blocks->odds[i].rule]);
        put_bool(edge, "hot", cfg->edges.items[i].target == hot);
    }
}

static int compare_numbers(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ph_compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

typedef struct {
    const ph_blocks *blocks;
    uint32_t *outer_lines; /* by scope: the function's own line that it was inlined at */
    PH_ARRAY(uint64_t) numbers;
} lister;

/* A line above the function's first has an offset that wraps. */
static uint32_t line_at(uint32_t first_line, uint32_t offset)
{
    return first_line + offset - (offset > INT16_MAX ? UINT16_MAX + 1U : 0U);
}

static uint32_t *find_outer_lines(const ph_cfg *cfg)
{
    uint32_t *lines = calloc(cfg->scopes.count + 1, sizeof *lines);
    must(lines);
    uint32_t first_line = 0;
    for (size_t i = 0; i < cfg->sample_points.count && !first_line; i++) {
        const ph_sample_point *point = &cfg->sample_points.items[i];
        if (!point->place.scope && point->line > point->place.offset)
            first_line = point->line - point->place.offset;
    }
    for (size_t i = 1; first_line && i < cfg->scopes.count; i++) {
        ph_place site = cfg->scopes.items[i].site;
        lines[i] = site.scope ? lines[site.scope] : line_at(first_line, site.offset);
    }
    return lines;
}

static void put_lines(lister *self, json_object *out, ph_run sample_points)
{
    self->numbers.count = 0;
    for (uint32_t i = sample_points.first; i < sample_points.first + sample_points.count; i++) {
        const ph_sample_point *point = &self->blocks->cfg->sample_points.items[i];
        uint32_t line = point->place.scope ? self->outer_lines[point->place.scope] : point->line;
        must(!line || PH_PUSH(&self->numbers, line));
    }
    PH_SORT(&self->numbers, compare_numbers, NULL);
    json_object *lines = put_array(out, "lines");
    for (size_t i = 0; i < self->numbers.count; i++) {
        if (!i || self->numbers.items[i] != self->numbers.items[i - 1])
            append_count(lines, self->numbers.items[i]);
    }
}

static void append_block(lister *self, json_object *list, uint32_t block)
{
    const ph_blocks *blocks = self->blocks;
    const ph_measurement *measured = blocks->measured ? &blocks->measured[block] : NULL;
    json_object *out = append_object(list);
    put_block_name(out, "name", blocks->cfg, block);
    put_count(out, "frequency", blocks->frequencies[block]);
    put_real(out, "relative", ph_frequency_relative(blocks->frequencies, block));
    put_count_if(out, "count", blocks->has_entry_count,
                 ph_block_count(blocks->frequencies, block, blocks->entry_count));
    put_real(out, "spill_weight", ph_spill_weight(blocks->frequencies, block, false, true));
    if (measured)
        put_count_if(out, "samples", measured->sampling == PH_SAMPLED, measured->samples);
    put_lines(self, out, blocks->cfg->blocks.items[block].sample_points);
    put_successors(out, blocks, block);
}

static void list_blocks(lister *self, json_object *list, size_t top)
{
    const uint64_t *frequencies = self->blocks->frequencies;
    size_t count = self->blocks->cfg->blocks.count;
    uint64_t least = 0;
    size_t ties_left = count;
    if (top && top < count) {
        for (size_t i = 0; i < count; i++)
            must(PH_PUSH(&self->numbers, frequencies[i]));
        PH_SORT(&self->numbers, compare_numbers, NULL);
        least = self->numbers.items[count - top];
        for (ties_left = 0;
             ties_left < top && self->numbers.items[count - top + ties_left] == least;)
            ties_left++;
    }
    for (uint32_t block = 0; block < count; block++) {
        if (frequencies[block] < least || (frequencies[block] == least && !ties_left))
            continue;
        ties_left -= frequencies[block] == least;
        append_block(self, list, block);
    }
}

static void put_callees(json_object *out, const ph_blocks *blocks)
{
    ph_callee_counts callees = {0};
    must(!blocks->has_entry_count ||
         ph_callee_counts_sum(blocks->cfg, blocks->frequencies, blocks->entry_count, &callees));
    json_object *calls = put_array(out, "calls");
    for (size_t i = 0; i < callees.count; i++) {
        json_object *call = append_object(calls);
        put_text(call, "callee", callees.items[i].callee);
        put_count(call, "count", callees.items[i].count);
    }
    free(callees.items);
}

void append_blocks(json_object *functions, const ph_blocks *blocks, size_t top)
{
    lister self = {blocks, find_outer_lines(blocks->cfg), {0}};
    json_object *out = append_object(functions);
    put_text(out, "name", blocks->cfg->name);
    put_count_if(out, "entry_count", blocks->has_entry_count, blocks->entry_count);
    put_count(out, "total_blocks", blocks->cfg->blocks.count);
    list_blocks(&self, put_array(out, "blocks"), top);
    put_callees(out, blocks);
    free(self.outer_lines);
    free(self.numbers.items);
}
