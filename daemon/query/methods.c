#include "daemon/query/methods.h"

#include <inttypes.h>

void methods_add(method_totals *self, const window_info *window)
{
    extent_add(&self->of[window->method], window);
}

bool methods_equal(const method_totals *a, const method_totals *b)
{
    for (ph_method method = PH_METHOD_UNKNOWN; method < PH_METHODS; method++) {
        const extent *left = &a->of[method];
        const extent *right = &b->of[method];
        if (left->fragments != right->fragments || left->samples != right->samples ||
            memcmp(&left->amount, &right->amount, sizeof left->amount) != 0)
            return false;
    }
    return true;
}

ph_method_set methods_present(const method_totals *self)
{
    ph_method_set present = 0;
    for (ph_method method = PH_METHOD_UNKNOWN; method < PH_METHODS; method++)
        present |= self->of[method].fragments ? ph_method_bit(method) : 0;
    return present;
}

static double sufficiency_of(const method_totals *self, ph_method method)
{
    const extent *total = &self->of[method];
    return ph_method_sufficiency(method, total->amount.observations, total->samples);
}

ph_method_set methods_by_default(const method_totals *self)
{
    double sufficiency[PH_METHODS];
    for (ph_method method = PH_METHOD_UNKNOWN; method < PH_METHODS; method++)
        sufficiency[method] = sufficiency_of(self, method);
    return ph_choose_methods(methods_present(self), sufficiency);
}

bool methods_are_thin(const method_totals *self, ph_method_set which)
{
    which &= methods_present(self);
    double sufficiency = 0;
    for (ph_method method = PH_METHOD_UNKNOWN; method < PH_METHODS; method++)
        sufficiency += which & ph_method_bit(method) ? sufficiency_of(self, method) : 0;
    return which && !(which & ph_method_bit(PH_METHOD_UNKNOWN)) && sufficiency < 1;
}

static const char *number_in_words(uint64_t number, catalog *strings)
{
    if (number < 1000000)
        return catalog_format(strings, "%" PRIu64, number);
    if (number < 999950000)
        return catalog_format(strings, "%.1f million", (double)number / 1e6);
    return catalog_format(strings, "%.1f billion", (double)number / 1e9);
}

static const char *describe_one(const extent *total, ph_method method, catalog *strings)
{
    static const char *const units[PH_METHODS][2] = {
        [PH_METHOD_UNKNOWN] = {"fragment of unknown method", "fragments of unknown method"},
        [PH_METHOD_TIMER] = {"timer sample", "timer samples"},
        [PH_METHOD_SOFTWARE] = {"branch traced in software", "branches traced in software"},
        [PH_METHOD_HARDWARE] = {"branch recorded by hardware", "branches recorded by hardware"}};
    uint64_t number = method ? total->amount.observations : total->fragments;
    return catalog_format(strings, "%s%s %s", total->amount.estimated_fragments ? "about " : "",
                          number_in_words(number, strings), units[method][number != 1]);
}

const char *methods_describe(const method_totals *self, ph_method_set which, catalog *strings)
{
    const char *text = "";
    which &= methods_present(self);
    for (ph_method method = PH_METHODS; method-- > PH_METHOD_UNKNOWN;) {
        if (!(which & ph_method_bit(method)))
            continue;
        which &= ~ph_method_bit(method);
        const char *separator = which ? ", " : " and ";
        text = catalog_format(strings, "%s%s%s", text, *text ? separator : "",
                              describe_one(&self->of[method], method, strings));
    }
    return text;
}

void methods_put_amount(json_object *out, ph_method method, ph_amount amount)
{
    put_count_if(out, "observations", method != PH_METHOD_UNKNOWN, amount.observations);
    put_bool(out, "estimated", amount.estimated_fragments);
}

void methods_put(const method_totals *self, ph_method_set which, json_object *out, const char *key)
{
    json_object *methods = put_array(out, key);
    which &= methods_present(self);
    for (ph_method method = PH_METHODS; method-- > PH_METHOD_UNKNOWN;) {
        if (!(which & ph_method_bit(method)))
            continue;
        json_object *item = append_object(methods);
        put_text(item, "name", ph_method_name(method));
        put_count(item, "fragments", self->of[method].fragments);
        put_count(item, "samples", self->of[method].samples);
        methods_put_amount(item, method, self->of[method].amount);
    }
}
