/* store.h: looking into a store's file, and changing it behind the daemon's back. */
#ifndef TESTS_SUPPORT_STORE_H
#define TESTS_SUPPORT_STORE_H

#include "support/run.h"

#include <sqlite3.h>

/* Creates the file if need be. The caller closes it. */
sqlite3 *store_connect(const char *path);

/* Runs statements, and returns the first column of their rows, a line for each. */
const char *store_sql(const char *path, const char *sql);

/* A new file with the store of tests/stores/format-1.sql. */
const char *store_of_format_1(const char *name);

/* The same for any file in tests/stores/. */
const char *store_from_dump(const char *name, const char *dump);

/* `profhubd --verify` */
run_result store_verify(const char *path);

#endif
