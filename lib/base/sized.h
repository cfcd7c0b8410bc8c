/* sized.h: public structs that start with their size, so that later versions can add fields. */
#ifndef PH_BASE_SIZED_H
#define PH_BASE_SIZED_H

#include <profhub/profile.h>

/* Copies a caller's struct, which may be NULL, over ours, which holds the defaults. Fails with
 * PH_EUNSUPPORTED if its size was not set, or if it sets a field that ours lacks. */
ph_status ph_sized_read(void *ours, size_t our_size, const void *theirs, ph_error *err);

/* Fills a caller's struct, which may be NULL, as far as its size goes. Fields that ours lacks get
 * 0. */
void ph_sized_write(void *theirs, const void *ours, size_t our_size);

#endif
