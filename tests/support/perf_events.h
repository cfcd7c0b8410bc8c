/* perf_events.h: whether this machine lets a test sample. */
#ifndef TESTS_SUPPORT_PERF_EVENTS_H
#define TESTS_SUPPORT_PERF_EVENTS_H

/* Skips the test unless it may, and needs perf. */
void require_sampling(void);

/* Skips the test if profhub was built without the tracer. */
void require_tracer(void);

#endif
