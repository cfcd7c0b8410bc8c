/* real.h: positive numbers with a significand of 64 bits, rounded as LLVM rounds them: halves up.
 *
 * LLVM's exponent ends at 2^14, where its frequencies collapse. This one does not run out. */
#ifndef PH_CFG_REAL_H
#define PH_CFG_REAL_H

#include <stdbool.h>
#include <stdint.h>

/* digits * 2^exponent, with the top bit of `digits` set. */
typedef struct {
    uint64_t digits;
    int64_t exponent;
} ph_real;

/* `digits` is above 0. */
ph_real ph_real_of(uint64_t digits, int64_t exponent);

ph_real ph_real_product(ph_real a, ph_real b);
ph_real ph_real_quotient(ph_real dividend, ph_real divisor);
bool ph_real_is_less(ph_real a, ph_real b);

/* Saturates. */
uint64_t ph_real_truncate(ph_real real);

#endif
