/* sources.c: source maps, source text, and the checksums in DWARF's line tables. */
#include "checks.h"
#include "targets.h"

#include "cli/files/line_checksums.h"
#include "source/join.h"

#include <stdlib.h>

static bool join_part(void *joined, const ph_source_map *part)
{
    return ph_source_map_join(joined, part, NULL);
}

void fuzz_source_map(ph_cursor input)
{
    ph_source_map map, again, joined = {0};
    if (ph_source_map_read(input, &map, &(ph_error){0}) != PH_OK)
        return;
    ph_buffer bytes = {0};
    ph_source_map_put(&bytes, &map);
    CHECK(ph_source_map_read(ph_cursor_over(bytes.data, bytes.size), &again, NULL) == PH_OK);
    CHECK(ph_source_map_split(&again, join_part, &joined));
    CHECK(joined.functions.count == map.functions.count);
    for (size_t i = 0; i < map.functions.count; i++) {
        const ph_source_function *before = &map.functions.items[i];
        const ph_source_function *after = ph_source_map_find(&joined, before->guid);
        CHECK(after && after->first_line == before->first_line);
        CHECK(ph_source_function_digest(&joined, after) == ph_source_function_digest(&map, before));
    }
    ph_buffer_clear(&bytes);
    ph_source_map_clear(&joined);
    ph_source_map_clear(&again);
    ph_source_map_clear(&map);
}

/* Whatever state the lexer is in, each line gets one fingerprint, and CRLF changes none. */
void fuzz_source_text(ph_cursor input)
{
    static const char *const paths[] = {"a.c", "a.rs", "a.go"};
    ph_buffer other = {0};
    size_t lines = 0;
    for (const uint8_t *at = input.at; at < input.end; at++) {
        bool is_end = *at == '\n' || *at == '\r';
        at += *at == '\r' && at + 1 < input.end && at[1] == '\n';
        ph_put_bytes(&other, is_end ? (const void *)"\r\n" : at, is_end ? 2 : 1);
        lines += is_end || at + 1 == input.end;
    }
    bool is_only_mark = other.size == 3 && memcmp(other.data, "\xef\xbb\xbf", 3) == 0;
    for (size_t i = 0; i < PH_LENGTH(paths); i++) {
        ph_id_list a = {0}, b = {0};
        CHECK(ph_fingerprint_lines(paths[i], (const char *)input.at, ph_cursor_left(&input), &a));
        CHECK(ph_fingerprint_lines(paths[i], (const char *)other.data, other.size, &b));
        CHECK(a.count == lines - is_only_mark && b.count == a.count);
        CHECK(!a.count || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
        free(a.items);
        free(b.items);
    }
    ph_buffer_clear(&other);
}

void fuzz_line_table(ph_cursor input)
{
    ph_line_checksums checksums = {0};
    ph_line_checksums_read(input, false, &checksums);
    for (size_t i = 0; i < checksums.count; i++)
        CHECK(checksums.items[i] >= input.at && checksums.items[i] + PH_MD5_SIZE <= input.end);
    free((void *)checksums.items);
}
