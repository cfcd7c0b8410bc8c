/* selection.h: the rules by which profhubd picks a build and weighs samples by their age.
 *
 * Both rules read totals only, and no clock, so the order of the input never changes the result.
 * Times are in milliseconds since 1970, and a negative time is refused with PH_EUNSUPPORTED. */
#ifndef PROFHUB_SELECTION_H
#define PROFHUB_SELECTION_H

#include <profhub/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How samples were taken, from worst to best. The numbers never change. */
typedef enum {
    PH_METHOD_UNKNOWN,
    PH_METHOD_TIMER,
    PH_METHOD_SOFTWARE, /* branches traced in software */
    PH_METHOD_HARDWARE, /* branches recorded by the processor */
    PH_METHODS          /* how many methods this release knows */
} ph_method;

/* Some fragments of one build and method, all collected on one day (UTC). */
typedef struct {
    const char *build;
    int64_t first_ms; /* when the earliest fragment was collected */
    uint64_t fragments;
    uint64_t samples; /* the sum of the fragments' ph_profile_samples() */
    ph_method method;
} ph_build_traffic;

/* The names point to those of the traffic. */
typedef struct {
    const char *build;        /* NULL without traffic */
    const char *passed_over;  /* the newest build of all, if that is not `build`; else NULL */
    double passed_over_share; /* its recent samples, against the busiest build's */
    bool was_cut;             /* that share counts outsized fragments as usual ones */
} ph_build_choice;

/* Picks the build that profhubd answers from when a query names none: the newest build that has a
 * fifth of the busiest build's samples in the last two days with samples. */
PH_API ph_status ph_default_build_find(const ph_build_traffic *traffic, size_t count,
                                       ph_build_choice *out, ph_error *err);

/* Samples that age together. profhubd keeps a window for each build, workload, method and hour, and
 * later rolls old hours up into days. */
typedef struct {
    int64_t start_ms;
    int64_t end_ms;
    uint64_t fragments;
    uint64_t samples; /* the sum of the fragments' ph_profile_samples() */
    ph_weight weight; /* {1, 1}, or the weight of the window's workload */
} ph_window;

typedef struct {
    int64_t origin_ms;        /* the time from which ages count */
    uint64_t fragments_ahead; /* those dated after the origin, which keep their weight */
} ph_decay;

/* Does what --half-life does: halves each window's weight for every `half_life_ms` between the
 * window's middle and the origin. The origin is the middle of the newest window, unless that window
 * looks like the work of a clock that runs ahead. Give the weights to ph_profile_merge_weighted().
 * A half-life of 0 is refused. A failure leaves the windows as they were. `out` may be NULL. */
PH_API ph_status ph_decay_apply(ph_window *windows, size_t count, uint64_t half_life_ms,
                                ph_decay *out, ph_error *err);

#ifdef __cplusplus
}
#endif

#endif
