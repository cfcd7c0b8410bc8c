#include "model/weighted.h"

#include "model/merge.h"

enum { PLACES = 32 };

static ph_profile *with_ids_of(const ph_profile *whole)
{
    ph_profile *profile = ph_profile_new();
    ph_id_map same_ids = {0};
    if (profile && !ph_id_map_import(&same_ids, profile, whole)) {
        ph_profile_free(profile);
        profile = NULL;
    }
    ph_id_map_clear(&same_ids);
    return profile;
}

bool ph_weighted_sum_start(ph_weighted_sum *sum, ph_profile *whole)
{
    *sum = (ph_weighted_sum){whole, with_ids_of(whole), with_ids_of(whole)};
    return sum->fractions && sum->part;
}

static uint64_t whole_of(uint64_t count, ph_weight weight)
{
    ph_uint128 scaled = (ph_uint128)count * weight.numerator / weight.denominator;
    return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

/* Rounded up, so that fractions which make exactly a half do not fall short of it. */
static uint64_t fraction_of(uint64_t count, ph_weight weight)
{
    ph_uint128 rest = (ph_uint128)count * weight.numerator % weight.denominator;
    return (uint64_t)(((rest << PLACES) + weight.denominator - 1) / weight.denominator);
}

bool ph_weighted_sum_add(ph_weighted_sum *sum, ph_weight weight)
{
    bool added = ph_profile_merge_scaled(sum->whole, sum->part, whole_of, weight) &&
                 (weight.denominator == 1 ||
                  ph_profile_merge_scaled(sum->fractions, sum->part, fraction_of, weight));
    sum->whole->saturated |= sum->part->saturated;
    ph_profile_clear_records(sum->part);
    return added;
}

bool ph_weighted_sum_round(ph_weighted_sum *sum)
{
    return ph_profile_merge_scaled(sum->whole, sum->fractions, ph_count_scale,
                                   (ph_weight){1, (uint64_t)1 << PLACES});
}

void ph_weighted_sum_clear(ph_weighted_sum *sum)
{
    ph_profile_free(sum->fractions);
    ph_profile_free(sum->part);
}

/* 2^(-part / whole) for a part below the whole, with 62 binary places, as the series of e^-x. */
static uint64_t halved_in_part(uint64_t part, uint64_t whole)
{
    const uint64_t one = (uint64_t)1 << 62;
    const uint64_t ln_2 = 0x2c5c85fdf473de6bU;
    uint64_t x = ph_count_scale(ln_2, (ph_weight){part, whole});
    uint64_t sum = one;
    for (uint64_t n = 1, term = one; term; n++) {
        term = (uint64_t)((ph_uint128)term * x / one / n);
        sum = n % 2 ? sum - term : sum + term;
    }
    return sum;
}

ph_weight ph_weight_decayed(ph_weight weight, uint64_t age, uint64_t half_life)
{
    uint64_t halvings = age / half_life;
    if (!age)
        return weight;
    if (halvings > PLACES)
        return (ph_weight){0, 1};
    uint64_t decay = ph_count_scale(halved_in_part(age % half_life, half_life),
                                    (ph_weight){1, (uint64_t)1 << (62 - PLACES + halvings)});
    ph_uint128 numerator = (ph_uint128)weight.numerator * decay;
    ph_uint128 denominator = (ph_uint128)weight.denominator << PLACES;
    while (numerator > UINT64_MAX || denominator > UINT64_MAX) {
        numerator /= 2;
        denominator /= 2;
    }
    return (ph_weight){(uint64_t)numerator, (uint64_t)denominator};
}
