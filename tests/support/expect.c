#include "support/expect.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <string.h>

void expect_count_at(const char *place, uint64_t found, uint64_t wanted)
{
    cr_expect(found == wanted, "%s: found %" PRIu64 ", wanted %" PRIu64, place, found, wanted);
}

void expect_same_at(const char *place, blob found, blob wanted)
{
    size_t same = 0, line = 1, line_start = 0;
    for (; same < found.size && same < wanted.size && found.data[same] == wanted.data[same];
         same++) {
        if (found.data[same] == '\n') {
            line++;
            line_start = same + 1;
        }
    }
    cr_expect(same == found.size && same == wanted.size,
              "%s: byte %zu differs, in line %zu. Found:\n%.300s\nWanted:\n%.300s", place, same,
              line, found.data + line_start, wanted.data + line_start);
}

void expect_contains_at(const char *place, const char *text, const char *part)
{
    cr_expect(text && strstr(text, part), "%s: no '%s' in: %.1000s", place, part,
              text ? text : "(nothing)");
}

void expect_error_at(const char *place, http_reply reply, long status, const char *code,
                     const char *cause)
{
    cr_expect(reply.status == status && strcmp(field_text(reply.json, "/error/code"), code) == 0 &&
                  strstr(field_text(reply.json, "/error/message"), cause),
              "%s: wanted %ld %s with '%s', found %ld %.600s", place, status, code, cause,
              reply.status, reply.body.data);
}
