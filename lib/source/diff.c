#include "source/diff.h"

#include "base/array.h"
#include "base/index.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Each pass is linear, and looks into the gaps that the pass before has left. */
    MAX_PASSES = 8,
    /* The weight of equal lines in a row that is believed wherever the lines are. */
    BLOCK_WEIGHT = 4,
};

/* Lines without a partner: [old_start, old_end) and [new_start, new_end). */
typedef struct {
    uint32_t old_start, old_end, new_start, new_end;
} gap;

typedef struct {
    uint32_t hash, old_count, new_count, new_line;
} tally;

typedef struct {
    uint32_t old_line, new_line;
    bool is_sure;
} anchor;

typedef struct {
    ph_diff_input in;
    uint32_t *partners;
    bool *is_taken;  /* for each new line */
    tally *tallies;  /* a hash table, of which each gap uses as much as it needs */
    anchor *anchors; /* of the current gap */
    uint32_t paired;
} differ;

static void pair(differ *d, uint32_t old_line, uint32_t new_line)
{
    d->partners[old_line] = new_line;
    d->is_taken[new_line] = true;
    d->paired++;
}

/* Accepts lines outside the gap, and indexes that have wrapped around below 0. */
static bool can_pair(const differ *d, gap g, uint32_t old_line, uint32_t new_line)
{
    return old_line >= g.old_start && old_line < g.old_end && new_line >= g.new_start &&
           new_line < g.new_end && d->partners[old_line] == PH_NONE && !d->is_taken[new_line] &&
           d->in.old_hashes[old_line] == d->in.new_hashes[new_line];
}

static void pair_downward(differ *d, gap g, uint32_t old_line, uint32_t new_line)
{
    while (can_pair(d, g, old_line, new_line))
        pair(d, old_line++, new_line++);
}

static void pair_upward(differ *d, gap g, uint32_t old_line, uint32_t new_line)
{
    while (can_pair(d, g, old_line, new_line))
        pair(d, old_line--, new_line--);
}

static size_t table_size(size_t lines)
{
    size_t size = 2;
    while (size < 2 * lines)
        size *= 2;
    return size;
}

static tally *tally_of(tally *table, size_t size, uint32_t hash)
{
    size_t at = ph_hash_pair(hash, 0) & (size - 1);
    while (table[at].old_count && table[at].hash != hash)
        at = (at + 1) & (size - 1);
    return &table[at];
}

/* Lists the lines that occur once on each side of the gap, in their old order. */
static uint32_t find_anchors(differ *d, gap g)
{
    size_t size = table_size(g.old_end - g.old_start);
    memset(d->tallies, 0, size * sizeof *d->tallies);
    for (uint32_t i = g.old_start; i < g.old_end; i++) {
        tally *t = tally_of(d->tallies, size, d->in.old_hashes[i]);
        t->hash = d->in.old_hashes[i];
        t->old_count++;
    }
    for (uint32_t i = g.new_start; i < g.new_end; i++) {
        tally *t = tally_of(d->tallies, size, d->in.new_hashes[i]);
        t->new_count++;
        t->new_line = i;
    }
    uint32_t count = 0;
    for (uint32_t i = g.old_start; i < g.old_end; i++) {
        const tally *t = tally_of(d->tallies, size, d->in.old_hashes[i]);
        if (t->old_count == 1 && t->new_count == 1)
            d->anchors[count++] = (anchor){.old_line = i, .new_line = t->new_line};
    }
    return count;
}

static bool is_in_block(const differ *d, gap g, anchor a)
{
    unsigned weight = d->in.new_weights[a.new_line];
    for (uint32_t k = 1; weight < BLOCK_WEIGHT && can_pair(d, g, a.old_line + k, a.new_line + k);
         k++)
        weight += d->in.new_weights[a.new_line + k];
    for (uint32_t k = 1; weight < BLOCK_WEIGHT && can_pair(d, g, a.old_line - k, a.new_line - k);
         k++)
        weight += d->in.new_weights[a.new_line - k];
    return weight >= BLOCK_WEIGHT;
}

/* A statement that moved alone may run under other conditions now, so it must keep its order. */
static bool is_in_order(const differ *d, uint32_t index, uint32_t count)
{
    const anchor *a = &d->anchors[index];
    return d->in.new_weights[a->new_line] > PH_LINE_COMMON &&
           (index == 0 || a[-1].new_line < a->new_line) &&
           (index + 1 == count || a->new_line < a[1].new_line);
}

/* Lines follow the anchor above them before the one below: the "break;" that ends a case belongs
 * to that case, whichever case comes next. With `from_start`, the gap's start is an anchor too. */
static void pair_anchors(differ *d, gap g, bool from_start)
{
    uint32_t count = find_anchors(d, g);
    anchor *anchors = d->anchors;
    bool has_blocks = false;
    for (uint32_t i = 0; i < count; i++)
        has_blocks |= anchors[i].is_sure = is_in_block(d, g, anchors[i]);
    for (uint32_t i = 0; i < count && !has_blocks; i++)
        anchors[i].is_sure = is_in_order(d, i, count);

    for (uint32_t i = 0; i < count; i++)
        if (anchors[i].is_sure)
            pair(d, anchors[i].old_line, anchors[i].new_line);
    if (from_start)
        pair_downward(d, g, g.old_start, g.new_start);
    for (uint32_t i = 0; i < count; i++)
        if (anchors[i].is_sure)
            pair_downward(d, g, anchors[i].old_line + 1, anchors[i].new_line + 1);
    for (uint32_t i = 0; i < count; i++)
        if (anchors[i].is_sure)
            pair_upward(d, g, anchors[i].old_line - 1, anchors[i].new_line - 1);
}

/* For a gap whose two sides lie between the same paired lines. */
static void pair_enclosed(differ *d, gap g)
{
    uint32_t before = d->paired, length = g.old_end - g.old_start;
    pair_anchors(d, g, false);
    if (d->paired != before)
        return;
    pair_upward(d, g, g.old_end - 1, g.new_end - 1);
    /* The same number of lines on both sides: the others were edited in place. */
    if (length == g.new_end - g.new_start)
        for (uint32_t k = 0; k < length; k++)
            if (can_pair(d, g, g.old_start + k, g.new_start + k))
                pair(d, g.old_start + k, g.new_start + k);
}

/* Compares a stretch of old lines without partners to the free new lines that follow the partner
 * of the line above, or else to those that precede the partner of the line below. */
static void pair_stretch(differ *d, uint32_t start, uint32_t end)
{
    uint32_t from = start ? d->partners[start - 1] + 1 : 0;
    uint32_t to = end < d->in.old_count ? d->partners[end] : d->in.new_count;
    gap below = {start, end, from, from}, above = {start, end, to, to};
    while (below.new_end < d->in.new_count && !d->is_taken[below.new_end])
        below.new_end++;
    if (below.new_end == to) {
        pair_enclosed(d, below);
        return;
    }
    uint32_t before = d->paired;
    pair_anchors(d, below, false);
    if (d->paired != before)
        return;
    while (above.new_start && !d->is_taken[above.new_start - 1])
        above.new_start--;
    pair_anchors(d, above, false);
}

static void pair_gaps(differ *d)
{
    for (uint32_t start = 0; start < d->in.old_count; start++) {
        uint32_t end = start;
        while (end < d->in.old_count && d->partners[end] == PH_NONE)
            end++;
        if (end > start)
            pair_stretch(d, start, end);
        start = end;
    }
}

bool ph_diff_lines(const ph_diff_input *input, uint32_t *partners)
{
    for (uint32_t i = 0; i < input->old_count; i++)
        partners[i] = PH_NONE;
    if (!input->old_count || !input->new_count)
        return true;
    differ d = {.in = *input,
                .partners = partners,
                .is_taken = calloc(input->new_count, sizeof(bool)),
                .tallies = calloc(table_size(input->old_count), sizeof(tally)),
                .anchors = calloc(input->old_count, sizeof(anchor))};
    bool ok = d.is_taken && d.tallies && d.anchors;
    if (ok)
        pair_anchors(&d, (gap){0, input->old_count, 0, input->new_count}, true);
    for (int pass = 0; ok && pass < MAX_PASSES; pass++) {
        uint32_t before = d.paired;
        pair_gaps(&d);
        if (d.paired == before)
            break;
    }
    free(d.is_taken);
    free(d.tallies);
    free(d.anchors);
    return ok;
}
