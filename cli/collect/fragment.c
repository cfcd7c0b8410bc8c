#include "cli/collect/fragment.h"

#include "addresses/file.h"
#include "cli/convert/convert.h"
#include "cli/convert/scratch.h"
#include "cli/convert/tool.h"
#include "cli/output/message.h"
#include "common/memory.h"
#include "formats/container/zlib_stream.h"
#include "model/profile.h"

#include <errno.h>
#include <stdlib.h>

static bool write_file(const ph_buffer *bytes)
{
    const char *path = ph_scratch_path(PH_SCRATCH_FRAGMENT);
    must(!bytes->failed);
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(bytes->data, 1, bytes->size, file) == bytes->size;
    if (file && fclose(file) != 0)
        written = false;
    if (!written)
        ph_complain("cannot write %s: %s", path, strerror(errno));
    return written;
}

/* The result shares its traces with the samples, so only its items are to free(). */
static ph_addresses sendable_addresses(const ph_samples *samples)
{
    ph_addresses found = {0};
    for (size_t i = 0; i < samples->addresses.count; i++) {
        const ph_binary_addresses *binary = &samples->addresses.items[i];
        if (ph_is_build_id(binary->build_id, strlen(binary->build_id)) &&
            (binary->traces[PH_TRACES].count || binary->traces[PH_HITS].count))
            PH_APPEND(&found, *binary);
    }
    return found;
}

static bool write_address_file(const ph_addresses *addresses, ph_cursor converted)
{
    ph_buffer plain = {0}, packed = {0};
    ph_address_file_put(&plain, addresses, converted);
    must(!plain.failed);
    ph_gzip *gzip = must_have(ph_gzip_new());
    ph_gzip_put(gzip, &packed, plain.data, plain.size, true);
    ph_gzip_free(gzip);
    bool written = write_file(&packed);
    ph_buffer_clear(&plain);
    ph_buffer_clear(&packed);
    return written;
}

bool ph_fragment_write_addresses(const ph_samples *samples)
{
    ph_addresses addresses = sendable_addresses(samples);
    bool written = write_address_file(&addresses, ph_cursor_over(NULL, 0));
    free(addresses.items);
    return written;
}

static bool convert(const ph_samples *samples, const char *profgen, ph_profile *sum)
{
    const ph_binaries *binaries = samples->binaries;
    bool converted = true;
    for (size_t i = 0; i < binaries->count && converted; i++) {
        const ph_binary *binary = &binaries->items[i];
        if (!samples->wants_contexts)
            converted = ph_convert_addresses(binary, ph_samples_of(samples, binary), profgen, sum);
        else if (samples->by_binary[i].has_stacks)
            converted = ph_convert_script(binary, ph_scratch_samples_path(i), profgen, sum);
    }
    if (!converted || ph_profile_samples(sum))
        return converted;
    ph_tool_show_log(basename(profgen));
    ph_complain("no samples are in code that has debug info; compile all of %s with -g",
                binaries->count == 1 ? binaries->items[0].name : "each binary");
    return false;
}

static bool append(void *buffer, const void *data, size_t size)
{
    ph_put_bytes(buffer, data, size);
    return true;
}

static bool write_converted(const ph_samples *samples, const ph_profile *sum)
{
    ph_buffer bytes = {0};
    ph_error err;
    ph_addresses addresses = sendable_addresses(samples);
    bool written = ph_profile_write(sum, PH_FORMAT_EXTBINARY, 0, append, &bytes, &err) == PH_OK;
    must(!bytes.failed);
    if (!written)
        ph_complain("cannot write the profile: %s", err.message);
    else if (samples->with_branches && addresses.count)
        written = write_address_file(&addresses, ph_cursor_over(bytes.data, bytes.size));
    else
        written = write_file(&bytes);
    free(addresses.items);
    ph_buffer_clear(&bytes);
    return written;
}

bool ph_fragment_write_profile(const ph_samples *samples, const char *profgen)
{
    ph_profile *sum = must_have(ph_profile_new());
    bool written = convert(samples, profgen, sum) && write_converted(samples, sum);
    ph_profile_free(sum);
    return written;
}
