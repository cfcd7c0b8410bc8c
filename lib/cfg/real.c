#include "cfg/real.h"

#include "base/count.h"

ph_real ph_real_of(uint64_t digits, int64_t exponent)
{
    int spare = __builtin_clzll(digits);
    return (ph_real){digits << spare, exponent - spare};
}

static ph_real rounded(uint64_t digits, int64_t exponent, bool up)
{
    return up && digits == UINT64_MAX ? ph_real_of(1, exponent + 64)
                                      : (ph_real){digits + up, exponent};
}

ph_real ph_real_product(ph_real a, ph_real b)
{
    ph_uint128 product = (ph_uint128)a.digits * b.digits;
    int excess = product >> 127 ? 64 : 63;
    return rounded((uint64_t)(product >> excess), a.exponent + b.exponent + excess,
                   (product >> (excess - 1)) & 1);
}

ph_real ph_real_quotient(ph_real dividend, ph_real divisor)
{
    int lift = dividend.digits < divisor.digits ? 64 : 63;
    ph_uint128 lifted = (ph_uint128)dividend.digits << lift;
    return rounded((uint64_t)(lifted / divisor.digits), dividend.exponent - divisor.exponent - lift,
                   2 * (lifted % divisor.digits) >= divisor.digits);
}

bool ph_real_is_less(ph_real a, ph_real b)
{
    return a.exponent != b.exponent ? a.exponent < b.exponent : a.digits < b.digits;
}

uint64_t ph_real_truncate(ph_real real)
{
    if (real.exponent > 0)
        return UINT64_MAX;
    return real.exponent > -64 ? real.digits >> -real.exponent : 0;
}
