/* expect.h: checks that show what was found. A failed one lets the test go on. */
#ifndef TESTS_SUPPORT_EXPECT_H
#define TESTS_SUPPORT_EXPECT_H

#include "support/fields.h"
#include "support/http.h"

#define STRINGIFY_(token) #token
#define STRINGIFY(token) STRINGIFY_(token)
#define HERE __FILE__ ":" STRINGIFY(__LINE__)

#define expect_count(found, wanted) expect_count_at(HERE, (uint64_t)(found), (uint64_t)(wanted))
#define expect_text(found, wanted) expect_same_at(HERE, blob_of(found), blob_of(wanted))
#define expect_same(found, wanted) expect_same_at(HERE, found, wanted)
#define expect_contains(text, part) expect_contains_at(HERE, text, part)

/* `wanted` is as field_json() writes it. */
#define expect_field(json, pointer, wanted) expect_text(field_json(json, pointer), wanted)

/* An error reply whose message contains `cause`. */
#define expect_error(reply, status, code, cause) expect_error_at(HERE, reply, status, code, cause)

void expect_count_at(const char *place, uint64_t found, uint64_t wanted);
void expect_same_at(const char *place, blob found, blob wanted);
void expect_contains_at(const char *place, const char *text, const char *part);
void expect_error_at(const char *place, http_reply reply, long status, const char *code,
                     const char *cause);

#endif
