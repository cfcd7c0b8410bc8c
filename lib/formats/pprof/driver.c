/* driver.c: the format of Google's pprof. */
#include "formats/shared/driver.h"
#include "formats/pprof/pprof.h"
#include "formats/pprof/pprof_file.h"

const ph_format_driver ph_pprof_driver = {
    .info = {.format = PH_FORMAT_PPROF,
             .name = "pprof",
             .description = "gzipped stack samples, for go build -pgo and the pprof tool"},
    .title = "pprof",
    .detect = ph_is_pprof,
    .read = ph_read_pprof,
    .write = ph_write_pprof,
    .lost_flags = PH_EXTBINARY_FLAGS,
    .loses = PH_LOST_VTABLES | PH_LOST_PROBES,
    /* The calls are all that Go's compiler takes from a profile. */
    .export_defaults = {.keep_calls = true},
};
