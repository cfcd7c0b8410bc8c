/* units.h: whether llvm-profgen can use the units of a binary's debug info. Each function reports
 * why not. */
#ifndef PH_CLI_CONVERT_UNITS_H
#define PH_CLI_CONVERT_UNITS_H

#include "cli/convert/binary.h"

typedef PH_ARRAY(const char *) ph_package_names;

bool ph_is_package_name(const char *name);

/* Sets what the binary has of ph_debug_info. Unless `given` is NULL, it sets `dwp_path` too: to the
 * one of those that has the binary's split units, or else to a package beside the binary. */
bool ph_binary_read_units(ph_binary *binary, const ph_package_names *given);

/* The same, but a fault that another copy of the debug info need not have only sets
 * `why_unreadable`. So do .dwo files that are missing for most of the code. */
bool ph_binary_try_units(ph_binary *binary, const ph_package_names *given);

bool ph_packages_are_used(const ph_package_names *given, const ph_binaries *binaries);

#endif
