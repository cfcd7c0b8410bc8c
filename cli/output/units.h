/* units.h: quantities as people read them. */
#ifndef PH_CLI_OUTPUT_UNITS_H
#define PH_CLI_OUTPUT_UNITS_H

#include <stdint.h>

/* Returned by value, for a "%s" in the same expression. */
typedef struct {
    char text[64];
} ph_label;

/* "1 file", "2 files" */
ph_label ph_count_label(uint64_t count, const char *noun);

/* "512 B", "1.5 MiB" */
ph_label ph_size_label(uint64_t bytes);

/* "80 us", "1.5 ms", "2.25 s", "3h 20m" */
ph_label ph_duration_label(uint64_t microseconds);

/* "2025-03-01 14:00", from one of the daemon's times; "-" from an empty string. */
ph_label ph_minute_label(const char *time);

/* "12.5%" */
ph_label ph_percent_label(double share);

#endif
