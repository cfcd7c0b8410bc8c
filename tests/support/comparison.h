/* comparison.h: holding a daemon's answers against llvm-profdata's and the naive ranking. */
#ifndef TESTS_SUPPORT_COMPARISON_H
#define TESTS_SUPPORT_COMPARISON_H

#include "support/daemon.h"

/* `llvm-profdata-VERSION merge --sample` on options and inputs. Returns the output's path. */
const char *llvm_merged_file(int version, const char *const *args);

/* What llvm-profdata 22 writes for them as text. */
const char *llvm_merged_text(const char *const *inputs);

/* Every attribute bit of a text profile, a line each, with the record or inlinee that has it. */
const char *attribute_bits(const char *text);

/* `reference` is the path of LLVM's own merge of what was pushed to `profile`. */
void expect_hot_list_like_llvm(const test_daemon *daemon, const char *profile,
                               const char *reference);
void expect_summary_like_llvm(const test_daemon *daemon, const char *profile,
                              const char *reference);

void expect_ranking_like_naive(const test_daemon *daemon, const char *profile, const char *text);

#endif
