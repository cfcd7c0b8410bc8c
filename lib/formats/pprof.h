/* pprof.h: what reading and writing pprof agree on. */
#ifndef PH_FORMATS_PPROF_H
#define PH_FORMATS_PPROF_H

/* The CPU time that one count stands for, whatever the period of its file. It is Go's period. */
enum { PH_PPROF_COUNT_NANOSECONDS = 10 * 1000 * 1000 };

#endif
