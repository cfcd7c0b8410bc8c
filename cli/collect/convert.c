#include "cli/collect/convert.h"

#include "cli/collect/gcc_copies.h"
#include "cli/collect/image.h"
#include "cli/collect/scratch.h"
#include "cli/collect/tool.h"
#include "cli/output/message.h"
#include "cli/system/input.h"
#include "common/memory.h"
#include "model/profile.h"

#include <errno.h>

static bool run_profgen(const char *profgen, const ph_binary *binary, ph_samples_format format)
{
    bool is_from_gcc = binary->discriminators != PH_DISCRIMINATORS_LLVM;
    bool needs_image = binary->debug_path || is_from_gcc;
    if (needs_image && !ph_image_write(binary, is_from_gcc))
        return false;
    /* Contexts stay whole: what is cold, or worth inlining, shows only once all is merged. */
    const char *argv[] = {profgen,
                          "--binary",
                          needs_image ? ph_scratch_path(PH_SCRATCH_IMAGE) : binary->real_path,
                          format == PH_SAMPLES_PERF_SCRIPT ? "--perfscript"
                                                           : "--unsymbolized-profile",
                          ph_scratch_samples_path(binary->index),
                          "--output",
                          ph_scratch_path(PH_SCRATCH_FRAGMENT),
                          "--format=extbinary",
                          "--use-offset=0",
                          "--csspgo-preinliner=0",
                          "--gen-cs-nested-profile=0",
                          "--csprof-merge-cold-context=0",
                          needs_image ? "--debug-binary" : NULL,
                          binary->debug_path ? binary->debug_path : binary->real_path,
                          NULL};
    if (ph_tool_run(argv))
        return true;
    ph_tool_show_log(basename(profgen));
    ph_complain("%s cannot convert the samples of %s", profgen, binary->name);
    return false;
}

static bool add_output(ph_profile *sum, const ph_binary *binary)
{
    /* The daemon applies its own limits, which may be wider than the defaults. */
    static const ph_limits widest = {SIZE_MAX / 4, UINT32_MAX, PH_DEPTH_CEILING};
    ph_buffer bytes = {0};
    ph_error err;
    ph_profile *part = must_have(ph_profile_new());
    const char *why = ph_input_read(ph_scratch_path(PH_SCRATCH_FRAGMENT), &bytes);
    if (!why && ph_profile_add(part, bytes.data, bytes.size, &widest, &err) != PH_OK)
        why = err.message;
    /* llvm-profgen took GCC's for these, so as to leave them alone. */
    if (binary->discriminators != PH_DISCRIMINATORS_LLVM)
        part->flags &= ~(unsigned)PH_FS_DISCRIMINATORS;
    if (binary->discriminators == PH_DISCRIMINATORS_HIERARCHICAL && !binary->has_probes) {
        ph_profile *copies = part;
        part = ph_sum_gcc_copies(copies);
        ph_profile_free(copies);
    }
    if (!why && ph_profile_merge(sum, part, &err) != PH_OK)
        why = err.message;
    ph_profile_free(part);
    if (why)
        ph_complain("cannot use the profile that llvm-profgen made of %s: %s", binary->name, why);
    ph_buffer_clear(&bytes);
    return !why;
}

static bool put(void *file, const void *data, size_t size)
{
    return fwrite(data, 1, size, file) == size;
}

static bool write_fragment(const ph_profile *sum)
{
    const char *path = ph_scratch_path(PH_SCRATCH_FRAGMENT);
    FILE *file = fopen(path, "we");
    ph_error err;
    ph_status status =
        file ? ph_profile_write(sum, PH_FORMAT_EXTBINARY, 0, put, file, &err) : PH_EIO;
    if (file && fclose(file) != 0)
        status = PH_EIO;
    if (status != PH_OK)
        ph_complain("cannot write %s: %s", path, status == PH_EIO ? strerror(errno) : err.message);
    return status == PH_OK;
}

bool ph_samples_convert(ph_samples *samples, const char *profgen)
{
    const ph_binaries *binaries = samples->binaries;
    ph_profile *sum = must_have(ph_profile_new());
    bool converted = ph_samples_finish(samples);
    for (size_t i = 0; i < binaries->count && converted; i++) {
        ph_samples_format format = samples->by_binary[i].format;
        if (format != PH_SAMPLES_NONE)
            converted = run_profgen(profgen, &binaries->items[i], format) &&
                        add_output(sum, &binaries->items[i]);
    }
    if (converted && !ph_profile_samples(sum)) {
        ph_tool_show_log(basename(profgen));
        ph_complain("no samples are in code that has debug info; compile all of %s with -g",
                    binaries->count == 1 ? binaries->items[0].name : "each binary");
        converted = false;
    }
    converted = converted && write_fragment(sum);
    ph_profile_free(sum);
    return converted;
}
