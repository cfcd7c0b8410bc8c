/* converting.h: the daemon's converter, called with the files of a test. */
#ifndef TESTS_DAEMON_CONVERTING_H
#define TESTS_DAEMON_CONVERTING_H

#include "daemon/convert/converter.h"
#include "support/sampled.h"

/* Reads that YAML. The store is in the test's directory, unless it says otherwise. */
const config *converter_settings(const char *yaml);

/* With copies of those files. `debug` may be NULL. */
const workspace *workspace_with(const config *settings, const char *profile, const char *code,
                                const char *debug);

/* For that binary's build id, under the name "app", without any samples. */
ph_binary_addresses *addresses_of(const char *binary);
void add_trace(ph_binary_addresses *addresses, ph_trace_kind kind, ph_trace trace);

uint64_t address_of(const char *binary, const char *function);

typedef struct {
    failure why;
    blob profile;
    const char *warnings;
} converted;

converted convert(const config *settings, const workspace *files,
                  const ph_binary_addresses *addresses);

#endif
