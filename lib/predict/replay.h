/* replay.h: the hot inline candidates as remarks for clang's inline replay. */
#ifndef PH_PREDICT_REPLAY_H
#define PH_PREDICT_REPLAY_H

#include "predict/build_file.h"

/* Writes the calls whose count is above the threshold, in the LineDiscriminator format.
 * PH_EUNSUPPORTED, for probes or a file without lines, comes before the first piece. */
ph_status ph_replay_write(const ph_profile *profile, uint64_t hot_threshold, ph_build_file *file,
                          ph_error *err);

#endif
