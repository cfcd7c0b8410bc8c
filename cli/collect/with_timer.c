/* with_timer.c: collecting a timer's samples. */
#include "cli/collect/collection.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "cli/trace/timer.h"
#include "common/random.h"

#include <stdlib.h>

static void take_event(void *closure, const ph_timer_event *event)
{
    const ph_recording *recording = closure;
    ph_mappings *mappings = recording->mappings;
    if (event->kind == PH_TIMER_MAP) {
        ph_mappings_map(mappings, event->process,
                        (ph_mapping){event->address, event->size, event->offset}, event->build_id,
                        event->path);
    } else if (event->kind == PH_TIMER_FORK) {
        ph_mappings_fork(mappings, event->parent, event->process);
    } else if (event->kind == PH_TIMER_EXEC) {
        ph_mappings_exec(mappings, event->process);
    } else {
        ph_code_address place = ph_mappings_resolve(mappings, event->process, event->address);
        const char *path = ph_mappings_path_at(mappings, event->process, event->address);
        ph_samples_add(recording->samples, &(ph_sample){.stack = {&place, 1, 1}, .path = path});
    }
}

static bool record(ph_collection *c, ph_recording *recording)
{
    char *why;
    ph_timer *timer =
        ph_timer_open(&c->plan.targets, c->plan.frequency, take_event, recording, &why);
    if (!timer) {
        ph_complain("%s", why);
        free(why);
        return false;
    }
    int status;
    uint64_t lost;
    int error = ph_timer_run(timer, &status, &lost);
    ph_collection_end_recording(c, error, status);
    if (lost)
        ph_complain("warning: the kernel dropped %s that were not read in time; lower --frequency",
                    ph_count_label(lost, "event").text);
    return !error;
}

ph_exit ph_collect_with_timer(ph_collection *c)
{
    if (!ph_collection_can_do_without_branches(c, "the timer"))
        return PH_EXIT_FAILED;
    ph_mappings mappings;
    ph_mappings_init(&mappings, &c->binaries);
    ph_samples samples;
    ph_recording recording = {.mappings = &mappings, .samples = &samples, .time = time(NULL)};
    /* No other run has the same samples. */
    ph_random_bytes(&recording.digest, sizeof recording.digest);
    ph_exit status = ph_samples_open(&samples, &c->binaries, false) && record(c, &recording)
                         ? ph_collection_push_recording(c, &recording)
                         : PH_EXIT_FAILED;
    ph_samples_clear(&samples);
    ph_mappings_clear(&mappings);
    return status;
}
