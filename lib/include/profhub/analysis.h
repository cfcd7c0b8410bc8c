/* analysis.h: the name under which the first release declared the functions of query.h. */
#ifndef PROFHUB_ANALYSIS_H
#define PROFHUB_ANALYSIS_H

#include <profhub/query.h>

#endif
