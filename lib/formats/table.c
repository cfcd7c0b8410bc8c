#include "formats/table.h"

#include <assert.h>
#include <strings.h>

#define ADDRESS_OF_DRIVER(name) &ph_##name##_driver,
static const ph_format_driver *const drivers[] = {PH_EACH_FORMAT(ADDRESS_OF_DRIVER)};

const ph_format_info *ph_format_at(size_t format)
{
    if (format >= PH_LENGTH(drivers))
        return NULL;
    assert((size_t)drivers[format]->info.format == format);
    return &drivers[format]->info;
}

const ph_format_info *ph_format_find(const char *name)
{
    for (size_t i = 0; i < PH_LENGTH(drivers); i++) {
        if (strcasecmp(name, drivers[i]->info.name) == 0)
            return ph_format_at(i);
    }
    return NULL;
}

ph_status ph_driver_of(ph_format format, const ph_format_driver **out, ph_error *err)
{
    if (!ph_format_at(format))
        return ph_fail(err, PH_EUNSUPPORTED, "unknown format %d", (int)format);
    *out = drivers[format];
    return PH_OK;
}

const ph_format_driver *ph_driver_for_file(const void *data, size_t size)
{
    const ph_format_driver *guess = NULL;
    const ph_format_driver *fallback = NULL;
    for (size_t i = 0; i < PH_LENGTH(drivers); i++) {
        const ph_format_driver *driver = drivers[i];
        if (!driver->detect)
            fallback = driver;
        else if (driver->has_magic && driver->detect(data, size))
            return driver;
        else if (!driver->has_magic && !guess && driver->detect(data, size))
            guess = driver;
    }
    assert(fallback);
    return guess ? guess : fallback;
}
