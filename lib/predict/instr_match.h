/* instr_match.h: which record of an instrumentation profile each sampled function belongs to. */
#ifndef PH_PREDICT_INSTR_MATCH_H
#define PH_PREDICT_INSTR_MATCH_H

#include "formats/instr/instr.h"
#include "model/profile.h"

/* Static functions of several files have that name. */
#define PH_AMBIGUOUS (PH_NONE - 1)

/* By name id: the position of the record, PH_NONE or PH_AMBIGUOUS. A name with several hashes has
 * no record. `with_statics` also finds "file.c;name" by "name". Returns an array to free(), or
 * NULL. */
uint32_t *ph_instr_match(const ph_profile *samples, const ph_instr_profile *instr,
                         bool with_statics);

#endif
