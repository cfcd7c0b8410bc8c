/* progress.h: a bar on standard error, if that is a terminal and the work takes a while. */
#ifndef PH_CLI_OUTPUT_PROGRESS_H
#define PH_CLI_OUTPUT_PROGRESS_H

#include <stddef.h>
#include <stdint.h>

/* Cheap enough to call for every file: it redraws ten times a second at most. */
void ph_progress_show(size_t files_done, size_t files, uint64_t bytes);

/* Makes way for other output. */
void ph_progress_erase(void);

#endif
