/* script.h: reading the text that 'perf script' prints. */
#ifndef PH_CLI_COLLECT_SCRIPT_H
#define PH_CLI_COLLECT_SCRIPT_H

#include "cli/collect/recording.h"

/* Sets the time if the header tells it, and a digest that does not depend on which fields were
 * printed. Reports a line that it cannot read. */
bool ph_script_read(ph_recording *script, FILE *text);

#endif
