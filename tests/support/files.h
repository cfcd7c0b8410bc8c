/* files.h: the files that a test makes or needs. A failure here fails the test. */
#ifndef TESTS_SUPPORT_FILES_H
#define TESTS_SUPPORT_FILES_H

#include "support/scope.h"

#include <stdbool.h>

/* The test's own directory, removed when it ends. The first call also points HOME, XDG_* and
 * PROFHUB_SOCKET into it, so that no test can reach the user's or the machine's daemon. */
const char *temp_dir(void);
const char *temp_path(const char *name);

/* Both write a file in temp_dir() and return its path. */
const char *temp_file(const char *name, blob content);
const char *temp_text(const char *name, const char *text);

void file_write(const char *path, blob content);
blob file_read(const char *path);
bool file_exists(const char *path);

/* The paths that match a glob pattern, sorted and ended by NULL. There is at least one. */
const char *const *files_matching(const char *pattern);

const char *source_path(const char *relative);

/* "profhubd" or "profhub": the one built with the tests, or the one in $PROFHUB_PROGRAMS. */
const char *program_path(const char *name);

/* Where their subject is missing these skip the test, or fail it if CI=true.
 * The corpus is $PROFHUB_CORPUS, or ../shared/corpus beside the source tree. */
void require_tool(const char *name);
void require_corpus(void);
void require_root(void);

/* Calls require_corpus(). */
const char *corpus_path(const char *relative);

#endif
