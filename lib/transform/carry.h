/* carry.h: moving a profile's samples to where their lines are in another source tree. */
#ifndef PH_TRANSFORM_CARRY_H
#define PH_TRANSFORM_CARRY_H

#include "source/moves.h"

/* Each sample is in one of these. A function's own samples are shared out by its lines' counts. */
typedef struct {
    uint64_t stayed;
    uint64_t moved;    /* its line, its name, or a call that it is under */
    uint64_t dropped;  /* its line or its function is gone */
    uint64_t unsure;   /* its function, or one that it is inlined into, may have another symbol */
    uint64_t unmapped; /* left as it is, since the moves do not list its function */
    uint64_t probes;   /* left as it is, since probes are not placed by line */
} ph_carry_report;

uint64_t ph_carry_report_total(const ph_carry_report *report);

/* Sets *out to a new profile, and adds to the report. The moves are sorted.
 *
 * An inlinee or a context whose call is gone goes to its function's own record, or to the shorter
 * context. What loses all its samples is left out, also from the symbol list, so that the compiler
 * takes it for unknown and not for cold. */
ph_status ph_profile_carry(const ph_profile *profile, const ph_line_moves *moves, ph_profile **out,
                           ph_carry_report *report, ph_error *err);

#endif
