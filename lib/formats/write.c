/* write.c: the checks and the reports that are the same whichever format is written. */
#include "formats/table.h"
#include "transform/options.h"
#include "transform/pipeline.h"

static ph_status check_options(const ph_profile *profile, const ph_format_driver *format,
                               unsigned options, ph_error *err)
{
    unsigned lacking = options & ~(format->info.options | PH_WRITE_NO_VTABLES);
    if (lacking)
        return ph_fail(err, PH_EUNSUPPORTED, "the %s format has no %s", format->title,
                       lacking & PH_WRITE_MD5           ? "MD5 names: use extbinary"
                       : lacking & PH_WRITE_COMPRESSED  ? "compression: use extbinary"
                       : lacking & PH_WRITE_SYMBOL_LIST ? "symbol list: use extbinary"
                       : lacking & PH_WRITE_SPLIT       ? "split layout: use extbinary"
                                                        : "such option");
    if (options & PH_WRITE_SPLIT && profile->flags & PH_CONTEXTS)
        return ph_fail(err, PH_EUNSUPPORTED, "a profile with contexts has no split layout");
    size_t versions = 0;
    for (size_t i = 0; i < format->info.version_count; i++)
        versions += (options & format->info.versions[i].option) != 0;
    if (versions > 1)
        return ph_fail(err, PH_EUNSUPPORTED, "a %s file has only one version", format->title);
    return PH_OK;
}

static ph_status reshape(const ph_profile *profile, const ph_format_driver *format,
                         unsigned options, ph_transformed *out, ph_error *err)
{
    ph_transform_options steps = ph_transform_defaults();
    ph_status status = format->prepare ? format->prepare(profile, options, &steps, err) : PH_OK;
    return status == PH_OK ? ph_transform_run(profile, &steps, out, err) : status;
}

static unsigned common_losses(const ph_profile *profile, const ph_format_driver *format,
                              unsigned options, const ph_writer *w)
{
    unsigned present = (w->has_attributes ? PH_LOST_ATTRIBUTES : 0U) |
                       (profile->flags & PH_PROBES ? PH_LOST_PROBES : 0U);
    unsigned without_vtables = options & PH_WRITE_NO_VTABLES ? PH_OMITTED_VTABLES : PH_LOST_VTABLES;
    return (profile->flags & format->lost_flags ? PH_LOST_FLAGS : 0U) | (present & format->loses) |
           (w->dropped_vtables ? without_vtables : 0U);
}

ph_status ph_profile_write_with_losses(const ph_profile *profile, ph_format format,
                                       unsigned options, ph_sink sink, void *closure,
                                       unsigned *losses, ph_error *err)
{
    const ph_format_driver *driver;
    ph_transformed reshaped = {0};
    ph_writer w = {.err = err, .sink = sink, .closure = closure};
    ph_status status = ph_driver_of(format, &driver, err);
    if (status == PH_OK)
        status = check_options(profile, driver, options, err);
    if (status == PH_OK)
        status = reshape(profile, driver, options, &reshaped, err);
    if (status == PH_OK) {
        w.profile = reshaped.profile;
        w.options = options | (driver->loses & PH_LOST_VTABLES ? PH_WRITE_NO_VTABLES : 0U);
        status = ph_writer_prepare(&w);
    }
    if (status == PH_OK && w.has_hashed_names && !driver->holds_hashed_names)
        status = ph_fail(err, PH_EUNSUPPORTED,
                         "some functions are known only by their MD5 hash, which the %s format "
                         "cannot hold: use extbinary, or add a fragment that spells their names to "
                         "the same build",
                         driver->title);
    if (status == PH_OK)
        status = driver->write(&w);
    if (status == PH_OK)
        *losses = w.losses | common_losses(profile, driver, options, &w);
    ph_writer_release(&w);
    ph_profile_free(reshaped.owned);
    return status;
}

ph_status ph_profile_write(const ph_profile *profile, ph_format format, unsigned options,
                           ph_sink sink, void *closure, ph_error *err)
{
    unsigned losses;
    return ph_profile_write_with_losses(profile, format, options, sink, closure, &losses, err);
}

void ph_write_warnings(ph_format format, unsigned losses, ph_warning_sink warn, void *closure)
{
    static const struct {
        unsigned loss;
        const char *warning;
    } common[] = {
        {PH_LOST_FLAGS, "this format cannot hold the profile's flags; extbinary can"},
        {PH_LOST_ATTRIBUTES, "this format cannot hold attributes; extbinary can"},
        {PH_LOST_VTABLES, "this format cannot hold vtable counts; extbinary can"},
        {PH_OMITTED_VTABLES, "vtable counts are left out, as LLVM 21 and older cannot read them; "
                             "--vtables writes them, in extbinary or text"},
        {PH_LOST_PROBES,
         "this format cannot hold probes, so probe ids are written as line offsets"},
    };
    for (size_t i = 0; i < PH_LENGTH(common); i++) {
        if (losses & common[i].loss)
            warn(closure, common[i].warning);
    }
    const ph_format_driver *driver;
    if (ph_driver_of(format, &driver, NULL) != PH_OK || !driver->loss_warnings)
        return;
    for (size_t i = 0; driver->loss_warnings[i]; i++) {
        if (losses & (unsigned)PH_FIRST_FORMAT_LOSS << i)
            warn(closure, driver->loss_warnings[i]);
    }
}
