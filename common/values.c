#include "common/values.h"

#include "base/array.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

/* Reads a decimal such as 1.5 exactly. Returns what follows it, or NULL. */
static const char *scan_decimal(const char *text, ph_weight *out)
{
    enum { MAX_PLACES = 9 };
    *out = (ph_weight){0, 1};
    size_t digits = 0;
    size_t places = 0;
    bool in_fraction = false;
    for (; isdigit((unsigned char)*text) || (*text == '.' && !in_fraction); text++) {
        if (*text == '.') {
            in_fraction = true;
            continue;
        }
        digits++;
        places += in_fraction;
        out->denominator *= in_fraction ? 10 : 1;
        if (places > MAX_PLACES || __builtin_mul_overflow(out->numerator, 10U, &out->numerator) ||
            __builtin_add_overflow(out->numerator, (unsigned)(*text - '0'), &out->numerator))
            return NULL;
    }
    return digits ? text : NULL;
}

typedef struct {
    const char *name;
    uint64_t factor;
} unit;

static bool parse_quantity(const char *text, const unit *units, size_t count, uint64_t *out)
{
    ph_weight number;
    text = scan_decimal(text, &number);
    for (size_t i = 0; text && i < count; i++) {
        if (strcasecmp(skip_spaces(text), units[i].name) == 0) {
            *out = ph_count_scale(units[i].factor, number);
            return *out <= INT64_MAX;
        }
    }
    return false;
}

const char *ph_parse_duration(const char *text, uint64_t *milliseconds)
{
    enum { SECOND = 1000 };
    static const unit units[] = {{"ms", 1},
                                 {"s", SECOND},
                                 {"m", 60 * SECOND},
                                 {"min", 60 * SECOND},
                                 {"h", PH_HOUR * SECOND},
                                 {"d", PH_DAY * SECOND},
                                 {"w", 7 * PH_DAY * SECOND}};
    if (*text && text[strlen(text) - 1] == 'M')
        return "a duration in min for minutes or d for days (M could be minutes or months)";
    return parse_quantity(text, units, PH_LENGTH(units), milliseconds)
               ? NULL
               : "a duration with its unit, such as 30s, 90m or 7d";
}

const char *ph_parse_size(const char *text, uint64_t *bytes)
{
    static const unit units[] = {{"", 1},          {"B", 1},          {"K", 1 << 10},
                                 {"KiB", 1 << 10}, {"KB", 1000},      {"M", 1 << 20},
                                 {"MiB", 1 << 20}, {"MB", 1000000},   {"G", 1 << 30},
                                 {"GiB", 1 << 30}, {"GB", 1000000000}};
    bool fraction_of_a_byte = strchr(text, '.') && !strpbrk(text, "KMGkmg");
    return !fraction_of_a_byte && parse_quantity(text, units, PH_LENGTH(units), bytes)
               ? NULL
               : "a size such as 64KiB or 256MiB";
}

const char *ph_parse_number(const char *text, uint64_t *out)
{
    return ph_count_parse(text, strlen(text), out) ? NULL : "a whole number";
}

const char *ph_parse_weight(const char *text, ph_weight *out)
{
    text = scan_decimal(text, out);
    if (!text || *text || !out->numerator)
        return "a weight above 0 with at most 9 decimal places, such as 2 or 0.5";
    uint64_t divisor = out->numerator;
    for (uint64_t rest = out->denominator; rest;) {
        uint64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    *out = (ph_weight){out->numerator / divisor, out->denominator / divisor};
    return NULL;
}

const char *ph_parse_share(const char *text, ph_weight *out)
{
    text = scan_decimal(text, out);
    text = text ? skip_spaces(text) : NULL;
    bool is_percent = text && *text == '%';
    out->denominator *= is_percent ? 100 : 1;
    return text && !*skip_spaces(text + is_percent) && out->numerator <= out->denominator
               ? NULL
               : "a share from 0 to 1, such as 0.9 or 90%";
}

const char *ph_parse_switch(const char *text, bool *out)
{
    static const char *const on[] = {"", "1", "true", "yes", "on"};
    static const char *const off[] = {"0", "false", "no", "off"};
    for (size_t i = 0; i < PH_LENGTH(on); i++) {
        *out = strcasecmp(text, on[i]) == 0;
        if (*out || (i < PH_LENGTH(off) && strcasecmp(text, off[i]) == 0))
            return NULL;
    }
    return "true or false";
}

/* Returns the end of the first format that matches, or NULL. */
static const char *scan_any(const char *text, const char *first, const char *second, struct tm *out)
{
    const char *end = strptime(text, first, out);
    return end ? end : strptime(text, second, out);
}

static bool parse_zone(const char *text, long *seconds_east)
{
    const char *zone = skip_spaces(text);
    *seconds_east = 0;
    if (!*zone || strcasecmp(zone, "Z") == 0 || strcasecmp(zone, "UTC") == 0)
        return true;
    /* In a URL, a plus sign that nobody escaped arrives as a space. */
    char signed_zone[sizeof "+00:00"] = "+";
    size_t start = zone != text && isdigit((unsigned char)*zone);
    if (start + strlen(zone) >= sizeof signed_zone)
        return false;
    memcpy(signed_zone + start, zone, strlen(zone) + 1);
    struct tm fields = {0};
    const char *end = strptime(signed_zone, "%z", &fields);
    *seconds_east = fields.tm_gmtoff;
    return end && !*end;
}

static bool parse_calendar(const char *text, int64_t *out)
{
    struct tm fields = {0};
    const char *rest =
        strspn(text, "0123456789") == 4 ? scan_any(text, "%Y-%m-%d", "%Y/%m/%d", &fields) : NULL;
    if (rest && *rest && strchr("Tt ", *rest)) {
        rest = scan_any(rest + 1, "%H:%M:%S", "%H:%M", &fields);
        if (rest && *rest == '.')
            rest += 1 + strspn(rest + 1, "0123456789");
    }
    long seconds_east;
    if (!rest || !parse_zone(rest, &seconds_east))
        return false;
    int day = fields.tm_mday;
    fields.tm_sec = fields.tm_sec > 59 ? 59 : fields.tm_sec;
    *out = timegm(&fields) - seconds_east;
    return fields.tm_mday == day; /* timegm() turns 30 February into March */
}

const char *ph_parse_time(const char *text, int64_t now, int64_t *out)
{
    const int64_t year_10000 = 253402300800;
    ph_weight number;
    uint64_t age;
    const char *after_number = scan_decimal(text, &number);
    if (after_number && !*after_number) {
        size_t digits = strlen(text);
        if (!strchr(text, '.') && digits >= strlen("2024") && digits <= strlen("20240131"))
            return "a date with dashes, such as 2024-01-31 (so few digits could also be seconds)";
        if (number.numerator / number.denominator >= (uint64_t)year_10000)
            return "Unix time in seconds, not in a smaller unit";
        *out = (int64_t)(number.numerator / number.denominator);
    } else if (strcasecmp(text, "now") == 0) {
        *out = now;
    } else if (!ph_parse_duration(text, &age)) {
        *out = now - (int64_t)(age / 1000);
    } else if (after_number && strcmp(skip_spaces(after_number), "M") == 0) {
        return ph_parse_duration(text, &age);
    } else if (!parse_calendar(text, out)) {
        return "a time such as 2024-01-31T12:00:00Z, a date with the year first such as "
               "2024-01-31, Unix seconds, or an age such as 7d";
    }
    return *out < 0 ? "a time after 1970" : NULL;
}

bool ph_time_is_relative(const char *text)
{
    uint64_t age;
    return strcasecmp(text, "now") == 0 || !ph_parse_duration(text, &age);
}

ph_time_text ph_format_time(int64_t time)
{
    ph_time_text out = {""};
    struct tm fields;
    time_t seconds = time;
    if (gmtime_r(&seconds, &fields))
        strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%SZ", &fields);
    return out;
}
