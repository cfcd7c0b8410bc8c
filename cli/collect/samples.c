#include "cli/collect/samples.h"

#include "base/count.h"
#include "cli/convert/scratch.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "common/memory.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

typedef struct {
    uint64_t address;
    uint64_t count;
} hit;

static bool cannot_write(size_t binary)
{
    ph_complain("cannot write %s: %s", ph_scratch_samples_path(binary), strerror(errno));
    return false;
}

bool ph_samples_open(ph_samples *samples, const ph_binaries *binaries, bool wants_contexts)
{
    *samples =
        (ph_samples){binaries, wants_contexts,
                     .by_binary = must_have(calloc(binaries->count, sizeof(ph_binary_samples)))};
    for (size_t i = 0; i < binaries->count; i++) {
        samples->by_binary[i].file = fopen(ph_scratch_samples_path(i), "we");
        if (!samples->by_binary[i].file)
            return cannot_write(i);
    }
    return true;
}

void ph_samples_clear(ph_samples *samples)
{
    for (size_t i = 0; i < samples->binaries->count; i++) {
        if (samples->by_binary[i].file)
            fclose(samples->by_binary[i].file);
        tdestroy(samples->by_binary[i].hits, free);
    }
    free(samples->by_binary);
    for (size_t i = 0; i < samples->other_files.count; i++)
        free(samples->other_files.items[i].path);
    free(samples->other_files.items);
}

FILE *ph_samples_file(ph_samples *samples, const ph_binary *binary, ph_samples_format format)
{
    assert(binary == &samples->binaries->items[binary->index]);
    samples->by_binary[binary->index].format = format;
    return samples->by_binary[binary->index].file;
}

static int compare_hits(const void *a, const void *b)
{
    uint64_t left = ((const hit *)a)->address, right = ((const hit *)b)->address;
    return (left > right) - (left < right);
}

static void count_address(ph_binary_samples *samples, uint64_t address)
{
    hit key = {.address = address};
    hit **node = (hit **)must_have(tsearch(&key, &samples->hits, compare_hits));
    if (*node == &key) {
        *node = must_have(malloc(sizeof key));
        **node = key;
        samples->addresses++;
    }
    (*node)->count++;
    samples->without_branches++;
}

static uint64_t address_in(const ph_binary *binary, ph_code_address place)
{
    return place.binary == binary ? place.address : 0;
}

static bool has_branch_in(const ph_binary *binary, const ph_sample *sample)
{
    for (size_t i = 0; i < sample->branches.count; i++) {
        const ph_branch *branch = &sample->branches.items[i];
        if (branch->from.binary == binary || branch->to.binary == binary)
            return true;
    }
    return false;
}

static void write_branches(ph_samples *samples, const ph_binary *binary, const ph_sample *sample)
{
    FILE *file = ph_samples_file(samples, binary, PH_SAMPLES_PERF_SCRIPT);
    for (size_t i = 0; samples->wants_contexts && i < sample->stack.count; i++)
        fprintf(file, "\t%" PRIx64 "\n", address_in(binary, sample->stack.items[i]));
    if (!samples->wants_contexts)
        fprintf(file, " %" PRIx64, address_in(binary, sample->stack.items[0]));
    for (size_t i = 0; i < sample->branches.count; i++)
        fprintf(file, " 0x%" PRIx64 "/0x%" PRIx64 "/-/-/-/0",
                address_in(binary, sample->branches.items[i].from),
                address_in(binary, sample->branches.items[i].to));
    fputc('\n', file);
    samples->by_binary[binary->index].with_branches++;
    for (size_t i = 0; i < sample->branches.count; i++)
        samples->branches += sample->branches.items[i].to.binary == binary;
}

void ph_samples_add(ph_samples *samples, const ph_sample *sample)
{
    samples->seen++;
    bool has_branches = false;
    for (size_t i = 0; i < samples->binaries->count; i++) {
        if (has_branch_in(&samples->binaries->items[i], sample)) {
            write_branches(samples, &samples->binaries->items[i], sample);
            has_branches = true;
        }
    }
    ph_code_address sampled = sample->stack.items[0];
    if (has_branches) {
        samples->with_branches++;
        samples->with_callers += sample->stack.count > 1;
    } else if (sampled.binary) {
        count_address(&samples->by_binary[sampled.binary->index], sampled.address);
        samples->without_branches++;
    } else {
        ph_samples_add_other(samples, sample->path, 1);
    }
}

void ph_samples_add_other(ph_samples *samples, const char *path, uint64_t count)
{
    path = path && *path ? path : "[unknown]";
    size_t at = 0;
    while (at < samples->other_files.count &&
           strcmp(samples->other_files.items[at].path, path) != 0)
        at++;
    if (at == samples->other_files.count)
        PH_APPEND(&samples->other_files, (ph_other_file){must_have(strdup(path)), 0});
    samples->other_files.items[at].samples += count;
}

static int compare_other_files(const void *a, const void *b, void *unused)
{
    const ph_other_file *x = a, *y = b;
    (void)unused;
    return x->samples != y->samples ? ph_compare(y->samples, x->samples) : strcmp(x->path, y->path);
}

char *ph_samples_other_files(const ph_samples *samples)
{
    enum { MOST_NAMED = 5 };
    PH_SORT(&samples->other_files, compare_other_files, NULL);
    ph_buffer list = {0};
    uint64_t total = 0;
    for (size_t i = 0; i < samples->other_files.count; i++) {
        const ph_other_file *file = &samples->other_files.items[i];
        total += file->samples;
        if (i >= MOST_NAMED)
            continue;
        char *part = ph_sprintf("%s%" PRIu64 " in %s", i ? ", " : "", file->samples, file->path);
        ph_put_string(&list, part);
        free(part);
    }
    char *line = total ? ph_sprintf("%s in other files: %s%s", ph_count_label(total, "sample").text,
                                    ph_buffer_text(&list),
                                    samples->other_files.count > MOST_NAMED ? ", ..." : "")
                       : NULL;
    ph_buffer_clear(&list);
    return line;
}

static void write_range(const void *node, VISIT visit, void *file)
{
    const hit *found = *(const hit *const *)node;
    if (visit == postorder || visit == leaf)
        fprintf(file, "%" PRIx64 "-%" PRIx64 ":%" PRIu64 "\n", found->address, found->address,
                found->count);
}

/* An unsymbolized profile is a counted list of ranges, and then one of branches. */
static void write_ranges(ph_binary_samples *samples)
{
    samples->format = PH_SAMPLES_UNSYMBOLIZED;
    fprintf(samples->file, "%zu\n", samples->addresses);
    twalk_r(samples->hits, write_range, samples->file);
    fputs("0\n", samples->file);
}

bool ph_samples_finish(ph_samples *samples)
{
    for (size_t i = 0; i < samples->binaries->count; i++) {
        ph_binary_samples *own = &samples->by_binary[i];
        if (!samples->with_branches && own->addresses)
            write_ranges(own);
        if (fflush(own->file) != 0 || ferror(own->file))
            return cannot_write(i);
    }
    return true;
}
