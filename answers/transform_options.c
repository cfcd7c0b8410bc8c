#include "answers/transform_options.h"

static bool read_steps(const parameter_list *given, ph_transform_options *out, failure *why)
{
    size_t layout = PH_LAYOUT_KEEP;
    bool read = parameter_choice_by(given, "layout", ph_layout_name, &layout, why);
    out->layout = (ph_layout)layout;
    out->infer_callers = parameter_switch(given, "infer_callers");
    out->preinline = parameter_switch(given, "preinline") || parameter_switch(given, "plan");
    out->merge_cold = parameter_switch(given, "merge_cold");
    out->trim_cold = parameter_switch(given, "trim_cold");
    out->outline_cold = parameter_switch(given, "outline_cold");
    out->function = parameter_value(given, "function");
    out->no_function = parameter_value(given, "no_function");
    return read;
}

bool read_transform_options(const parameter_list *given, ph_transform_options *out, failure *why)
{
    ph_transform_options_init(out, sizeof *out);
    if (!read_steps(given, out, why))
        return false;
    const char *preinliner = out->preinline ? NULL : "--preinline or --plan";
    bool uses_cold = out->preinline || out->merge_cold || out->trim_cold;
    const struct {
        const char *name;
        uint64_t *value;
        const char *missing_step;
    } numbers[] = {
        {"size_threshold", &out->size_threshold, preinliner},
        {"growth", &out->growth, preinliner},
        {"min_budget", &out->min_budget, preinliner},
        {"max_budget", &out->max_budget, preinliner},
        {"cold_frames", &out->cold_frames, out->merge_cold ? NULL : "--merge-cold"},
        {"hot_threshold", &out->hot_threshold, out->outline_cold ? NULL : "--outline-cold"},
        {"cold_threshold", &out->cold_threshold,
         uses_cold ? NULL : "--preinline, --plan, --merge-cold or --trim-cold"},
    };
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        const char *name = numbers[i].name;
        if (numbers[i].missing_step && parameter_value(given, name))
            return fail(why, FAIL_BAD_PARAMETER, "%s is only for %s", name,
                        numbers[i].missing_step);
        *numbers[i].value = parameter_number(given, name, *numbers[i].value);
    }
    out->has_hot_threshold = parameter_value(given, "hot_threshold");
    out->has_cold_threshold = parameter_value(given, "cold_threshold");
    return out->min_budget <= out->max_budget ||
           fail(why, FAIL_BAD_PARAMETER, "max_budget must be at least --min-budget");
}
