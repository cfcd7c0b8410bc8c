/* gcov_write.c: GCC's AutoFDO format, in an order that suits the way GCC 12 reads it. */
#include "formats/gcov/gcov.h"
#include "model/estimate.h"

#include <profhub/analysis.h>

#include <assert.h>
#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    ph_location location;
    uint64_t count;
    const ph_entry *entry; /* NULL for the line of an inlined call that the profile lacks */
} gcov_line;

typedef struct {
    ph_writer *w;
    ph_buffer out;
    uint32_t version;
    uint64_t max_count;
    PH_ARRAY(uint64_t) counts; /* of the lines so far, for the working set */
    PH_ARRAY(gcov_line) lines; /* of the body that is being written */
} gcov_writer;

static uint32_t version_of(unsigned options)
{
    if (options & PH_WRITE_GCOV_LLVM)
        return PH_GCOV_VERSION_LLVM;
    if (options & PH_WRITE_GCOV_3)
        return 3;
    return options & PH_WRITE_GCOV_1 ? 1 : 2;
}

static bool is_before_gcc_16(uint32_t version)
{
    return version < 3;
}

/* GCC's counts are signed. */
static uint64_t max_count_of(uint32_t version)
{
    return version == PH_GCOV_VERSION_LLVM ? UINT64_MAX : INT64_MAX;
}

/* GCC 12 scales a function's counts to its head count, so that 0 would make all of it cold. */
static uint64_t head_of(const ph_writer *w, const ph_node *record)
{
    if (record->head || version_of(w->options) != 2)
        return record->head;
    return ph_head_estimate(w->profile, record, NULL);
}

/* The count of the first line that ran. Unlike the head estimate it does not depend on totals,
 * which the file lacks, so a file that is read back and written again gains nothing more. */
static uint64_t first_count_of(const ph_node *node)
{
    uint64_t count = 0;
    PH_EACH_ENTRY (entry, node) {
        if (count && entry->location != entry[-1].location)
            break;
        if (entry->kind == PH_LINE)
            count = entry->count;
        else if (entry->kind == PH_INLINEE)
            count = ph_count_max(count, first_count_of(entry->inlinee));
    }
    return count;
}

/* An inlined call leaves no instruction on its own line. Where GCC 12 has not inlined that call by
 * the time it reads the profile, it finds no count for the block, and compiles it as cold. So the
 * line gets at least this count. */
static uint64_t call_count_of(const ph_writer *w, const ph_node *inlinee)
{
    return version_of(w->options) == 2 ? first_count_of(inlinee) : 0;
}

static ph_status check_node(const ph_writer *w, const ph_node *node, unsigned *lost)
{
    uint32_t version = version_of(w->options);
    uint64_t sum = 0;
    uint64_t largest = node->head;
    const ph_entry *line = NULL;
    PH_EACH_ENTRY (entry, node) {
        uint32_t offset = ph_location_offset(entry->location);
        uint32_t discriminator = ph_location_discriminator(entry->location);
        if (entry->kind == PH_VTABLE)
            continue;
        if ((offset | discriminator) > UINT16_MAX)
            return ph_fail(w->err, PH_EUNSUPPORTED,
                           "the gcov format cannot hold the location %" PRIu32 ".%" PRIu32
                           " of '%s', as its offsets and discriminators end at %d: use extbinary",
                           offset, discriminator, PH_SHOW(w->profile->names.items[node->name].text),
                           UINT16_MAX);
        if (entry->kind != PH_INLINEE) {
            line = entry->kind == PH_LINE ? entry : line;
            sum = ph_count_add(sum, entry->kind == PH_LINE ? entry->count : 0);
            largest = ph_count_max(largest, entry->count);
            continue;
        }
        sum = ph_count_add(sum, entry->inlinee->total);
        uint64_t own_count = line && line->location == entry->location ? line->count : 0;
        *lost |= call_count_of(w, entry->inlinee) > own_count ? PH_LOST_TOTALS : 0U;
        *lost |= discriminator && is_before_gcc_16(version) ? PH_LOST_INLINEE_SITES : 0U;
        ph_status status = check_node(w, entry->inlinee, lost);
        if (status != PH_OK)
            return status;
    }
    *lost |= (sum != node->total ? PH_LOST_TOTALS : 0U) |
             (largest > max_count_of(version) ? PH_LOST_HUGE_COUNTS : 0U);
    return PH_OK;
}

/* Before version 16, GCC cuts every name at its first dot. Clones are summed already. */
static ph_status check_suffixes(const ph_writer *w, unsigned *lost)
{
    ph_names stems = {.skip_guids = true};
    bool allocated = true;
    for (size_t i = 0; i < w->names.count && allocated; i++) {
        const char *name = w->profile->names.items[w->names.items[i]].text;
        allocated = ph_names_intern(&stems, name, strcspn(name, ".")) != PH_NONE;
    }
    *lost |= stems.count < w->names.count ? PH_LOST_SUFFIXES : 0U;
    ph_names_clear(&stems);
    return allocated ? PH_OK : ph_fail_memory(w->err);
}

/* Refuses what the format cannot hold, and adds to *lost. */
static ph_status check_profile(const ph_writer *w, unsigned *lost)
{
    ph_status status = is_before_gcc_16(version_of(w->options)) ? check_suffixes(w, lost) : PH_OK;
    for (size_t i = 0; i < w->records.count && status == PH_OK; i++) {
        const ph_node *record = ph_writer_record(w, i);
        *lost |= head_of(w, record) != record->head ? PH_LOST_ZERO_HEADS : 0U;
        status = check_node(w, record, lost);
    }
    return status;
}

static void put_word(gcov_writer *g, size_t value)
{
    uint32_t little = htole32((uint32_t)value);
    ph_put_bytes(&g->out, &little, sizeof little);
}

static void put_count(gcov_writer *g, uint64_t count)
{
    ph_put_u64(&g->out, count < g->max_count ? count : g->max_count);
}

static void put_position(gcov_writer *g, ph_location location)
{
    put_word(g, ph_location_offset(location) << 16 | ph_location_discriminator(location));
}

static void open_section(gcov_writer *g, uint32_t tag)
{
    put_word(g, tag);
    put_word(g, 0);
}

/* GCC takes its threshold for hot code from this. */
static ph_status put_summary(gcov_writer *g)
{
    ph_summary summary;
    ph_status status = ph_summary_compute(g->w->profile, &summary, g->w->err);
    if (status != PH_OK)
        return status;
    put_word(g, PH_GCOV_SUMMARY);
    put_count(g, summary.wrapped ? UINT64_MAX : summary.total_count);
    put_count(g, summary.max_count);
    put_count(g, summary.max_function_count);
    put_count(g, summary.counts);
    put_count(g, summary.functions);
    put_count(g, PH_CUTOFF_COUNT);
    for (size_t i = 0; i < PH_CUTOFF_COUNT; i++) {
        put_word(g, summary.cutoffs[i].per_million);
        put_count(g, summary.cutoffs[i].min_count);
        put_count(g, summary.cutoffs[i].counts);
    }
    return PH_OK;
}

static void put_name(gcov_writer *g, const char *text, size_t length)
{
    static const char zeros[PH_GCOV_WORD];
    size_t unit = ph_gcov_string_unit(g->version);
    put_word(g, length / unit + 1);
    ph_put_bytes(&g->out, text, length);
    ph_put_bytes(&g->out, zeros, unit - length % unit);
    if (g->version == 3)
        put_word(g, PH_GCOV_NO_FILE);
}

/* GCC crashes on a call target with index 0, so that is the empty string. Of "f" and "f.avx2" it
 * uses the later one, so the names descend. */
static void put_names(gcov_writer *g)
{
    const ph_writer *w = g->w;
    open_section(g, PH_GCOV_NAMES);
    if (g->version == 3)
        put_word(g, 0); /* source files */
    put_word(g, w->names.count + 1);
    put_name(g, "", 0);
    for (size_t i = w->names.count; i-- > 0;) {
        const ph_name *name = &w->profile->names.items[w->names.items[i]];
        put_name(g, name->text, name->length);
    }
}

static size_t index_of(const ph_writer *w, uint32_t name)
{
    return w->names.count - w->name_ranks[name];
}

static void put_line(gcov_writer *g, const ph_node *node, const gcov_line *line)
{
    ph_writer *w = g->w;
    size_t base = w->sorted_entries.count;
    if (line->entry) {
        const ph_entry *end = line->entry + 1;
        while (end != ph_node_end(node) && end->kind == PH_TARGET)
            end++;
        ph_writer_sort_entries(w, line->entry + 1, end, PH_TARGET);
    }
    put_position(g, line->location);
    put_word(g, w->sorted_entries.count - base);
    put_count(g, line->count);
    for (size_t i = base; i < w->sorted_entries.count; i++) {
        put_word(g, PH_GCOV_CALL_TARGET);
        ph_put_u64(&g->out, index_of(w, w->sorted_entries.items[i]->name));
        put_count(g, w->sorted_entries.items[i]->count);
    }
    w->sorted_entries.count = base;
    w->failed |= line->count && !PH_PUSH(&g->counts, line->count);
}

/* GCC 12 ignores a line's discriminator and keeps the count that comes last: make it the largest.
 */
static int compare_lines(const void *left, const void *right, void *unused)
{
    (void)unused;
    const gcov_line *a = left;
    const gcov_line *b = right;
    bool same_offset = ph_location_offset(a->location) == ph_location_offset(b->location);
    return same_offset && a->count != b->count ? ph_compare(a->count, b->count)
                                               : ph_compare(a->location, b->location);
}

static void gather_lines(gcov_writer *g, const ph_node *node)
{
    g->lines.count = 0;
    PH_EACH_ENTRY (entry, node) {
        bool is_line = entry->kind == PH_LINE;
        uint64_t calls = entry->kind == PH_INLINEE ? call_count_of(g->w, entry->inlinee) : 0;
        if (!is_line && !calls)
            continue;
        gcov_line line = {entry->location, is_line ? entry->count : calls, is_line ? entry : NULL};
        gcov_line *last = g->lines.count ? &g->lines.items[g->lines.count - 1] : NULL;
        if (last && last->location == line.location)
            last->count = ph_count_max(last->count, line.count);
        else
            g->w->failed |= !PH_PUSH(&g->lines, line);
    }
    PH_SORT(&g->lines, compare_lines, NULL);
}

static void put_body(gcov_writer *g, const ph_node *node)
{
    ph_writer *w = g->w;
    gather_lines(g, node);
    size_t inlinees = ph_writer_sort_entries(w, node->entries, ph_node_end(node), PH_INLINEE);
    put_word(g, index_of(w, node->name));
    put_word(g, g->lines.count);
    put_word(g, w->sorted_entries.count - inlinees);
    for (size_t i = 0; i < g->lines.count; i++)
        put_line(g, node, &g->lines.items[i]);
    for (size_t i = inlinees; i < w->sorted_entries.count; i++) {
        put_position(g, w->sorted_entries.items[i]->location);
        put_body(g, w->sorted_entries.items[i]->inlinee);
    }
    w->sorted_entries.count = inlinees;
}

static int compare_descending(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ph_compare(*(const uint64_t *)b, *(const uint64_t *)a);
}

/* For each 128th of the samples: how many of the hottest lines reach it, and their least count. */
static void put_working_set(gcov_writer *g)
{
    PH_SORT(&g->counts, compare_descending, NULL);
    ph_uint128 total = 0;
    for (size_t i = 0; i < g->counts.count; i++)
        total += g->counts.items[i];
    put_word(g, PH_GCOV_WORKING_SET);
    put_word(g, PH_GCOV_WORKING_SET_WORDS);
    ph_uint128 reached = 0;
    size_t lines = 0;
    for (unsigned step = 1; step <= PH_GCOV_WORKING_SET_STEPS; step++) {
        while (lines < g->counts.count && reached * PH_GCOV_WORKING_SET_STEPS < total * step)
            reached += g->counts.items[lines++];
        put_word(g, lines);
        put_count(g, lines ? g->counts.items[lines - 1] : 0);
    }
}

ph_status ph_write_gcov(ph_writer *w)
{
    assert(!w->has_hashed_names && (!w->records.count || !(w->profile->flags & PH_KIND_FLAGS)));
    enum { PIECE = 64 << 10 };
    ph_status status = check_profile(w, &w->losses);
    if (status != PH_OK)
        return status;
    uint32_t version = version_of(w->options);
    gcov_writer g = {.w = w, .version = version, .max_count = max_count_of(version)};
    ph_put_string(&g.out, PH_GCOV_MAGIC);
    put_word(&g, version);
    put_word(&g, 0);
    status = version == 3 ? put_summary(&g) : PH_OK;
    put_names(&g);
    open_section(&g, PH_GCOV_FUNCTIONS);
    put_word(&g, w->records.count);
    for (size_t i = 0; i < w->records.count && status == PH_OK; i++) {
        const ph_node *record = ph_writer_record(w, i);
        put_count(&g, head_of(w, record));
        if (version == 3)
            put_count(&g, 0); /* when it first ran, which is not known */
        put_body(&g, record);
        if (g.out.size >= PIECE)
            status = ph_writer_flush(w, &g.out);
    }
    if (status == PH_OK) {
        open_section(&g, PH_GCOV_MODULES);
        put_word(&g, 0);
        put_working_set(&g);
        status = ph_writer_flush(w, &g.out);
    }
    ph_buffer_clear(&g.out);
    free(g.counts.items);
    free(g.lines.items);
    return status;
}
