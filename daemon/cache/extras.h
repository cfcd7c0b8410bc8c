/* extras.h: what a merged selection loads only for those who ask. */
#ifndef PROFHUBD_CACHE_EXTRAS_H
#define PROFHUBD_CACHE_EXTRAS_H

enum { WITH_SYMBOLS = 1, WITH_ESTIMATED_CALLS = 2, ALL_EXTRAS = 3 };

#endif
