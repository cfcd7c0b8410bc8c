/* events.h: choosing the one event of a recording whose samples count. Cycles, cache misses and
 * page faults measure different things, so their sum would mean nothing. */
#ifndef PH_CLI_COLLECT_EVENTS_H
#define PH_CLI_COLLECT_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start it zeroed. */
typedef struct {
    char *chosen; /* or NULL */
    int rank;
    bool has_several;  /* in the header */
    uint64_t left_out; /* samples of the others */
} ph_events;

void ph_events_clear(ph_events *events);

/* Takes what follows "# event : name = " in the header. */
void ph_events_declare(ph_events *events, const char *description);

/* Whether a sample of the event counts. Without a header, the first event is the chosen one. */
bool ph_events_admit(ph_events *events, const char *name);

#endif
