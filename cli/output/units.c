#include "cli/output/units.h"

#include "base/array.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 1, 2))) static ph_label label(const char *format, ...)
{
    ph_label out;
    va_list args;
    va_start(args, format);
    vsnprintf(out.text, sizeof out.text, format, args);
    va_end(args);
    return out;
}

ph_label ph_count_label(uint64_t count, const char *noun)
{
    return label("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

ph_label ph_size_label(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1000 && unit + 1 < PH_LENGTH(units); unit++)
        size /= 1024;
    return label("%.*f %s", unit ? 1 : 0, size, units[unit]);
}

ph_label ph_duration_label(uint64_t microseconds)
{
    uint64_t seconds = microseconds / 1000000;
    uint64_t minutes = seconds / 60;
    uint64_t hours = minutes / 60;
    if (hours >= 24)
        return label("%" PRIu64 "d %" PRIu64 "h", hours / 24, hours % 24);
    if (hours)
        return label("%" PRIu64 "h %" PRIu64 "m", hours, minutes % 60);
    if (minutes)
        return label("%" PRIu64 "m %" PRIu64 "s", minutes, seconds % 60);
    if (seconds)
        return label("%.3g s", (double)microseconds / 1e6);
    if (microseconds >= 1000)
        return label("%.*f ms", microseconds < 10000 && microseconds % 1000,
                     (double)microseconds / 1e3);
    return label("%" PRIu64 " us", microseconds);
}

ph_label ph_minute_label(const char *time)
{
    const char *clock = strchr(time, 'T');
    return clock ? label("%.*s %.5s", (int)(clock - time), time, clock + 1) : label("-");
}

ph_label ph_percent_label(double share)
{
    return label("%.1f%%", share * 100);
}
