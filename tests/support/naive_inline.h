/* naive_inline.h: the inline-candidate ranking, worked out from text without any code of lib/. */
#ifndef TESTS_NAIVE_INLINE_H
#define TESTS_NAIVE_INLINE_H

/* Ranks every candidate of a profile in canonical text, which is what a merge writes. Returns, to
 * free(), a line for each with these fields, separated by tabs:
 *
 *   caller  location  callee  count  head_estimate  target_count  size  inlined
 *
 * A location reads "3" or "3.1", and `inlined` is 0 or 1. */
char *naive_inline_ranking(const char *profile_text);

#endif
