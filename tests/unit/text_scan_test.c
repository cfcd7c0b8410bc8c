/* Scanning text a block at a time agrees with reading it a byte at a time. */
#include "profiles.h"

#include "base/block.h"
#include "base/error.h"
#include "support/random_profile.h"

Test(text_scan, the_vector_and_the_portable_bits_are_those_of_each_byte)
{
    random_source source = {1};
    for (int round = 0; round < 20000; round++) {
        ph_block block = {0};
        uint8_t low = (uint8_t)random_below(&source, 256);
        uint8_t high = (uint8_t)(low + random_below(&source, 256U - low));
        unsigned top = 0;
        unsigned equal = 0;
        unsigned outside = 0;
        for (unsigned i = 0; i < PH_BLOCK_SIZE; i++) {
            block[i] = (uint8_t)random_below(&source, 256);
            top |= (unsigned)(block[i] >= 0x80) << i;
            equal |= (unsigned)(block[i] == low) << i;
            outside |= (unsigned)(block[i] < low || block[i] > high) << i;
        }
        if (ph_block_bits(block) != top || ph_block_bits_portable(block) != top ||
            ph_block_equal(block, low) != equal || ph_block_outside(block, low, high) != outside)
            cr_assert_fail("round %d", round);
    }
}

Test(text_scan, a_control_character_is_found_at_any_place_of_a_name)
{
    char name[70];
    for (size_t length = 1; length <= sizeof name; length++) {
        memset(name, '~', length);
        cr_assert(ph_text_is_printable(name, length));
        for (size_t at = 0; at < length; at++) {
            name[at] = "\x1f\x7f\xff"[at % 3];
            if (ph_text_is_printable(name, length))
                cr_assert_fail("byte %zu of %zu", at, length);
            name[at] = ' ';
        }
    }
}

static void put_digits(FILE *out, random_source *source, uint64_t usual_most)
{
    uint64_t most = random_below(source, 12) ? usual_most : 11;
    for (uint64_t n = 1 + random_below(source, most); n > 0; n--)
        fputc('0' + (int)random_below(source, 10), out);
}

/* A line of counts, which one time in three has a wrong byte. */
static const char *random_line(random_source *source, int depth)
{
    static const char *const endings[] = {"", "", "", " ", " g:3", "  g:3 h:4 g:5 ", "\tg:1"};
    static const char wrong[] = " \t.:/0x#!\xb0";
    blob line;
    FILE *out = start_blob(&line);
    fprintf(out, "%*s", depth, "");
    put_digits(out, source, 5);
    if (random_below(source, 2)) {
        fputc('.', out);
        put_digits(out, source, 9);
    }
    fputs(": ", out);
    put_digits(out, source, 9);
    fputs(endings[random_below(source, COUNT_OF(endings))], out);
    finish_blob(out, &line);
    if (!random_below(source, 3))
        writable(line)[random_below(source, line.size)] =
            wrong[random_below(source, strlen(wrong))];
    return line.data;
}

static blob outcome_of(const char *text)
{
    ph_profile *profile = ph_profile_new();
    ph_error err;
    blob outcome = try_add(profile, blob_of(text), NULL, &err) == PH_OK
                       ? written(profile, PH_FORMAT_TEXT, 0)
                       : blob_of(format("%zu: %s", err.line, err.message));
    ph_profile_free(profile);
    return outcome;
}

Test(text_scan, a_header_of_any_length_has_its_numbers)
{
    for (int length = 1; length <= 20; length++) {
        for (int digits = 1; digits <= 19; digits++) {
            const char *text = format("%.*s:%.*s:%.*s\n", length, "f1234567890123456789", digits,
                                      "9876543210987654321", 20 - digits, "1023456789102345678");
            expect_reads_as(blob_of(text), text);
        }
    }
}

/* The general code reads a line that comes after the byte order mark of a joined file. */
Test(text_scan, a_line_is_read_as_the_general_code_reads_it)
{
    random_source source = {2};
    const char *nested = "f:1:1\n";
    for (int depth = 1; depth <= 35; depth++) {
        for (int round = 0; round < 80; round++) {
            const char *line = random_line(&source, depth);
            const char *rest = format("\n#%*s", (int)random_below(&source, 100), "");
            expect_same(outcome_of(format("%s%s%s", nested, line, rest)),
                        outcome_of(format("%s\xef\xbb\xbf%s%s", nested, line, rest)));
        }
        nested = format("%s%*s1: g:1\n", nested, depth, "");
    }
}
