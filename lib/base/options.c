#include "base/options.h"

#include "base/error.h"

ph_status ph_options_overlay(void *out, size_t size, const void *given, const char *type,
                             ph_error *err)
{
    if (!given)
        return PH_OK;
    size_t given_size;
    memcpy(&given_size, given, sizeof given_size);
    if (given_size < sizeof given_size)
        return ph_fail(err, PH_EUNSUPPORTED, "%s.size is %zu: set the field to sizeof(%s)", type,
                       given_size, type);
    const unsigned char *bytes = given;
    for (size_t i = size; i < given_size; i++) {
        if (bytes[i])
            return ph_fail(err, PH_EUNSUPPORTED,
                           "%s sets a field that libprofhub " PROFHUB_VERSION " does not have",
                           type);
    }
    memcpy(out, given, given_size < size ? given_size : size);
    return PH_OK;
}

ph_status ph_options_copy(void *out, size_t size, const void *given, const char *type,
                          ph_error *err)
{
    memset(out, 0, size);
    return ph_options_overlay(out, size, given, type, err);
}

void ph_sized_fill(void *given, const void *ours, size_t size)
{
    size_t given_size = 0;
    if (given)
        memcpy(&given_size, given, sizeof given_size);
    if (given_size <= sizeof given_size)
        return;
    memset(given, 0, given_size);
    memcpy(given, ours, given_size < size ? given_size : size);
    memcpy(given, &given_size, sizeof given_size);
}
