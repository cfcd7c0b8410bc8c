/* binaries.h: tiny programs to upload, and addresses that wait for them. */
#ifndef TESTS_SUPPORT_BINARIES_H
#define TESTS_SUPPORT_BINARIES_H

#include "support/daemon.h"

/* Compiles a program with debug info and that build id to a path in temp_dir(), and returns it. */
const char *binary_build(const char *path, const char *build_id);

/* A copy in the same place under `directory`, with so many more bytes, which do not compress. */
const char *binary_padded(const char *binary, const char *directory, size_t bytes);

/* Pushes one fragment with seven samples at the start of main(). */
json_object *push_addresses(const test_daemon *daemon, const char *target, const char *binary,
                            const char *build_id);

/* In hex. */
const char *sha256_of(blob content);

/* The stored binaries' sha256, a line for each. */
const char *stored_binaries(const test_daemon *daemon);

#endif
