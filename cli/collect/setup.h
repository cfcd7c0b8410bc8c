/* setup.h: which binaries collect samples, and whether it converts their addresses itself. */
#ifndef PH_CLI_COLLECT_SETUP_H
#define PH_CLI_COLLECT_SETUP_H

#include "cli/collect/collection.h"

/* Sets the program, the binaries and, unless addresses are to be sent, llvm-profgen. Reports its
 * own failure. */
bool ph_collection_set_up(ph_collection *c);

#endif
