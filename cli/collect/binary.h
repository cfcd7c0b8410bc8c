/* binary.h: what collect needs to know of the program or shared library that it samples. */
#ifndef PH_CLI_COLLECT_BINARY_H
#define PH_CLI_COLLECT_BINARY_H

#include "base/array.h"

#include <stdint.h>

typedef struct {
    uint64_t offset;
    uint64_t size;
    uint64_t address;
} ph_code_segment;

typedef struct {
    const char *name;
    char *real_path;
    char *build_id; /* in hex; empty if it has none */
    bool has_probes;
    PH_ARRAY(ph_code_segment) segments;
} ph_binary;

/* Reports a file that cannot be profiled. Either way, the caller ends with ph_binary_clear(). */
bool ph_binary_load(ph_binary *binary, const char *name);
void ph_binary_clear(ph_binary *binary);

/* The ELF address of the code at an offset in the file, or 0 if none is there. */
uint64_t ph_binary_address(const ph_binary *binary, uint64_t offset);

/* Whether this is how perf writes its build id. */
bool ph_binary_has_id(const ph_binary *binary, const char *id);

/* Whether the path ends in its file name. */
bool ph_binary_has_name(const ph_binary *binary, const char *path);

#endif
