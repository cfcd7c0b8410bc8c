/* profiles.h: shorthands for tests that call the library. Each ends the test if its call fails.
 *
 * Blobs last until the test ends; profiles are the caller's to free. */
#ifndef TESTS_UNIT_PROFILES_H
#define TESTS_UNIT_PROFILES_H

#include "support/expect.h"

#include <profhub/analysis.h>

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LARGEST "18446744073709551615"

static inline char *writable(blob file)
{
    return (char *)file.data;
}

/* What is printed to the stream is in *out after finish_blob(). */
static inline FILE *start_blob(blob *out)
{
    FILE *stream = open_memstream((char **)&out->data, &out->size);
    if (!stream)
        abort();
    return stream;
}

static inline void finish_blob(FILE *stream, const blob *out)
{
    if (fclose(stream) != 0)
        abort();
    keep_with((char *)out->data, free);
}

/* Reads from an exact copy, so that a sanitizer sees any read past the end. */
static inline ph_status try_add(ph_profile *profile, blob file, const ph_limits *limits,
                                ph_error *err)
{
    char *copy = file.size ? malloc(file.size) : NULL;
    if (copy)
        memcpy(copy, file.data, file.size);
    ph_status status = ph_profile_add(profile, copy, file.size, limits, err);
    free(copy);
    return status;
}

static inline void add_blob(ph_profile *profile, blob file)
{
    ph_error err = {0};
    ph_status status = try_add(profile, file, NULL, &err);
    cr_assert_eq(status, PH_OK, "line %zu, offset %zu: %s", err.line, err.offset, err.message);
}

static inline ph_profile *profile_of_blob(blob file)
{
    ph_profile *profile = ph_profile_new();
    add_blob(profile, file);
    return profile;
}

static inline ph_profile *profile_of(const char *text)
{
    return profile_of_blob(blob_of(text));
}

static inline bool write_to_stream(void *stream, const void *data, size_t size)
{
    return fwrite(data, 1, size, stream) == size;
}

static inline blob written(const ph_profile *profile, ph_format format, unsigned options)
{
    blob file;
    ph_error err = {0};
    FILE *stream = start_blob(&file);
    ph_status status = ph_profile_write(profile, format, options, write_to_stream, stream, &err);
    finish_blob(stream, &file);
    cr_assert_eq(status, PH_OK, "%s", err.message);
    return file;
}

static inline blob converted(const char *text, ph_format format, unsigned options)
{
    ph_profile *profile = profile_of(text);
    blob file = written(profile, format, options);
    ph_profile_free(profile);
    return file;
}

static inline void expect_profile(const ph_profile *profile, const char *expected)
{
    expect_same(written(profile, PH_FORMAT_TEXT, 0), blob_of(expected));
}

static inline void expect_reads_as(blob file, const char *expected)
{
    ph_profile *profile = profile_of_blob(file);
    expect_profile(profile, expected);
    ph_profile_free(profile);
}

/* Expects `cause` in the message, and nothing of the file in the profile. */
static inline ph_error expect_refused(blob file, const ph_limits *limits, ph_status expected,
                                      const char *cause)
{
    ph_profile *profile = ph_profile_new();
    ph_error err = {0};
    ph_status status = try_add(profile, file, limits, &err);
    cr_expect(status == expected && strstr(err.message, cause),
              "expected status %d with '%s', found %d with '%s'", expected, cause, status,
              err.message);
    expect_profile(profile, "");
    cr_expect_eq(ph_profile_flags(profile), 0);
    ph_profile_free(profile);
    return err;
}

static inline void expect_unsupported(const ph_profile *profile, ph_format format, unsigned options,
                                      const char *cause)
{
    blob output;
    ph_error err = {0};
    FILE *stream = start_blob(&output);
    ph_status status = ph_profile_write(profile, format, options, write_to_stream, stream, &err);
    finish_blob(stream, &output);
    cr_expect(status == PH_EUNSUPPORTED && strstr(err.message, cause),
              "expected '%s', found status %d with '%s'", cause, status, err.message);
    cr_expect_eq(output.size, 0);
}

#endif
