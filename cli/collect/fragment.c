#include "cli/collect/fragment.h"

#include "cli/convert/convert.h"
#include "cli/convert/scratch.h"
#include "cli/convert/tool.h"
#include "cli/output/message.h"
#include "common/memory.h"
#include "model/profile.h"

#include <errno.h>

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
            converted = (format == PH_SAMPLES_PERF_SCRIPT ? ph_convert_script : ph_convert_ranges)(
                &binaries->items[i], ph_scratch_samples_path(i), profgen, sum);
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
