/* driver.c: GCC's AutoFDO format. */
#include "formats/shared/driver.h"
#include "formats/gcov/gcov.h"

static ph_status prepare(const ph_profile *profile, unsigned options, ph_transform_options *steps,
                         ph_error *err)
{
    if (profile->flags & PH_PROBES)
        return ph_fail(err, PH_EUNSUPPORTED,
                       "the gcov format cannot hold a probe-based profile, as GCC matches samples "
                       "by line and has no pseudo probes: use extbinary");
    steps->layout = PH_LAYOUT_NESTED;
    steps->sum_clones = !(options & PH_WRITE_GCOV_LLVM);
    return PH_OK;
}

static const ph_format_version versions[] = {
    {"2", 0}, {"3", PH_WRITE_GCOV_3}, {"1", PH_WRITE_GCOV_1}, {"llvm", PH_WRITE_GCOV_LLVM}};

/* In the order of the bits in gcov.h. */
static const char *const loss_warnings[] = {
    "this format has no totals; its readers take the sum of the lines",
    "counts over 2^63 - 1 are capped, as GCC's counts are signed",
    "head counts of 0 are replaced by estimates, or GCC would take those functions for cold",
    "GCC uses only one of the names that are the same up to a dot, such as f and f.avx2",
    "GCC 12 ignores inlinees whose call site has a discriminator",
    NULL,
};

const ph_format_driver ph_gcov_driver = {
    .info = {.format = PH_FORMAT_GCOV,
             .name = "gcov",
             .description = "GCC's AutoFDO format, for -fauto-profile",
             .options = PH_WRITE_GCOV_1 | PH_WRITE_GCOV_3 | PH_WRITE_GCOV_LLVM,
             .versions = versions,
             .version_count = PH_LENGTH(versions)},
    .title = "gcov",
    .detect = ph_is_gcov,
    .has_magic = true,
    .read = ph_read_gcov,
    .prepare = prepare,
    .write = ph_write_gcov,
    .lost_flags = PH_EXTBINARY_FLAGS,
    .loses = PH_LOST_ATTRIBUTES | PH_LOST_VTABLES,
    .loss_warnings = loss_warnings,
    /* The writer would nest too, but outlining and fitting have to come after that. */
    .export_defaults = {.layout = PH_LAYOUT_NESTED},
};
