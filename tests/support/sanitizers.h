/* sanitizers.h: every test runs under every sanitizer, unless the test calls one of these. */
#ifndef TESTS_SUPPORT_SANITIZERS_H
#define TESTS_SUPPORT_SANITIZERS_H

#include <stdbool.h>

bool is_sanitized(void);

/* Each skips the test in such a build, in CI too. ./dev sanitize lists the test with `reason`. */
void skip_under_sanitizers(const char *reason);
void skip_under_tsan(const char *reason);

/* The same for a whole suite, as in SKIP_SUITE(go, under_sanitizers, "the time is spent in Go"). */
#define SKIP_SUITE(suite, when, reason)                                                            \
    static void skip_suite_##suite(void)                                                           \
    {                                                                                              \
        skip_##when(reason);                                                                       \
    }                                                                                              \
    TestSuite(suite, .init = skip_suite_##suite)

#endif
