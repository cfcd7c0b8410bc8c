/* with_tracer.c: collecting branch records that are made in software. */
#include "cli/args/arguments.h"
#include "cli/collect/collection.h"
#include "cli/collect/traced.h"
#include "cli/output/message.h"
#include "cli/trace/tracer.h"
#include "common/random.h"

static ph_tracer *open_tracer(const ph_collection *c, ph_burst_sink sink, char **failure)
{
    const ph_perf_plan *wanted = &c->plan;
    const ph_trace_plan plan = {.targets = wanted->targets,
                                .overhead = c->overhead,
                                .frequency =
                                    ph_option_value(c->call, "frequency") ? wanted->frequency : 0,
                                .wants_stacks = wanted->wants_stacks,
                                .sink = sink};
    return ph_tracer_open(&plan, failure);
}

static bool trace(ph_collection *c, ph_tracer *tracer)
{
    int status;
    int error = ph_tracer_run(tracer, &status);
    ph_collection_end_recording(c, error, status);
    return !error;
}

static bool check_samples(const ph_collection *c, const ph_traced *traced)
{
    const ph_samples *samples = traced->samples;
    const char *failure = ph_traced_failure(traced);
    bool was_mapped = traced->was_mapped;
    if (samples->without_branches)
        ph_complain("using the timer, as tracing was not possible: %s", failure);
    else if (failure && samples->with_branches)
        ph_complain("warning: %d%% of the run could not be traced: %s",
                    (int)(100 * traced->untraceable_ticks /
                          (traced->untraceable_ticks + traced->traced_ticks)),
                    failure);
    else if (failure)
        ph_complain("cannot trace: %s; try --method timer", failure);
    else if (!was_mapped && traced->other_build)
        ph_complain("the program that ran has the build id %s, and %s has another; give --binary "
                    "the file that ran",
                    traced->other_build, traced->same_name->name);
    else if (!samples->with_branches)
        ph_collection_explain_no_samples(samples, was_mapped, "");
    if (samples->with_branches && c->plan.wants_stacks && !samples->with_callers) {
        ph_complain("--contexts needs call stacks; compile with -fno-omit-frame-pointer");
        return false;
    }
    return samples->with_branches || samples->without_branches;
}

static ph_exit deliver(ph_collection *c, const ph_traced *traced, time_t started)
{
    ph_samples *samples = traced->samples;
    ph_delivery delivery = {
        &c->binaries, c->build, samples->with_branches ? PH_METHOD_SOFTWARE : PH_METHOD_TIMER,
        samples->with_branches ? samples->branches : samples->without_branches, .time = started};
    /* No other run has the same samples. */
    ph_random_bytes(&delivery.digest, sizeof delivery.digest);
    return ph_collection_push(c, samples, traced->ticks, &delivery, false);
}

ph_exit ph_collect_with_tracer(ph_collection *c, char **failure)
{
    ph_exit status = PH_EXIT_FAILED;
    time_t started = time(NULL);
    ph_samples samples;
    ph_traced traced;
    bool is_open = ph_samples_open(&samples, &c->binaries, c->plan.wants_stacks);
    ph_burst_sink sink = ph_traced_start(&traced, &samples);
    ph_tracer *tracer = is_open ? open_tracer(c, sink, failure) : NULL;
    if (tracer && trace(c, tracer)) {
        ph_traced_finish(&traced, c->method == PH_METHOD_UNKNOWN && !c->plan.wants_stacks &&
                                      !c->binaries.items[0].has_probes);
        if (check_samples(c, &traced))
            status = deliver(c, &traced, started);
    }
    ph_traced_clear(&traced);
    ph_samples_clear(&samples);
    return status;
}
