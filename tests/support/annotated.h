/* annotated.h: a small C program whose lines a daemon knows, with samples that are easy to add. */
#ifndef TESTS_SUPPORT_ANNOTATED_H
#define TESTS_SUPPORT_ANNOTATED_H

#include "support/daemon.h"

/* The text of src/main.c. It has work() at line 5, and sparse() of 204 lines at line 14. */
const char *annotated_source(void);

/* Writes that text, and src/mix.h, into the folder `tree` of temp_dir(). Returns the folder. */
const char *annotated_tree(const char *tree, const char *main_text);

/* Compiles the tree with clang, and records its lines as that build of the profile "app". */
void annotated_record(const test_daemon *daemon, const char *tree, const char *build);

/* All three for the build "v1", with its samples. */
const char *annotated_start(const test_daemon *daemon);

#endif
