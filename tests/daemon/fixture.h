/* fixture.h: a store in the test's own process. */
#ifndef TESTS_DAEMON_FIXTURE_H
#define TESTS_DAEMON_FIXTURE_H

#include "common/values.h"
#include "daemon/store/append.h"
#include "proto/selection.h"
#include "support/expect.h"
#include "support/files.h"

#include <criterion/criterion.h>

/* 2024-01-01, from which the hours of a test count. */
enum { FIRST_DAY = 1704067200 };

/* Both are closed when the test ends. */
store *store_new(uint64_t dictionary_budget);
database *reader_of(const store *written);

/* The profile is "app", and the build and the workload are "default", unless they are given. */
typedef struct {
    const char *build;
    const char *workload;
    int64_t hour;
    ph_method method;
    uint64_t observations;
} fragment_labels;

/* It is freed when the test ends. */
parsed_fragment *fragment_of(const char *text, fragment_labels labels);

/* Commits one fragment, and returns its seq. */
uint64_t store_text(store *into, const char *text, fragment_labels labels);
uint64_t store_file(store *into, blob file, fragment_labels labels);

/* Of "app", from pairs of a parameter's name and its value. */
const ph_selection *selection_with(const char *const *pairs);

/* In LLVM's text format. */
const char *text_of_profile(const ph_profile *profile);

#endif
