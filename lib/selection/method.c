#include "selection/method.h"

#include <profhub/query.h>
#include <string.h>

enum { BYTES_PER_INSTRUCTION = 4, LINES_PER_BRANCH = 4 };

static const char *const names[PH_METHODS] = {"unknown", "timer", "software", "hardware"};

const char *ph_method_name(ph_method method)
{
    return names[method];
}

bool ph_method_parse(const char *name, ph_method *out)
{
    for (ph_method method = PH_METHOD_UNKNOWN; method < PH_METHODS; method++) {
        if (strcmp(name, names[method]) == 0) {
            *out = method;
            return true;
        }
    }
    return false;
}

void ph_amount_add(ph_amount *into, ph_amount more)
{
    into->observations = ph_count_add(into->observations, more.observations);
    into->estimated_fragments = ph_count_add(into->estimated_fragments, more.estimated_fragments);
}

/* A timer sample adds at most 1 to a line, and llvm-profgen adds its instruction's size to the
 * total. A taken branch adds 1 to each line that runs before the next one. */
ph_status ph_amount_estimate(const ph_profile *fragment, ph_method method, ph_amount *out,
                             ph_error *err)
{
    ph_summary summary;
    ph_status status = ph_summary_compute(fragment, &summary, err);
    if (status != PH_OK)
        return status;
    uint64_t lines = summary.wrapped ? UINT64_MAX : summary.total_count;
    uint64_t instructions = ph_profile_samples(fragment) / BYTES_PER_INSTRUCTION;
    *out = (ph_amount){.observations = method == PH_METHOD_TIMER ? ph_count_max(lines, instructions)
                                                                 : lines / LINES_PER_BRANCH,
                       .estimated_fragments = 1};
    return PH_OK;
}

ph_method_set ph_methods_present(const ph_method_total totals[PH_METHODS])
{
    ph_method_set present = 0;
    for (ph_method method = PH_METHOD_UNKNOWN; method < PH_METHODS; method++)
        present |= totals[method].fragments ? ph_method_bit(method) : 0;
    return present;
}

/* 1 or more is enough. The unknown method has no observations, so its samples are read as the
 * timer's. */
static double sufficiency_of(const ph_method_total totals[PH_METHODS], ph_method method)
{
    if (method == PH_METHOD_UNKNOWN)
        return (double)totals[method].samples /
               (double)(BYTES_PER_INSTRUCTION * PH_ENOUGH_TIMER_SAMPLES);
    return (double)totals[method].observations /
           (double)(method == PH_METHOD_TIMER ? PH_ENOUGH_TIMER_SAMPLES : PH_ENOUGH_BRANCHES);
}

ph_method_set ph_methods_by_default(const ph_method_total totals[PH_METHODS])
{
    ph_method_set present = ph_methods_present(totals);
    ph_method_set chosen = 0;
    double most = -1;
    for (ph_method scale = PH_METHOD_HARDWARE; scale >= PH_METHOD_TIMER && most < 1; scale--) {
        ph_method_set methods = 0;
        double sum = 0;
        for (ph_method method = PH_METHOD_UNKNOWN; method < PH_METHODS; method++) {
            if (ph_method_scale(method) == scale && present & ph_method_bit(method)) {
                methods |= ph_method_bit(method);
                sum += sufficiency_of(totals, method);
            }
        }
        if (methods && sum > most) {
            chosen = methods;
            most = sum;
        }
    }
    return chosen;
}

bool ph_methods_are_thin(const ph_method_total totals[PH_METHODS], ph_method_set which)
{
    which &= ph_methods_present(totals);
    double sufficiency = 0;
    for (ph_method method = PH_METHOD_UNKNOWN; method < PH_METHODS; method++)
        sufficiency += which & ph_method_bit(method) ? sufficiency_of(totals, method) : 0;
    return which && !(which & ph_method_bit(PH_METHOD_UNKNOWN)) && sufficiency < 1;
}
