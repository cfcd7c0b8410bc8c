/* values.h: times, durations, sizes, weights and switches as people type them.
 *
 * Each parser returns NULL on success, or else what it expected, for a message. */
#ifndef PH_COMMON_VALUES_H
#define PH_COMMON_VALUES_H

#include "base/count.h"

enum { PH_HOUR = 3600, PH_DAY = 24 * PH_HOUR };

/* RFC 3339, a date, Unix seconds, or an age before `now`. Without a zone it is UTC. */
const char *ph_parse_time(const char *text, int64_t now, int64_t *out);

/* Whether what ph_parse_time() makes of the text depends on `now`. */
bool ph_time_is_relative(const char *text);

/* A number with ms, s, m, h, d or w. */
const char *ph_parse_duration(const char *text, uint64_t *milliseconds);

/* A number of bytes, bare or with a unit such as KiB or MB. */
const char *ph_parse_size(const char *text, uint64_t *bytes);

const char *ph_parse_number(const char *text, uint64_t *out);

/* A decimal above 0, such as 2 or 0.25, in lowest terms. */
const char *ph_parse_weight(const char *text, ph_weight *out);

/* From 0 to 1, or from 0% to 100%. */
const char *ph_parse_share(const char *text, ph_weight *out);

const char *ph_parse_switch(const char *text, bool *out);

typedef struct {
    char text[32];
} ph_time_text;

/* RFC 3339 in UTC. */
ph_time_text ph_format_time(int64_t time);

#endif
