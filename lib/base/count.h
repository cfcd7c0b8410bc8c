/* count.h: arithmetic on sample counts, which saturate. */
#ifndef PH_BASE_COUNT_H
#define PH_BASE_COUNT_H

#include <profhub/profile.h>

__extension__ typedef unsigned __int128 ph_uint128;

static inline double ph_weight_as_double(ph_weight weight)
{
    return (double)weight.numerator / (double)weight.denominator;
}

static inline uint64_t ph_count_add(uint64_t a, uint64_t b)
{
    uint64_t sum = a + b;
    return sum < a ? UINT64_MAX : sum;
}

/* Stops at 0. */
static inline uint64_t ph_count_less(uint64_t count, uint64_t taken)
{
    return count > taken ? count - taken : 0;
}

/* Rounds to nearest, halves up. */
static inline uint64_t ph_count_scale(uint64_t count, ph_weight weight)
{
    ph_uint128 scaled =
        ((ph_uint128)count * weight.numerator + weight.denominator / 2) / weight.denominator;
    return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

static inline uint64_t ph_count_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* -1, 0 or 1, for sorting. */
static inline int ph_compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Reads the decimal digits at `text`. Returns their end, or NULL if there are none or the number
 * does not fit. */
static inline const char *ph_count_scan(const char *text, const char *end, uint64_t *out)
{
    const char *at = text;
    uint64_t value = 0;
    for (; at < end && (unsigned)(*at - '0') < 10; at++) {
        if (__builtin_mul_overflow(value, 10U, &value) ||
            __builtin_add_overflow(value, (unsigned)(*at - '0'), &value))
            return NULL;
    }
    *out = value;
    return at == text ? NULL : at;
}

/* Whether the text is exactly one decimal number. */
static inline bool ph_count_parse(const char *text, size_t length, uint64_t *out)
{
    return ph_count_scan(text, text + length, out) == text + length;
}

#endif
