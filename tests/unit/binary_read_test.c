/* The raw binary and extbinary readers, on files put together by hand. */
#include "crafted.h"
#include "samples.h"

#define RAW_START RAW_MAGIC, 103, EMPTY_SUMMARY
#define TWO_TO_THE_32 0x80, 0x80, 0x80, 0x80, 0x10
#define TWO_TO_THE_63 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x01

/* Rows of a crafted file. */
#define PLAIN_SUMMARY {SUMMARY, 0, BYTES(EMPTY_SUMMARY)}
#define CONTEXT_SUMMARY {SUMMARY, OWN_FLAG(2), BYTES(EMPTY_SUMMARY)}
#define TWO_NAMES {NAMES, 0, BYTES(NAMES_F_G)}
#define ONE_FUNCTION {PROFILES, 0, BYTES(FUNCTION_F)}

enum { MAX_ROWS = 6, COMPRESSED = 1 };

static const char function_f[] = "f:9:1\n 2: 5\n";

Test(binary_read, raw)
{
    expect_reads_as(BYTES(RAW_START, NAMES_F_G, FUNCTION_F), function_f);
    expect_reads_as(BYTES(RAW_START, NAMES_F_G, FUNCTION_F, FUNCTION_F), "f:18:2\n 2: 10\n");
    expect_reads_as(BYTES(RAW_START, NAMES_F_G, /* head, name, total */ 0, 0, 0x80, 0x01,
                          /* lines */ 1, 2, 3, 5, 1, 1, 4, /* inlinees */ 1, 6, 0, 1, 7, 0, 0),
                    "f:128:0\n 2.3: 5 g:4\n 6: g:7\n");
    expect_reads_as(BYTES(RAW_START, 0), "");
}

Test(binary_read, a_raw_error_names_its_offset_and_cause)
{
    const struct {
        blob file;
        size_t offset;
        const char *cause;
    } cases[] = {
        {BYTES(RAW_MAGIC), 9, "the header is truncated"},
        {BYTES(RAW_MAGIC, 104), 10, "unknown format version 104"},
        {BYTES(EXT_MAGIC, 102), 10, "unknown format version 102"},
        {BYTES(0x82, 0xe4, 0xd0, 0xb1, 0xf4, 0xc9, 0x94, 0xa8, 0x53, 103), 10, "compact binary"},
        {BYTES(0x87, 0xe4, 0xd0, 0xb1, 0xf4, 0xc9, 0x94, 0xa8, 0x53, 103), 10, "encoding 7"},
        {BYTES(RAW_MAGIC, 103, 0x80, TWO_TO_THE_63), 10, "in the summary is over 64 bits"},
        {BYTES(RAW_START, TWO_TO_THE_63), 26, "declares 9223372036854775808 items"},
        {BYTES(RAW_START, 1, 'f'), 17, "the name table is truncated"},
        {BYTES(RAW_START, 2, 'f', 0, 0), 19, "a name is empty"},
        {BYTES(RAW_START, 1, 'f', '\n', 0), 17, "control characters"},
        {BYTES(RAW_START, NAMES_F_G, 0, 2, 0, 0, 0), 23, "name index 2 is outside its table of 2"},
        {BYTES(RAW_START, NAMES_F_G, 0, 0, 0, 1, 1, 0, 5, 1, 7, 1, 0), 30, "name index 7"},
        {BYTES(RAW_START, NAMES_F_G, 0, 0, 0, 0, 1, 1, 0, 9, 0, 0, 0), 29, "name index 9"},
        {BYTES(RAW_START, NAMES_F_G, 0, 0, 0, TWO_TO_THE_32, 0), 29, "declares 4294967296 items"},
        {BYTES(RAW_START, NAMES_F_G, 0, 0, 0, 1, 0x80, 0x80, 4, 0, 5, 0, 0), 29, "offset 65536"},
        {BYTES(RAW_START, NAMES_F_G, 0, 0, 0, 1, 1, TWO_TO_THE_32, 5, 0, 0), 31, "over 32 bits"},
        {BYTES(RAW_MAGIC, 103, 0, 0, 0, 0, 2, 0, NAMES_F_G, FUNCTION_F), 30, "1 of 2 functions"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_error err = expect_refused(cases[i].file, NULL, PH_EFORMAT, cases[i].cause);
        cr_expect(err.has_offset && err.offset == cases[i].offset && err.line == 0,
                  "'%s' is at offset %zu", err.message, err.offset);
    }
}

Test(binary_read, extbinary)
{
    const struct {
        crafted_section sections[MAX_ROWS];
        const char *text;
    } cases[] = {
        {{PLAIN_SUMMARY, TWO_NAMES, ONE_FUNCTION}, function_f},
        {{PLAIN_SUMMARY, {77, UINT64_MAX, BYTES(1, 2, 3)}, TWO_NAMES, ONE_FUNCTION}, function_f},
        {{PLAIN_SUMMARY, TWO_NAMES, ONE_FUNCTION, {SYMBOLS, COMPRESSED, {0}}}, function_f},
        {{PLAIN_SUMMARY, {NAMES, 0, BYTES(0)}, {PROFILES, 0, {0}}}, ""},
        /* Metadata about g, which has no samples, is passed over. */
        {{PLAIN_SUMMARY,
          TWO_NAMES,
          ONE_FUNCTION,
          {METADATA, OWN_FLAG(3), BYTES(1, 8, 0, 0, 0, 7, 1, 1, 4, 0, 1, 8, 0, 0)}},
         "f:9:1\n 2: 5\n !CFGChecksum: 7\n !Attributes: 1\n"},
        {{CONTEXT_SUMMARY, TWO_NAMES, {CONTEXTS, 0, BYTES(1, 2, 1, 3, 4, 0, 0, 0)}, ONE_FUNCTION},
         "[g:3.4 @ f]:9:1\n 2: 5\n"},
        {{{SUMMARY, OWN_FLAG(0x20), BYTES(EMPTY_SUMMARY)},
          TWO_NAMES,
          {PROFILES, 0, BYTES(FUNCTION_F, 1, 2, 0, 1, 1, 6)}},
         "f:9:1\n 2: 5\n 2: vtables g:6 \n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        blob file = craft_extbinary(cases[i].sections);
        expect_reads_as(file, cases[i].text);
    }
}

Test(binary_read, an_extbinary_error_names_its_cause)
{
    const struct {
        crafted_section sections[MAX_ROWS];
        const char *cause;
    } cases[] = {
        {{PLAIN_SUMMARY, TWO_NAMES}, "no profile section"},
        {{{SUMMARY, OWN_FLAG(0x40), BYTES(EMPTY_SUMMARY)}, TWO_NAMES, ONE_FUNCTION},
         "the summary section has the unknown flag 0x4000000000"},
        {{PLAIN_SUMMARY, {NAMES, 4, BYTES(NAMES_F_G)}, ONE_FUNCTION},
         "the name table section has the unknown flag 0x4"},
        {{PLAIN_SUMMARY, {NAMES, 0, BYTES(NAMES_F_G, 0, 0)}, ONE_FUNCTION}, "2 bytes too many"},
        {{PLAIN_SUMMARY, {NAMES, OWN_FLAG(3), BYTES(1, 1, 2, 3)}, ONE_FUNCTION}, "declares 1 item"},
        {{PLAIN_SUMMARY, ONE_FUNCTION, TWO_NAMES}, "name index 0 is outside its table of 0"},
        {{TWO_NAMES, ONE_FUNCTION, CONTEXT_SUMMARY}, "summary section comes after"},
        {{PLAIN_SUMMARY, TWO_NAMES, {METADATA, OWN_FLAG(1), BYTES(0, 7, 0)}, ONE_FUNCTION},
         "metadata section comes before"},
        {{PLAIN_SUMMARY,
          TWO_NAMES,
          ONE_FUNCTION,
          {METADATA, OWN_FLAG(2), BYTES(0, TWO_TO_THE_32, 0)}},
         "attributes 4294967296"},
        {{PLAIN_SUMMARY, TWO_NAMES, ONE_FUNCTION, {SYMBOLS, 0, BYTES('f', 0, 'g')}},
         "symbol list section is truncated"},
        {{PLAIN_SUMMARY, TWO_NAMES, {CONTEXTS, 0, BYTES(1, 1, 0, 0, 0)}, ONE_FUNCTION},
         "not the context flag"},
        {{CONTEXT_SUMMARY, TWO_NAMES, ONE_FUNCTION}, "context index 0 is outside its table of 0"},
        {{CONTEXT_SUMMARY, TWO_NAMES, {CONTEXTS, 0, BYTES(1, 0)}, ONE_FUNCTION}, "no frames"},
        {{CONTEXT_SUMMARY,
          TWO_NAMES,
          {CONTEXTS, 0, BYTES(1, 1, 0, 0, 0)},
          {PROFILES, 0, BYTES(0, 0, 9, 0, 1, 6, 0, 1, 7, 0, 0)}},
         "cannot hold an inlinee"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        blob file = craft_extbinary(cases[i].sections);
        ph_error err = expect_refused(file, NULL, PH_EFORMAT, cases[i].cause);
        cr_expect(err.has_offset && err.offset <= file.size, "%s", err.message);
    }
}

Test(binary_read, a_damaged_section_table_is_refused)
{
    const crafted_section sections[MAX_ROWS] = {PLAIN_SUMMARY, TWO_NAMES, ONE_FUNCTION,
                                                ONE_FUNCTION};
    const size_t row_count = table_position(0, ROW_TYPE) - sizeof(uint64_t);
    const size_t data = table_position(4, ROW_TYPE);
    const struct {
        size_t position;
        uint64_t value;
        const char *cause;
    } cases[] = {
        {row_count, UINT64_MAX, "declares " LARGEST " sections"},
        {row_count, 9, "section table is truncated"},
        {table_position(2, ROW_OFFSET), UINT64_MAX, "the profile section needs 9 bytes"},
        {table_position(2, ROW_SIZE), UINT64_MAX, "the profile section needs " LARGEST " bytes"},
        /* The same bytes as the row before, whose samples would count twice. */
        {table_position(3, ROW_OFFSET), data + sections[0].content.size + sections[1].content.size,
         "the profile section overlaps"},
        {table_position(0, ROW_OFFSET), table_position(0, ROW_FLAGS),
         "the summary section overlaps"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        blob file = craft_extbinary(sections);
        store_u64(file, cases[i].position, cases[i].value);
        expect_refused(file, NULL, PH_EFORMAT, cases[i].cause);
    }
}

Test(binary_read, hashes_of_either_width_name_the_same_function)
{
    const crafted_section varints[MAX_ROWS] = {
        PLAIN_SUMMARY, {NAMES, OWN_FLAG(1), BYTES(1, 0x81, 0x02)}, ONE_FUNCTION};
    const crafted_section fixed[MAX_ROWS] = {
        PLAIN_SUMMARY, {NAMES, OWN_FLAG(3), BYTES(1, 1, 1, 0, 0, 0, 0, 0, 0)}, ONE_FUNCTION};
    blob files[] = {craft_extbinary(varints), craft_extbinary(fixed)};
    ph_profile *profile = profile_of_blob(files[0]);
    add_blob(profile, files[1]);

    ph_head head;
    cr_assert_eq(ph_head_find(profile, "257", &head, NULL), PH_OK);
    cr_expect_eq(head.total_samples, 18);
    ph_head_free(&head);
    ph_profile_free(profile);
}

static void expect_every_prefix_refused(blob file)
{
    ph_profile *profile = ph_profile_new();
    for (size_t size = 0; size < file.size; size++) {
        ph_error err = {0};
        cr_assert_eq(try_add(profile, (blob){file.data, size}, NULL, &err), PH_EFORMAT,
                     "%zu of %zu bytes", size, file.size);
        cr_assert(err.line || (err.has_offset && err.offset <= size), "%s", err.message);
    }
    expect_profile(profile, "");
    ph_profile_free(profile);
}

Test(binary_read, a_file_cut_anywhere_is_refused)
{
    expect_every_prefix_refused(converted(line_sample, PH_FORMAT_BINARY, 0));
    expect_every_prefix_refused(converted(line_sample, PH_FORMAT_EXTBINARY, PH_WRITE_SPLIT));
    expect_every_prefix_refused(craft_gzip(blob_of(line_sample)));
    for (size_t i = 0; i < COUNT_OF(all_samples); i++) {
        expect_every_prefix_refused(converted(all_samples[i], PH_FORMAT_EXTBINARY, 0));
        expect_every_prefix_refused(
            converted(all_samples[i], PH_FORMAT_EXTBINARY, PH_WRITE_MD5 | PH_WRITE_COMPRESSED));
    }
}

Test(binary_read, other_kinds_of_file_are_refused_by_name)
{
    const struct {
        blob file;
        const char *cause;
    } cases[] = {
        {blob_of("\xfflprofi\x81"), "an instrumentation profile"},
        {blob_of("\x81rforpl\xff"), "a raw instrumentation profile"},
        {BYTES('P', 'E', 'R', 'F', 'I', 'L', 'E', '2', 104, 0, 0, 0), "llvm-profgen"},
        {BYTES('P', 'E', 'R', 'F', 'I', 'L', 'E', '2', 16, 0, 0, 0), "llvm-profgen"},
        {BYTES(0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0), "gperftools"},
        {blob_of("\177ELF\2\1"), "ELF"},
        {BYTES(0xff, 0xfe, 'f', 0), "UTF-16"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect(expect_refused(cases[i].file, NULL, PH_EFORMAT, cases[i].cause).has_offset);
}
