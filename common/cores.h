/* cores.h: how many threads can run at once. */
#ifndef PH_COMMON_CORES_H
#define PH_COMMON_CORES_H

/* The cores that this process may use, as nproc(1) counts them. At least 1. */
unsigned ph_core_count(void);

#endif
