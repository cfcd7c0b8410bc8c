/* sampled.h: a small program for collect to sample. */
#ifndef TESTS_SUPPORT_SAMPLED_H
#define TESTS_SUPPORT_SAMPLED_H

#include "support/daemon.h"

/* main() forks. The child prints its id and calls spin() for argv[1] milliseconds of CPU time. The
 * parent then prints "done" on standard error, and exits with argv[2]. With -DONLY_MAIN or
 * -DONLY_SPIN the file has just that function. With -DMOSTLY_ASLEEP it pauses between calls. */
const char *sampled_source(void);

/* Compiles it with clang 22, debug info and a build id, into temp_dir(). `flags` may be NULL. */
const char *sampled_build(const char *name, const char *const *flags);

/* Runs the command under perf's timer, and returns the path of the recording. Skips the test
 * where perf may not sample. */
const char *sampled_record(const char *const *command);

/* Strips the binary of its symbols and debug info, which go to BINARY.dbg, and links it to that
 * file. Returns its path. */
const char *split_debug_file(const char *binary);

const char *build_id_of(const char *binary);

/* Makes an empty directory and points TMPDIR at it. */
const char *watch_temporary_files(void);
void expect_empty_directory(const char *path);

/* Status 1, and `cause` on standard error. */
#define expect_failure(result, cause) expect_failure_at(HERE, result, cause)
void expect_failure_at(const char *place, run_result result, const char *cause);

#endif
