/* drivers.c: LLVM's three sample profile formats. */
#include "formats/llvm/binary.h"
#include "formats/llvm/binary_read.h"
#include "formats/llvm/binary_write.h"
#include "formats/llvm/extbinary.h"
#include "formats/llvm/text.h"
#include "formats/shared/driver.h"

static bool is_extbinary(const void *data, size_t size)
{
    return ph_binary_encoding(data, size) == PH_ENCODING_EXT;
}

const ph_format_driver ph_extbinary_driver = {
    .info = {.format = PH_FORMAT_EXTBINARY,
             .name = "extbinary",
             .description = "LLVM's extensible binary format, which holds everything",
             .options = PH_WRITE_MD5 | PH_WRITE_COMPRESSED | PH_WRITE_SYMBOL_LIST | PH_WRITE_SPLIT},
    .title = "extbinary",
    .detect = is_extbinary,
    .has_magic = true,
    .read = ph_read_extbinary,
    .write = ph_write_extbinary,
    .holds_hashed_names = true,
    .export_defaults = {.raise_missed = true},
};

const ph_format_driver ph_text_driver = {
    .info = {.format = PH_FORMAT_TEXT,
             .name = "text",
             .description = "LLVM's text format",
             .is_text = true,
             .options = PH_WRITE_SPLIT},
    .title = "text",
    .read = ph_read_text,
    .write = ph_write_text,
    .lost_flags = PH_FS_DISCRIMINATORS | PH_PARTIAL,
    .export_defaults = {.raise_missed = true,
                        .empty_refusal = "a profile without functions is an empty file as text, "
                                         "which compilers refuse: use extbinary"},
};

/* Also takes the encodings that cannot be read, so that the reader can say which one it is. */
static bool is_raw(const void *data, size_t size)
{
    int encoding = ph_binary_encoding(data, size);
    return encoding >= 0 && encoding != PH_ENCODING_EXT;
}

static ph_status prepare_raw(const ph_profile *profile, unsigned options,
                             ph_transform_options *steps, ph_error *err)
{
    (void)options;
    (void)steps;
    if (profile->flags & PH_KIND_FLAGS)
        return ph_fail(err, PH_EUNSUPPORTED,
                       "the raw binary format cannot hold a profile that is %s: use extbinary",
                       ph_kind_description(profile->flags));
    return PH_OK;
}

const ph_format_driver ph_binary_driver = {
    .info = {.format = PH_FORMAT_BINARY,
             .name = "binary",
             .description = "LLVM's older raw binary format, without contexts or probes"},
    .title = "raw binary",
    .detect = is_raw,
    .has_magic = true,
    .read = ph_read_raw,
    .prepare = prepare_raw,
    .write = ph_write_raw,
    .lost_flags = PH_EXTBINARY_FLAGS,
    .loses = PH_LOST_ATTRIBUTES | PH_LOST_VTABLES,
    .export_defaults = {.raise_missed = true},
};
