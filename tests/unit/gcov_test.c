/* GCC's AutoFDO format, through the library. */
#include "crafted.h"
#include "formats/gcov/gcov.h"
#include "samples.h"
#include "support/random_profile.h"

/* Words that last as long as the enclosing block. */
#define WORDS(...)                                                                                 \
    ((blob){(const char *)(uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})})

#define GCOV(version) 0x67636461, version, 0
#define SUMMARY_OF(cutoffs) 0xa8000000, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, cutoffs, 0
#define NAME_TABLE(count) 0xaa000000, 0, count, 1, 0
#define NAMES_AND_FILES(files) 0xaa000000, 0, files
#define FUNCTIONS(count) 0xac000000, 0, count
#define START(functions) GCOV(1), NAME_TABLE(3), 1, 'f', 1, 'g', FUNCTIONS(functions)

/* "f", with one line at 2.1 that has no targets. */
#define F(head, count) head, 0, 1, 1, 0, 0x20001, 0, count, 0

enum { WORKING_SET_SIZE = 8 + 128 * 12, MODULES_SIZE = 12 };

static const unsigned versions[] = {0, PH_WRITE_GCOV_1, PH_WRITE_GCOV_3, PH_WRITE_GCOV_LLVM};
static const char nested[] =
    "main:25:2\n 1: 7 callee:4 abc:3\n 2.1: 9\n 2.1: four:9\n  65535.65535: 9\n";

Test(gcov, a_repeated_function_adds_only_its_head)
{
    expect_reads_as(WORDS(START(2), F(1, 5), F(2, 6)), "f:5:3\n 2.1: 5\n");
    expect_reads_as(WORDS(START(2), F(1, 0), F(2, 6)), "f:6:3\n 2.1: 6\n");
}

Test(gcov, text_may_start_with_the_magic)
{
    expect_reads_as(blob_of("adcg:0:1\n"), "adcg:0:1\n");
    static const char longer[] = "adcg_has_a_rather_long_name:5:1\n 1: 5\n";
    expect_reads_as(blob_of(longer), longer);
}

Test(gcov, version_3_counts_a_name_from_each_source_file)
{
    enum { A_DOT_C = 0x632e61, B_DOT_C = 0x632e62, FFF = 0x666666 };
    expect_reads_as(WORDS(GCOV(3), SUMMARY_OF(0), NAMES_AND_FILES(2), 4, A_DOT_C, 4,
                          B_DOT_C,                                /* files */
                          2, 4, FFF, 0, 4, FFF, 1, FUNCTIONS(2),  /* names */
                          1, 0, 77, 0, 0, 1, 0, 1 << 16, 0, 5, 0, /* that of a.c */
                          2, 0, 78, 0, 1, 1, 0, 1 << 16, 0, 6, 0),
                    "fff:11:3\n 1: 11\n");
}

Test(gcov, damage_is_refused_with_its_cause_and_offset)
{
    const struct {
        blob file;
        const char *cause;
        size_t offset;
    } cases[] = {
        {WORDS(GCOV(4)), "unknown gcov version 0x4", 8},
        {WORDS(GCOV(3), NAME_TABLE(0)), "the summary has the tag 0xaa000000", 16},
        {WORDS(GCOV(3), SUMMARY_OF(~0U)), "declares 4294967295 items", 64},
        {WORDS(GCOV(3), SUMMARY_OF(0), NAMES_AND_FILES(0), 1, 0, 5), "source file 5 is outside",
         88},
        {WORDS(0x67636461, 0x4232322a, ~0U, ~0U, 0xa1000000), ".gcda", 8},
        {WORDS(GCOV(1), FUNCTIONS(0)), "the name table has the tag 0xac000000", 16},
        {WORDS(GCOV(1), NAME_TABLE(~0U)), "declares 4294967295 items", 24},
        {WORDS(GCOV(2), NAME_TABLE(2), 1, 'f'), "create_gcov 0.19", 24},
        {WORDS(GCOV(1), NAME_TABLE(2), 1, 0x66666666), "does not end with a NUL", 36},
        {WORDS(GCOV(1), NAME_TABLE(2), 1, 0x660066), "control characters", 36},
        {WORDS(START(1), 0, 0, 3, 0, 0), "name index 3 is outside its table of 3", 72},
        {WORDS(START(1), 0, 0, 0, 0, 0), "a name is empty", 72},
        {WORDS(START(1), 0, 0, 1, 1, 0, 0, 1, 5, 0, 4, 2, 0, 5, 0), "of type 4", 100},
        {WORDS(START(1), 0, 0, 1, 1, 0, 0, 1, 5, 0, 7, 2, 1, 5, 0), "index 4294967298", 108},
        {WORDS(START(0), 0xae000000, 0, 1), "module groups", 72},
        {WORDS(START(0), GCOV(1)), "were joined", 60},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_error err = expect_refused(cases[i].file, NULL, PH_EFORMAT, cases[i].cause);
        cr_expect(err.has_offset && err.offset == cases[i].offset, "%s: at %zu", err.message,
                  err.offset);
    }
    blob file = converted(nested, PH_FORMAT_GCOV, 0);
    expect_refused((blob){file.data, file.size + 1}, NULL, PH_EFORMAT, "follow the last section");
}

Test(gcov, a_cut_file_is_refused_unless_it_only_lacks_optional_sections)
{
    for (size_t v = 0; v < COUNT_OF(versions); v++) {
        blob file = converted(nested, PH_FORMAT_GCOV, versions[v]);
        expect_reads_as(craft_gzip(file), nested);
        for (size_t size = 1; size <= file.size; size++) {
            size_t cut = file.size - size;
            blob prefix = {file.data, size};
            if (!cut || cut == WORKING_SET_SIZE || cut == WORKING_SET_SIZE + MODULES_SIZE)
                expect_reads_as(prefix, nested);
            else
                expect_refused(prefix, NULL, PH_EFORMAT, size < 4 ? "" : "truncated");
        }
    }
}

Test(gcov, limits_apply)
{
    blob file = converted(nested, PH_FORMAT_GCOV, 0);
    expect_refused(file, &(ph_limits){.max_depth = 1}, PH_ELIMIT, "depth of nesting");
    expect_refused(file, &(ph_limits){.max_name = 5}, PH_ELIMIT, "a name of 6 bytes");
    expect_refused(craft_gzip(file), &(ph_limits){.max_decompressed = 99}, PH_ELIMIT, "99");
    ph_profile *profile = ph_profile_new();
    cr_expect_eq(try_add(profile, file, &(ph_limits){.max_depth = 2, .max_name = 6}, NULL), PH_OK);
    ph_profile_free(profile);
}

Test(gcov, a_name_that_many_inlinees_share_is_stored_once)
{
    enum { NAME_WORDS = 15000, INLINEES = 20000 };
    ph_buffer bytes = {0};
    blob start = WORDS(GCOV(1), NAME_TABLE(2), NAME_WORDS + 1);
    blob function = WORDS(0, FUNCTIONS(1), 0, 0, 1, 0, INLINEES);
    ph_put_bytes(&bytes, start.data, start.size);
    for (size_t i = 0; i < NAME_WORDS; i++)
        ph_put_string(&bytes, "name");
    ph_put_bytes(&bytes, function.data, function.size);
    for (uint32_t i = INLINEES; i > 0; i--)
        ph_put_bytes(&bytes, (uint32_t[]){i << 16, 1, 0, 0}, 4 * sizeof(uint32_t));
    blob file = keep_buffer(&bytes);
    ph_profile *profile = profile_of_blob(file);
    cr_expect_lt(ph_profile_bytes(profile), 32 * file.size);
    expect_count(written(profile, PH_FORMAT_GCOV, PH_WRITE_GCOV_1).size,
                 file.size + MODULES_SIZE + WORKING_SET_SIZE);
    ph_profile_free(profile);
}

Test(gcov, what_the_format_cannot_hold_is_refused)
{
    const struct {
        blob file;
        unsigned options;
        const char *cause;
    } cases[] = {
        {blob_of(probe_sample), 0, "no pseudo probes"},
        {converted(nested, PH_FORMAT_EXTBINARY, PH_WRITE_MD5), 0, "only by their MD5 hash"},
        {blob_of("f:1:1\n 1: g:1\n  2.65536: 1\n"), 0, "location 2.65536 of 'g'"},
        {blob_of("[f]:1:1\n 1: 1\n[f:65536 @ g]:1:1\n 1: 1\n"), 0, "location 65536.0 of 'f'"},
        {blob_of(nested), PH_WRITE_COMPRESSED, "no compression"},
        {blob_of(nested), PH_WRITE_GCOV_1 | PH_WRITE_GCOV_LLVM, "only one version"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_profile *profile = profile_of_blob(cases[i].file);
        expect_unsupported(profile, PH_FORMAT_GCOV, cases[i].options, cases[i].cause);
        expect_unsupported(profile, PH_FORMAT_EXTBINARY, PH_WRITE_GCOV_1, "no such option");
        ph_profile_free(profile);
    }
}

Test(gcov, what_changes_is_noted)
{
    const struct {
        const char *text;
        unsigned options;
        unsigned lost;
        const char *read_back; /* NULL if the same */
    } cases[] = {
        {nested, PH_WRITE_GCOV_LLVM, 0, NULL},
        {nested, 0, PH_LOST_INLINEE_SITES, NULL},
        {nested, PH_WRITE_GCOV_3, 0, NULL},
        {"f:5:1\n 1: 5 f.avx2:5\n", 0, PH_LOST_SUFFIXES, NULL},
        {"f:5:1\n 1: 5 f.avx2:5\n", PH_WRITE_GCOV_3, 0, NULL},
        {"f:9:1\n 1: 5\n", 0, PH_LOST_TOTALS, "f:5:1\n 1: 5\n"},
        {"f:5:0\n 1: 5\n", 0, PH_LOST_ZERO_HEADS, "f:5:5\n 1: 5\n"},
        {"f:0:" LARGEST "\n", 0, PH_LOST_HUGE_COUNTS, "f:0:9223372036854775807\n"},
        {"f:0:" LARGEST "\n", PH_WRITE_GCOV_LLVM, 0, NULL},
        {"f:5:1\n 1: 5\n 1: vtables v:2\n !Attributes: 1\n", 0,
         PH_LOST_VTABLES | PH_LOST_ATTRIBUTES, "f:5:1\n 1: 5\n"},
        {"[f]:5:1\n 1: 5\n[f:2 @ g]:3:3\n 1: 3\n", PH_WRITE_GCOV_3, 0,
         "f:8:1\n 1: 5\n 2: g:3\n  1: 3\n"},
        {"f:3:1\n 2: g:3\n  1: 3\n", 0, PH_LOST_TOTALS, "f:6:1\n 2: 3\n 2: g:3\n  1: 3\n"},
        {"f:8:1\n 2: 1 k:1\n 2: g:3\n  1: 3\n 2: h:4\n  1: 4\n", 0, PH_LOST_TOTALS,
         "f:11:1\n 2: 4 k:1\n 2: g:3\n  1: 3\n 2: h:4\n  1: 4\n"},
        {"f:3:1\n 2: g:3\n  1: 0\n  2: h:3\n   1: 3\n", 0, PH_LOST_TOTALS,
         "f:9:1\n 2: 3\n 2: g:6\n  1: 0\n  2: 3\n  2: h:3\n   1: 3\n"},
        {"f:0:1\n 2: g:0\n  1: 0\n", 0, 0, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_profile *profile = profile_of(cases[i].text);
        blob file;
        unsigned lost = 0;
        FILE *stream = start_blob(&file);
        cr_expect_eq(ph_profile_write_with_losses(profile, PH_FORMAT_GCOV, cases[i].options,
                                                  write_to_stream, stream, &lost, NULL),
                     PH_OK);
        finish_blob(stream, &file);
        expect_count(lost, cases[i].lost);
        expect_reads_as(file, cases[i].read_back ? cases[i].read_back : cases[i].text);
        ph_profile_free(profile);
    }
}

Test(gcov, the_working_set_counts_the_hottest_lines)
{
    blob file = converted("f:128:1\n 1: 32\n 2: 96\n 3: 0\n", PH_FORMAT_GCOV, PH_WRITE_GCOV_1);
    for (size_t step = 0; step < 128; step++)
        expect_same(((blob){file.data + file.size - (128 - step) * 12, 12}),
                    step < 96 ? WORDS(1, 96, 0) : WORDS(2, 32, 0));
}

/* A fragment in which the largest discriminator is the format's, and no name is a clone's. */
static blob random_fragment(random_source *source, random_kind kind)
{
    char *text = keep_with(random_profile(source, kind, RANDOM_AGREEING), free);
    static const char largest[] = ".4294967295";
    for (char *at = text; (at = strstr(at, largest));)
        memcpy(at, ".0000065535", sizeof largest - 1);
    for (char *at = text; (at = strstr(at, ".llvm."));)
        *at = '_';
    return blob_of(text);
}

static uint64_t keep_what_gcov_holds(ph_node *node)
{
    node->attributes = 0;
    node->head += !node->parent;
    node->total = 0;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_LINE)
            node->total += entry->count;
        else if (entry->kind == PH_INLINEE)
            node->total += keep_what_gcov_holds(entry->inlinee);
    }
    return node->total;
}

Test(gcov, random_profiles_survive_a_round_trip)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        ph_profile *profile = profile_of_blob(random_fragment(&(random_source){seed}, RANDOM_LINE));
        for (size_t id = 0; id < profile->contexts.count; id++)
            keep_what_gcov_holds(profile->contexts.items[id].record);
        const char *text = written(profile, PH_FORMAT_TEXT, PH_WRITE_NO_VTABLES).data;
        for (size_t v = 1; v < COUNT_OF(versions); v++)
            expect_reads_as(written(profile, PH_FORMAT_GCOV, versions[v]), text);

        /* Version 2 adds the lines of inlined calls, but only once. */
        ph_profile *again = profile_of_blob(written(profile, PH_FORMAT_GCOV, 0));
        expect_reads_as(written(again, PH_FORMAT_GCOV, 0), written(again, PH_FORMAT_TEXT, 0).data);
        ph_profile_free(again);
        ph_profile_free(profile);
    }
}

Test(gcov, the_order_of_fragments_changes_no_byte)
{
    enum { FRAGMENTS = 5 };
    for (uint64_t seed = 0; seed < 100; seed++) {
        random_source source = {seed};
        blob fragments[FRAGMENTS];
        for (size_t i = 0; i < FRAGMENTS; i++)
            fragments[i] = random_fragment(&source, seed % 2 ? RANDOM_LINE : RANDOM_CS_LINE);
        size_t order[FRAGMENTS];
        random_order(&source, order, FRAGMENTS);
        ph_profile *in_turn = ph_profile_new(), *shuffled = ph_profile_new();
        for (size_t i = 0; i < FRAGMENTS; i++) {
            add_blob(in_turn, fragments[i]);
            add_blob(shuffled, fragments[order[i]]);
        }
        unsigned version = versions[seed % COUNT_OF(versions)];
        expect_same(written(shuffled, PH_FORMAT_GCOV, version),
                    written(in_turn, PH_FORMAT_GCOV, version));
        ph_profile_free(in_turn);
        ph_profile_free(shuffled);
    }
}
