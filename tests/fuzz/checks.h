/* checks.h: what the fuzz targets and their seeds share. */
#ifndef TESTS_FUZZ_CHECKS_H
#define TESTS_FUZZ_CHECKS_H

#include "model/merge.h"

_Noreturn void check_failed(const char *condition, const char *file, int line);

#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))

bool same_bytes(const ph_buffer *a, const ph_buffer *b);

/* A refusal blames the input, in words that are safe to show. */
void check_refusal(ph_status status, const ph_error *err);

/* The text must be valid. */
ph_profile *profile_from(const char *text);

/* False if the format cannot hold the profile. */
bool put_profile(ph_buffer *out, const ph_profile *profile, ph_format format, unsigned options);

/* Appends one gzip member. */
void put_gzip(ph_buffer *out, const void *data, size_t size);

/* Asks for the summary, the hot functions and the candidates. */
void analyse(const ph_profile *profile);

#endif
