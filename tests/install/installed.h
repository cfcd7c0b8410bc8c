/* installed.h: a copy of profhub under a prefix in the test's directory. */
#ifndef TESTS_INSTALL_INSTALLED_H
#define TESTS_INSTALL_INSTALLED_H

#include "support/daemon.h"

/* Installs the build that these tests belong to, and returns the prefix. */
const char *install_this_build(void);

/* These use nothing but what is under the prefix, and work in the test's directory. */
void expect_main_job_to_run(const char *prefix);
void expect_library_to_link(const char *prefix);

/* Compiles examples/library with pkg-config, and returns the program. */
const char *build_library_example(const char *prefix);

#endif
