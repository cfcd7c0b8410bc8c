#include "cli/collect/samples.h"

#include "base/count.h"
#include "base/error.h"
#include "cli/convert/scratch.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "common/memory.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static bool cannot_write(size_t binary)
{
    ph_complain("cannot write %s: %s", ph_scratch_samples_path(binary), strerror(errno));
    return false;
}

/* A binary without a build id is only ever converted on this host. */
static const char *key_of(const ph_binary *binary)
{
    return *binary->build_id ? binary->build_id : binary->real_path;
}

/* One that an address file can hold. */
static const char *name_of(const ph_binary *binary)
{
    const char *name = basename(binary->name);
    size_t length = strlen(name);
    bool fits = name[strspn(name, " ")] && length <= PH_MAX_BINARY_NAME &&
                ph_text_is_printable(name, length);
    return fits ? name : key_of(binary);
}

bool ph_samples_open(ph_samples *samples, const ph_binaries *binaries, bool wants_contexts)
{
    *samples =
        (ph_samples){binaries, wants_contexts,
                     .by_binary = must_have(calloc(binaries->count, sizeof(ph_binary_samples)))};
    for (size_t i = 0; i < binaries->count; i++) {
        const ph_binary *binary = &binaries->items[i];
        must_have(ph_addresses_binary(&samples->addresses, key_of(binary), name_of(binary)));
    }
    assert(samples->addresses.count == binaries->count);
    for (size_t i = 0; wants_contexts && i < binaries->count; i++) {
        samples->by_binary[i].stacks = fopen(ph_scratch_samples_path(i), "we");
        if (!samples->by_binary[i].stacks)
            return cannot_write(i);
    }
    return true;
}

void ph_samples_clear(ph_samples *samples)
{
    for (size_t i = 0; i < samples->binaries->count; i++) {
        if (samples->by_binary[i].stacks)
            fclose(samples->by_binary[i].stacks);
    }
    ph_addresses_clear(&samples->addresses);
    free(samples->by_binary);
    for (size_t i = 0; i < samples->other_files.count; i++)
        free(samples->other_files.items[i].path);
    free(samples->other_files.items);
}

FILE *ph_samples_stacks(ph_samples *samples, const ph_binary *binary)
{
    assert(samples->wants_contexts && binary == &samples->binaries->items[binary->index]);
    samples->by_binary[binary->index].has_stacks = true;
    return samples->by_binary[binary->index].stacks;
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

static void write_stack(FILE *file, const ph_binary *binary, const ph_sample *sample)
{
    for (size_t i = 0; i < sample->stack.count; i++)
        fprintf(file, "\t%" PRIx64 "\n", address_in(binary, sample->stack.items[i]));
    for (size_t i = 0; i < sample->branches.count; i++)
        fprintf(file, " 0x%" PRIx64 "/0x%" PRIx64 "/-/-/-/0",
                address_in(binary, sample->branches.items[i].from),
                address_in(binary, sample->branches.items[i].to));
    fputc('\n', file);
}

void ph_samples_add_trace(ph_samples *samples, ph_branch branch, ph_code_address end,
                          uint64_t count)
{
    const ph_binary *binary = branch.to.binary;
    if (!binary)
        return;
    must(ph_traces_add(&samples->addresses.items[binary->index].traces[PH_TRACES],
                       (ph_trace){address_in(binary, branch.from), branch.to.address,
                                  address_in(binary, end), count}));
    samples->branches++;
}

static void add_hit(ph_samples *samples, ph_code_address place)
{
    must(ph_traces_add(&samples->addresses.items[place.binary->index].traces[PH_HITS],
                       (ph_trace){0, place.address, place.address, 1}));
    samples->by_binary[place.binary->index].without_branches++;
    samples->without_branches++;
}

void ph_samples_add(ph_samples *samples, const ph_sample *sample)
{
    samples->seen++;
    ph_code_address end = {0};
    for (size_t i = 0; i < sample->branches.count; i++) {
        ph_samples_add_trace(samples, sample->branches.items[i], end, 1);
        end = sample->branches.items[i].from;
    }
    bool has_branches = false;
    for (size_t i = 0; i < samples->binaries->count; i++) {
        const ph_binary *binary = &samples->binaries->items[i];
        if (!has_branch_in(binary, sample))
            continue;
        has_branches = true;
        samples->by_binary[i].with_branches++;
        if (samples->wants_contexts)
            write_stack(ph_samples_stacks(samples, binary), binary, sample);
    }
    ph_code_address sampled = sample->stack.items[0];
    if (has_branches) {
        samples->with_branches++;
        samples->with_callers += sample->stack.count > 1;
    } else if (sampled.binary) {
        add_hit(samples, sampled);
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
    enum { MOST_NAMED = 5, NOTABLE_PART = 10 };
    PH_SORT(&samples->other_files, compare_other_files, NULL);
    ph_buffer list = {0};
    uint64_t total = 0;
    bool has_notable = false;
    for (size_t i = 0; i < samples->other_files.count; i++) {
        const ph_other_file *file = &samples->other_files.items[i];
        total += file->samples;
        /* Code that no file holds has a name such as [vdso] or //anon. */
        has_notable |= file->path[0] == '/' && file->path[1] != '/' &&
                       file->samples * NOTABLE_PART >= samples->seen;
        if (i >= MOST_NAMED)
            continue;
        char *part = ph_sprintf("%s%" PRIu64 " in %s", i ? ", " : "", file->samples, file->path);
        ph_put_string(&list, part);
        free(part);
    }
    char *line = total
                     ? ph_sprintf("%s in other files: %s%s%s", ph_count_label(total, "sample").text,
                                  ph_buffer_text(&list),
                                  samples->other_files.count > MOST_NAMED ? ", ..." : "",
                                  has_notable ? "; to profile one that you compile, give --binary "
                                                "once for the program and once for that file"
                                              : "")
                     : NULL;
    ph_buffer_clear(&list);
    return line;
}

bool ph_samples_finish(ph_samples *samples)
{
    for (size_t i = 0; samples->with_branches && i < samples->addresses.count; i++)
        samples->addresses.items[i].traces[PH_HITS].count = 0;
    ph_addresses_sort(&samples->addresses);
    for (size_t i = 0; i < samples->binaries->count; i++) {
        FILE *stacks = samples->by_binary[i].stacks;
        if (stacks && (fflush(stacks) != 0 || ferror(stacks)))
            return cannot_write(i);
    }
    return true;
}

const ph_binary_addresses *ph_samples_of(const ph_samples *samples, const ph_binary *binary)
{
    const ph_binary_addresses *found = samples->addresses.items;
    while (strcmp(found->build_id, key_of(binary)) != 0)
        found++;
    return found;
}
