/* pprof.h: the format of Google's pprof, which Go's compiler reads. */
#ifndef PH_FORMATS_PPROF_PPROF_H
#define PH_FORMATS_PPROF_PPROF_H

#include "formats/shared/reader.h"
#include "formats/shared/writer.h"

/* The CPU time that one count stands for, whatever the period of its file. It is Go's period. */
enum { PH_PPROF_COUNT_NANOSECONDS = 10 * 1000 * 1000 };

ph_status ph_read_pprof(ph_reader *reader, const void *data, size_t size);
ph_status ph_write_pprof(ph_writer *writer);

#endif
