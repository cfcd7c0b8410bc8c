#include "daemon/query/rewriting.h"

static bool read_steps(request *req, ph_rewrite_options *out)
{
    static const char *const layouts[] = {
        [PH_LAYOUT_KEEP] = "keep", [PH_LAYOUT_FLAT] = "flat", [PH_LAYOUT_NESTED] = "nested", NULL};
    size_t layout = PH_LAYOUT_KEEP;
    bool read = request_choice(req, "layout", layouts, &layout) &&
                request_switch(req, "infer_callers", &out->infer_callers) &&
                request_switch(req, "preinline", &out->preinline) &&
                request_switch(req, "plan", &out->preinline) &&
                request_switch(req, "merge_cold", &out->merge_cold) &&
                request_switch(req, "trim_cold", &out->trim_cold) &&
                request_switch(req, "outline_cold", &out->outline_cold);
    out->layout = (ph_layout)layout;
    return read;
}

bool read_rewrite_options(request *req, ph_rewrite_options *out)
{
    *out = ph_rewrite_defaults();
    if (!read_steps(req, out))
        return false;
    const char *preinliner = out->preinline ? NULL : "--preinline or --plan";
    bool uses_cold = out->preinline || out->merge_cold || out->trim_cold;
    const struct {
        const char *name;
        uint64_t *value;
        uint64_t min;
        uint64_t max;
        const char *missing_step;
    } numbers[] = {
        {"size_threshold", &out->preinliner.size_threshold, 0, UINT32_MAX, preinliner},
        {"growth", &out->preinliner.growth, 0, UINT32_MAX, preinliner},
        {"min_budget", &out->preinliner.min_budget, 0, UINT32_MAX, preinliner},
        {"max_budget", &out->preinliner.max_budget, 0, UINT32_MAX, preinliner},
        {"cold_frames", &out->cold_frames, 1, UINT32_MAX, out->merge_cold ? NULL : "--merge-cold"},
        {"hot_threshold", &out->thresholds.hot, 0, UINT64_MAX,
         out->outline_cold ? NULL : "--outline-cold"},
        {"cold_threshold", &out->thresholds.cold, 0, UINT64_MAX,
         uses_cold ? NULL : "--preinline, --plan, --merge-cold or --trim-cold"},
    };
    for (size_t i = 0; i < PH_LENGTH(numbers); i++) {
        const char *name = numbers[i].name;
        if (numbers[i].missing_step && request_parameter(req, name))
            return fail(&req->why, FAIL_BAD_PARAMETER, "%s is only for %s", name,
                        numbers[i].missing_step);
        if (!request_bounded(req, name, numbers[i].min, numbers[i].max, numbers[i].value))
            return false;
    }
    out->thresholds.has_hot = request_parameter(req, "hot_threshold");
    out->thresholds.has_cold = request_parameter(req, "cold_threshold");
    return out->preinliner.min_budget <= out->preinliner.max_budget ||
           fail(&req->why, FAIL_BAD_PARAMETER, "max_budget must be at least --min-budget");
}
