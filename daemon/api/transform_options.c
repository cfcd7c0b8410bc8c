#include "daemon/api/transform_options.h"

static bool read_steps(request *req, ph_transform_options *out)
{
    size_t layout = PH_LAYOUT_KEEP;
    bool read = request_choice_by(req, "layout", ph_layout_name, &layout);
    out->layout = (ph_layout)layout;
    out->infer_callers = request_switch(req, "infer_callers");
    out->preinline = request_switch(req, "preinline") || request_switch(req, "plan");
    out->merge_cold = request_switch(req, "merge_cold");
    out->trim_cold = request_switch(req, "trim_cold");
    out->outline_cold = request_switch(req, "outline_cold");
    out->function = request_parameter(req, "function");
    out->no_function = request_parameter(req, "no_function");
    return read;
}

bool read_transform_options(request *req, ph_transform_options *out)
{
    ph_transform_options_init(out, sizeof *out);
    if (!read_steps(req, out))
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
        if (numbers[i].missing_step && request_parameter(req, name))
            return fail(&req->why, FAIL_BAD_PARAMETER, "%s is only for %s", name,
                        numbers[i].missing_step);
        *numbers[i].value = request_number(req, name, *numbers[i].value);
    }
    out->has_hot_threshold = request_parameter(req, "hot_threshold");
    out->has_cold_threshold = request_parameter(req, "cold_threshold");
    return out->min_budget <= out->max_budget ||
           fail(&req->why, FAIL_BAD_PARAMETER, "max_budget must be at least --min-budget");
}
