/* binary.h: what collect needs to know of the program and shared libraries that it samples. */
#ifndef PH_CLI_CONVERT_BINARY_H
#define PH_CLI_CONVERT_BINARY_H

#include "base/array.h"
#include "cli/files/debug_info.h"

#include <stdint.h>

typedef struct {
    uint64_t offset;
    uint64_t size;
    uint64_t address;
} ph_code_segment;

typedef struct {
    size_t index;          /* in its ph_binaries */
    char *name;            /* of the file with the code, for messages */
    char *real_path;       /* of the same */
    char *debug_path;      /* of a separate debug file, or NULL */
    char *dwp_path;        /* of the DWARF package of its split units, or NULL */
    bool lacks_debug_info; /* so its probes and discriminators are not known either */
    char *why_unreadable;  /* if llvm-profgen cannot read the debug info here; else NULL */
    char *build_id;        /* in hex; empty if it has none */
    bool has_probes;       /* the same for all of a ph_binaries */
    ph_discriminators discriminators;
    bool has_units; /* these three as in ph_debug_info */
    bool has_split_units;
    ph_missing_units missing_units;
    PH_ARRAY(ph_code_segment) segments;
} ph_binary;

/* The files of one build. The first names it. */
typedef PH_ARRAY(ph_binary) ph_binaries;

/* A place in the code. Outside the binaries, both fields are zero. */
typedef struct {
    const ph_binary *binary;
    uint64_t address; /* in the ELF file */
} ph_code_address;

typedef struct {
    const char *name;
    const char *path; /* NULL, unless the name does not open the file */
} ph_binary_file;

/* As ph_binaries_load(), but it also takes a binary whose debug info is not found, or cannot be
 * read on this host. */
bool ph_binaries_load_as_they_are(ph_binaries *binaries, const ph_binary_file *given, size_t count);

/* A stripped file and its debug file make one binary, whether both are named or one is found from
 * the other. So does a DWARF package, which is named *.dwp, or is BINARY.dwp. Reports a file that
 * cannot be profiled. Either way, the caller ends with ph_binaries_clear(). */
bool ph_binaries_load(ph_binaries *binaries, const char *const *names, size_t count);
void ph_binaries_clear(ph_binaries *binaries);

/* The same for one file with code and debug info, or with that in `debug_path`. No other file is
 * looked for. `name` is for messages. */
bool ph_binaries_load_one(ph_binaries *binaries, const char *name, const char *path,
                          const char *debug_path, const char *dwp_path);

/* The binary that a mapped file is, or NULL. Its build id in hex decides; if that is NULL, its
 * path, or else its file name. */
const ph_binary *ph_binaries_find(const ph_binaries *binaries, const char *id, const char *path);

/* The first whose addresses cannot be sent to a daemon, or NULL. */
const ph_binary *ph_binaries_first_without_id(const ph_binaries *binaries);

/* The ELF address of the code at an offset in the file, or 0 if none is there. */
uint64_t ph_binary_address(const ph_binary *binary, uint64_t offset);

#endif
