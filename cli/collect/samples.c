#include "cli/collect/samples.h"

#include "cli/collect/scratch.h"
#include "cli/collect/tool.h"
#include "cli/input.h"
#include "cli/memory.h"
#include "cli/output/message.h"
#include "model/profile.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

typedef struct {
    uint64_t address;
    uint64_t count;
} hit;

static bool cannot_write(void)
{
    ph_complain("cannot write %s: %s", ph_scratch_path(PH_SCRATCH_SAMPLES), strerror(errno));
    return false;
}

bool ph_samples_open(ph_samples *samples, bool wants_contexts)
{
    *samples =
        (ph_samples){wants_contexts, .file = fopen(ph_scratch_path(PH_SCRATCH_SAMPLES), "we")};
    return samples->file || cannot_write();
}

void ph_samples_clear(ph_samples *samples)
{
    if (samples->file)
        fclose(samples->file);
    tdestroy(samples->hits, free);
}

static int compare_hits(const void *a, const void *b)
{
    uint64_t left = ((const hit *)a)->address, right = ((const hit *)b)->address;
    return (left > right) - (left < right);
}

static void count_address(ph_samples *samples, uint64_t address)
{
    hit key = {.address = address};
    hit **node = (hit **)ph_must(tsearch(&key, &samples->hits, compare_hits));
    if (*node == &key) {
        *node = ph_must(malloc(sizeof key));
        **node = key;
        samples->addresses++;
    }
    (*node)->count++;
    samples->without_branches++;
}

static void write_branches(ph_samples *samples, const ph_sample *sample)
{
    for (size_t i = 0; samples->wants_contexts && i < sample->stack.count; i++)
        fprintf(samples->file, "\t%" PRIx64 "\n", sample->stack.items[i]);
    if (!samples->wants_contexts)
        fprintf(samples->file, " %" PRIx64, sample->stack.items[0]);
    for (size_t i = 0; i < sample->branches.count; i++)
        fprintf(samples->file, " 0x%" PRIx64 "/0x%" PRIx64 "/-/-/-/0",
                sample->branches.items[i].from, sample->branches.items[i].to);
    fputc('\n', samples->file);
    samples->with_branches++;
    samples->with_callers += sample->stack.count > 1;
}

void ph_samples_add(ph_samples *samples, const ph_sample *sample)
{
    samples->seen++;
    for (size_t i = 0; i < sample->branches.count; i++) {
        if (sample->branches.items[i].from || sample->branches.items[i].to) {
            write_branches(samples, sample);
            return;
        }
    }
    if (sample->stack.items[0])
        count_address(samples, sample->stack.items[0]);
}

static void write_range(const void *node, VISIT visit, void *file)
{
    const hit *found = *(const hit *const *)node;
    if (visit == postorder || visit == leaf)
        fprintf(file, "%" PRIx64 "-%" PRIx64 ":%" PRIu64 "\n", found->address, found->address,
                found->count);
}

/* An unsymbolized profile is a counted list of ranges, and then one of branches. */
static void write_ranges(const ph_samples *samples)
{
    fprintf(samples->file, "%zu\n", samples->addresses);
    twalk_r(samples->hits, write_range, samples->file);
    fputs("0\n", samples->file);
}

/* One that cannot be read is left for the push to explain. */
static bool fragment_is_empty(void)
{
    ph_buffer bytes = {0};
    ph_profile *profile = ph_must(ph_profile_new());
    bool is_empty = !ph_input_read(ph_scratch_path(PH_SCRATCH_FRAGMENT), &bytes) &&
                    ph_profile_add(profile, bytes.data, bytes.size, NULL, NULL) == PH_OK &&
                    !ph_profile_samples(profile);
    ph_profile_free(profile);
    ph_buffer_clear(&bytes);
    return is_empty;
}

bool ph_samples_convert(ph_samples *samples, const char *profgen, const ph_binary *binary)
{
    if (!samples->with_branches)
        write_ranges(samples);
    if (fflush(samples->file) != 0 || ferror(samples->file))
        return cannot_write();
    /* Contexts stay whole: what is cold, or worth inlining, shows only once all is merged. */
    const char *argv[] = {profgen,
                          "--binary",
                          binary->real_path,
                          samples->with_branches ? "--perfscript" : "--unsymbolized-profile",
                          ph_scratch_path(PH_SCRATCH_SAMPLES),
                          "--output",
                          ph_scratch_path(PH_SCRATCH_FRAGMENT),
                          "--format=extbinary",
                          "--use-offset=0",
                          "--csspgo-preinliner=0",
                          "--gen-cs-nested-profile=0",
                          "--csprof-merge-cold-context=0",
                          NULL};
    bool converted = ph_tool_run(argv);
    if (converted && !fragment_is_empty())
        return true;
    ph_tool_show_log(basename(profgen));
    if (converted)
        ph_complain("no samples are in code that has debug info; compile all of %s with -g",
                    binary->name);
    else
        ph_complain("%s cannot convert the samples of %s", profgen, binary->name);
    return false;
}
