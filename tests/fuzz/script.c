/* script.c: the text of 'perf script', for a program and a library. */
#include "cli/collect/script.h"

#include "checks.h"
#include "targets.h"

#include "cli/convert/scratch.h"

#include <stdlib.h>

/* In place of the client's, so that no run leaves files. */
const char *ph_scratch_samples_path(size_t binary)
{
    (void)binary;
    return "/dev/null";
}

static uint64_t samples_in_other_files(const ph_samples *samples)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < samples->other_files.count; i++)
        sum += samples->other_files.items[i].samples;
    return sum;
}

static uint64_t sum_of(const ph_samples *samples, ph_trace_kind kind)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < samples->binaries->count; i++) {
        const ph_traces *traces =
            &ph_samples_of(samples, &samples->binaries->items[i])->traces[kind];
        for (size_t k = 0; k < traces->count; k++)
            sum += traces->items[k].count;
    }
    return sum;
}

void fuzz_script(ph_cursor input)
{
    ph_code_segment code = {.offset = 0x1000, .size = 0x2000, .address = 0x401000};
    ph_binary files[] = {
        {0, "app", "/app", .build_id = "ab12", .segments = {&code, 1, 1}},
        {1, "lib.so", "/lib.so", .build_id = "", .segments = {&code, 1, 1}},
    };
    ph_binaries binaries = {files, PH_LENGTH(files), PH_LENGTH(files)};
    size_t size = ph_cursor_left(&input);
    FILE *text = size ? fmemopen((void *)input.at, size, "r") : NULL;
    if (!text)
        return;

    ph_mappings mappings;
    ph_samples samples;
    ph_mappings_init(&mappings, &binaries);
    CHECK(ph_samples_open(&samples, &binaries, size % 2));
    ph_recording script = {.name = "input", .mappings = &mappings, .samples = &samples};
    if (ph_script_read(&script, text)) {
        CHECK(samples.seen ==
              samples.with_branches + samples.without_branches + samples_in_other_files(&samples));
        CHECK(ph_samples_finish(&samples));
        CHECK(sum_of(&samples, PH_TRACES) == samples.branches);
        CHECK(sum_of(&samples, PH_HITS) == (samples.with_branches ? 0 : samples.without_branches));
        ph_mappings_check_builds(&mappings);
        free(ph_samples_other_files(&samples));
    }
    ph_samples_clear(&samples);
    ph_mappings_clear(&mappings);
    fclose(text);
}
