/* pprof files, made here field by field. */
#include "model/profile.h"
#include "support/bodies.h"
#include "support/random_profile.h"
#include "unit/profiles.h"

#define NUMBERS(...) (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__}))

enum { SAMPLE_TYPE = 1, SAMPLE, LOCATION = 4, FUNCTION, STRING, PERIOD_TYPE = 11, PERIOD };

typedef struct {
    ph_buffer fields;
    ph_buffer strings;
    uint64_t string_count;
} draft;

static void put_number(ph_buffer *out, uint64_t field_number, uint64_t value)
{
    ph_put_varint(out, field_number << 3);
    ph_put_varint(out, value);
}

static void put_content(ph_buffer *out, uint64_t field_number, blob content)
{
    ph_put_varint(out, field_number << 3 | 2);
    ph_put_varint(out, content.size);
    ph_put_bytes(out, content.data, content.size);
}

/* Of numbers, given as field, value, field, value... */
static blob message(const uint64_t *pairs, size_t count)
{
    ph_buffer out = {0};
    for (size_t i = 0; i < count; i += 2)
        put_number(&out, pairs[i], pairs[i + 1]);
    return keep_buffer(&out);
}

static uint64_t string(draft *d, const char *text)
{
    if (!d->string_count)
        put_content(&d->strings, STRING, blob_of(""));
    put_content(&d->strings, STRING, blob_of(text));
    return ++d->string_count;
}

static void add_type(draft *d, uint64_t field_number, const char *type, const char *unit)
{
    put_content(&d->fields, field_number, message(NUMBERS(1, string(d, type), 2, string(d, unit))));
}

static void add_function(draft *d, uint64_t id, const char *name, uint64_t start_line)
{
    put_content(&d->fields, FUNCTION, message(NUMBERS(1, id, 2, string(d, name), 5, start_line)));
}

/* Of function, line, function, line... with the innermost first. */
static void add_location(draft *d, uint64_t id, const uint64_t *lines, size_t count)
{
    ph_buffer out = {0};
    put_number(&out, 1, id);
    for (size_t i = 0; i < count; i += 2)
        put_content(&out, 4, message(NUMBERS(1, lines[i], 2, lines[i + 1])));
    put_content(&d->fields, LOCATION, keep_buffer(&out));
}

static void add_sample(draft *d, uint64_t value, const uint64_t *stack, size_t depth)
{
    ph_buffer out = {0};
    for (size_t i = 0; i < depth; i++)
        put_number(&out, 1, stack[i]);
    put_number(&out, 2, value);
    put_content(&d->fields, SAMPLE, keep_buffer(&out));
}

static blob finish(draft *d)
{
    blob strings = keep_buffer(&d->strings);
    ph_put_bytes(&d->fields, strings.data, strings.size);
    return keep_buffer(&d->fields);
}

/* Location 1 is two lines into f. */
static draft one_function(const char *type, const char *unit)
{
    draft d = {0};
    add_type(&d, SAMPLE_TYPE, type, unit);
    add_function(&d, 1, "f", 10);
    add_location(&d, 1, NUMBERS(1, 12));
    return d;
}

static blob with_sample(draft d, uint64_t value, uint64_t location)
{
    add_sample(&d, value, NUMBERS(location));
    return finish(&d);
}

static blob small_program(void)
{
    draft d = {0};
    add_type(&d, SAMPLE_TYPE, "samples", "count");
    add_sample(&d, 5, NUMBERS(7, 900, 3));
    add_sample(&d, 2, NUMBERS(900, 3));
    add_sample(&d, 1, NUMBERS(7, 900, 3));
    add_sample(&d, 0, NUMBERS(3));
    add_location(&d, 900, NUMBERS(30, 203, 20, 102));
    add_location(&d, 7, NUMBERS(40, 299));
    add_location(&d, 3, NUMBERS(10, 11));
    add_function(&d, 40, "leaf", 300);
    add_function(&d, 10, "main", 10);
    add_function(&d, 30, "inlined", 200);
    add_function(&d, 20, "work", 100);
    return finish(&d);
}

static const char small_text[] = "[main:1 @ work:2 @ inlined:3 @ leaf]:6:6\n 65535: 6\n"
                                 "[main:1 @ work:2 @ inlined]:2:8\n 3: 2\n !Attributes: 1\n"
                                 "[main:1 @ work]:0:2\n";

static blob exported(blob file)
{
    return body_write(body_parse(file), PH_FORMAT_PPROF, 0);
}

Test(pprof, stacks_become_contexts)
{
    expect_reads_as(small_program(), small_text);
    expect_reads_as(body_gzip(small_program()), small_text);
    expect_reads_as(exported(small_program()), small_text);
}

Test(pprof, text_that_looks_like_fields_is_text)
{
    expect_reads_as(blob_of("\n\nf:1:1\n 1: 1\n"), "f:1:1\n 1: 1\n");
    expect_reads_as(blob_of("\r\n\r\nf:1:1\r\n 1: 1\r\n"), "f:1:1\n 1: 1\n");
    expect_reads_as(blob_of("\n# \033[1mbold\f\nf:1:1\n 1: 1\n"), "f:1:1\n 1: 1\n");
    expect_reads_as(blob_of("HaHaHaHa:1:1\n 1: 1\n"), "HaHaHaHa:1:1\n 1: 1\n");
}

static uint64_t counts_of(const char *type, const char *unit, uint64_t period, uint64_t value)
{
    draft d = one_function(type, unit);
    add_type(&d, PERIOD_TYPE, "cpu", "nanoseconds");
    put_number(&d.fields, PERIOD, period);
    return ph_profile_samples(body_parse(with_sample(d, value, 1)));
}

Test(pprof, a_count_is_10_ms_whatever_the_period)
{
    expect_count(counts_of("cpu", "nanoseconds", 10000000, 30000000), 3);
    expect_count(counts_of("cpu", "nanoseconds", 1000000000, 30000000), 3);
    expect_count(counts_of("cpu", "milliseconds", 0, 30), 3);
    expect_count(counts_of("samples", "count", 10000000, 3), 3);
    expect_count(counts_of("samples", "count", 1000000, 30), 3);
    expect_count(counts_of("samples", "count", 50000000, 3), 15);
    expect_count(counts_of("samples", "count", 1, 3), 3);
    expect_count(counts_of("cpu", "seconds", 0, INT64_MAX), UINT64_MAX);
}

Test(pprof, samples_shorter_than_a_count_add_up_within_a_file_and_over_files)
{
    enum { SAMPLES = 1000, MILLISECOND = 1000000 };
    draft all = one_function("cpu", "nanoseconds");
    uint64_t over_files = 0;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        add_location(&all, 2 + i, NUMBERS(1, 10 + i));
        add_sample(&all, 3 * MILLISECOND, NUMBERS(2 + i));
        over_files += counts_of("cpu", "nanoseconds", i, 3 * MILLISECOND);
    }
    expect_count(ph_profile_samples(body_parse(finish(&all))), 300);
    cr_expect(over_files > 250 && over_files < 350, "%" PRIu64, over_files);
}

Test(pprof, counts_too_large_for_nanoseconds_are_written_without_them)
{
    static const char text[] = "[f]:922337203686:922337203686\n 1: 922337203686\n";
    expect_reads_as(converted(text, PH_FORMAT_PPROF, 0), text);
}

Test(pprof, a_name_that_is_not_printable_is_made_so)
{
    draft d = one_function("samples", "count");
    add_function(&d, 2, "é\t[module]\n\xff", 1);
    add_location(&d, 2, NUMBERS(2, 1));
    expect_reads_as(with_sample(d, 1, 2), "[é [module]\\x0a\\xff]:1:1\n 0: 1\n");
}

Test(pprof, only_cpu_samples_are_taken)
{
    expect_refused(with_sample(one_function("alloc_space", "bytes"), 1, 1), NULL, PH_EFORMAT,
                   "not of CPU samples: it measures 'alloc_space' in 'bytes'");
    draft d = one_function("samples", "count");
    add_type(&d, PERIOD_TYPE, "wallclock", "nanoseconds");
    expect_refused(with_sample(d, 1, 1), NULL, PH_EFORMAT, "it measures 'wallclock'");
    d = one_function("samples", "count");
    add_type(&d, PERIOD_TYPE, "cpu", "nanoseconds");
    expect_reads_as(with_sample(d, 4, 1), "[f]:4:4\n 2: 4\n");
}

Test(pprof, frames_without_symbols_are_kept_unless_all_lack_them)
{
    for (int only = 0; only < 3; only++) {
        draft d = one_function("samples", "count");
        add_function(&d, 2, "assembly", 0);
        add_location(&d, 2, NUMBERS(2, 77));
        add_location(&d, 3, NULL, 0);
        if (only) {
            expect_refused(with_sample(d, 1, only == 1 ? 2 : 3), NULL, PH_EFORMAT,
                           only == 1 ? "has no start lines" : "has no symbols");
            continue;
        }
        add_sample(&d, 3, NUMBERS(3, 1));
        add_sample(&d, 2, NUMBERS(2, 1));
        add_sample(&d, 1, NULL, 0);
        expect_reads_as(finish(&d), "[f:2 @ <unknown>]:3:3\n 0: 3\n[f:2 @ assembly]:2:2\n 0: 2\n"
                                    "[<unknown>]:1:1\n 0: 1\n");
    }
}

Test(pprof, the_linkage_name_is_preferred)
{
    draft d = one_function("samples", "count");
    put_content(&d.fields, FUNCTION,
                message(NUMBERS(1, 2, 2, string(&d, "g()"), 3, string(&d, "_Z1gv"), 5, 1)));
    add_location(&d, 2, NUMBERS(2, 1));
    expect_reads_as(with_sample(d, 1, 2), "[_Z1gv]:1:1\n 0: 1\n");
}

Test(pprof, refusals_name_the_place)
{
    draft d = one_function("samples", "count");
    size_t place = d.fields.size;
    expect_count(expect_refused(with_sample(d, 1, 9), NULL, PH_EFORMAT, "no location 9").offset,
                 place);
    expect_refused(with_sample(one_function("samples", "count"), UINT64_MAX, 1), NULL, PH_EFORMAT,
                   "negative");
    d = one_function("samples", "count");
    add_type(&d, SAMPLE_TYPE, "cpu", "nanoseconds");
    expect_refused(with_sample(d, 1, 1), NULL, PH_EFORMAT, "1 values for 2 sample types");
    d = one_function("samples", "count");
    add_function(&d, 1, "g", 1);
    expect_refused(finish(&d), NULL, PH_EFORMAT, "two functions");
    d = one_function("samples", "count");
    put_content(&d.fields, SAMPLE, blob_of("\x0a\x7f"));
    expect_refused(finish(&d), NULL, PH_EFORMAT, "a sample of the pprof data is damaged");
}

Test(pprof, every_truncation_is_refused)
{
    const blob files[] = {small_program(), exported(small_program())};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        /* The first byte alone passes for text. */
        for (size_t size = 2; size < files[i].size; size++)
            cr_expect(expect_refused((blob){files[i].data, size}, NULL, PH_EFORMAT, "truncated")
                          .has_offset);
    }
}

Test(pprof, damage_is_read_or_refused_whole)
{
    random_source source = {1};
    blob whole = small_program();
    for (int round = 0; round < 3000; round++) {
        blob file = blob_copy(whole.data, whole.size);
        writable(file)[random_below(&source, file.size)] = (char)random_below(&source, 256);
        ph_profile *profile = ph_profile_new();
        ph_status status = try_add(profile, file, NULL, NULL);
        cr_expect(status == PH_OK || (status == PH_EFORMAT && !profile->records));
        ph_profile_free(profile);
    }
}

/* Each sample is a chain of a thousand inlined frames, called from one of so many lines. */
static blob long_chains(uint64_t samples, uint64_t lines)
{
    enum { NUMBERS_OF_CHAIN = 2000 };
    draft d = one_function("samples", "count");
    uint64_t chain[NUMBERS_OF_CHAIN];
    for (size_t i = 0; i < NUMBERS_OF_CHAIN; i++)
        chain[i] = 1;
    add_location(&d, 2, chain, NUMBERS_OF_CHAIN);
    for (uint64_t i = 0; i < samples; i++) {
        add_location(&d, 3 + i, NUMBERS(1, 10 + i % lines));
        add_sample(&d, 1, NUMBERS(2, 3 + i));
    }
    return finish(&d);
}

Test(pprof, limits_hold)
{
    const ph_limits small = {.max_decompressed = 1 << 20};
    expect_refused(small_program(), &(ph_limits){.max_depth = 3}, PH_ELIMIT, "depth");
    expect_refused(small_program(), &(ph_limits){.max_name = 6}, PH_ELIMIT, "a name of 7 bytes");
    expect_count(body_parse(long_chains(3, 3))->records, 3000);
    expect_refused(long_chains(1000, 2), NULL, PH_ELIMIT, "frames for each byte");
    expect_refused(long_chains(200, 200), &small, PH_ELIMIT, "in memory");

    /* Two bytes of an empty line take sixty once unpacked. */
    draft d = one_function("samples", "count");
    ph_buffer lines = {0};
    for (int i = 0; i < 400000; i++)
        ph_put_bytes(&lines, "\x22\0", 2);
    put_content(&d.fields, LOCATION, keep_buffer(&lines));
    expect_refused(finish(&d), &small, PH_ELIMIT, "in memory");
}

static blob with_name(const char *name)
{
    draft d = one_function("samples", "count");
    add_function(&d, 2, name, 1);
    add_location(&d, 2, NUMBERS(2, 4));
    add_sample(&d, 1, NUMBERS(2, 1, 2));
    return finish(&d);
}

static void expect_unwritable(blob file, ph_format as, const char *cause)
{
    ph_error err;
    expect_count(ph_profile_write(body_parse(file), as, 0, NULL, NULL, &err), PH_EUNSUPPORTED);
    expect_contains(err.message, cause);
}

Test(pprof, go_names_survive)
{
    static const char *const names[] = {
        "example.com/a/b%2ev2.(*T).Run-fm", "type:.eq.[2]interface {}",
        "slices.Sort[go.shape.[]struct { A int \"json:\\\"a\\\"\"; π float64 }]"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *context = format("[%s:3 @ f:2 @ %s]", names[i], names[i]);
        const char *text = format("%s:1:1\n 3: 1\n", context);
        const ph_profile *profile = body_parse(with_name(names[i]));
        expect_profile(profile, text);
        expect_reads_as(blob_of(text), text);
        expect_reads_as(body_write(profile, PH_FORMAT_EXTBINARY, 0), text);
        expect_reads_as(body_write(profile, PH_FORMAT_PPROF, 0), text);
        ph_head head;
        cr_assert_eq(ph_head_find(profile, context, &head, NULL), PH_OK);
        expect_count(head.total_samples, 1);
        ph_head_free(&head);
    }
    expect_unwritable(with_name("m.F[struct { A int \"a @ b\" }]"), PH_FORMAT_TEXT,
                      "cannot hold the name 'm.F[struct");
}

Test(pprof, inlinees_and_call_targets_become_stacks)
{
    expect_reads_as(exported(blob_of("f:19:1\n 1.1: 2\n 1.2: 10 g:7\n 2: h:7\n  4: 7\n")),
                    "[f:1 @ g]:7:7\n 0: 7\n[f:2 @ h]:7:7\n 4: 7\n !Attributes: 1\n"
                    "[f]:5:12\n 1: 5\n");
    ph_profile *empty = ph_profile_new();
    expect_reads_as(written(empty, PH_FORMAT_PPROF, 0), "");
    ph_profile_free(empty);
}

Test(pprof, what_it_cannot_hold_is_refused)
{
    expect_unwritable(blob_of("f:1:1\n 1: " LARGEST "\n"), PH_FORMAT_PPROF, "2^63");
    expect_unwritable(body_extbinary("f:1:1\n 1: 1\n", 0, PH_WRITE_MD5), PH_FORMAT_PPROF, "MD5");
}

Test(pprof, any_kind_gives_the_same_bytes_in_any_order_and_reads_back)
{
    enum { FRAGMENTS = 4 };
    for (uint64_t seed = 0; seed < 60; seed++) {
        random_source source = {seed};
        blob fragments[FRAGMENTS];
        for (size_t i = 0; i < FRAGMENTS; i++)
            fragments[i] = blob_of(keep_with(
                random_profile(&source, (random_kind)(seed % RANDOM_KINDS), RANDOM_AGREEING),
                free));
        ph_profile *forward = body_parse(fragments[0]);
        ph_profile *backward = body_parse(fragments[FRAGMENTS - 1]);
        for (size_t i = 1; i < FRAGMENTS; i++) {
            body_merge(forward, fragments[i]);
            body_merge(backward, fragments[FRAGMENTS - 1 - i]);
        }
        blob file = body_write(forward, PH_FORMAT_PPROF, 0);
        cr_expect(blobs_equal(file, body_write(backward, PH_FORMAT_PPROF, 0)), "seed %" PRIu64,
                  seed);
        cr_expect_gt(body_parse(file)->records, 0);
    }
}

Test(pprof, random_stacks_survive_a_round_trip)
{
    enum { FUNCTIONS = 6, LOCATIONS = 12, MOST_FRAMES = 5 };
    for (uint64_t seed = 0; seed < 100; seed++) {
        random_source source = {seed};
        draft d = {0};
        add_type(&d, SAMPLE_TYPE, "samples", "count");
        for (uint64_t id = 1; id <= 2 * FUNCTIONS; id++)
            add_function(&d, id, format("pkg.f%" PRIu64, id), 3);
        /* Functions of the second half are always inlined, and the others never. */
        for (uint64_t id = 1; id <= LOCATIONS; id++) {
            uint64_t lines[6];
            for (size_t i = 0; i < COUNT_OF(lines); i += 2) {
                lines[i] = 1 + random_below(&source, FUNCTIONS) + (i < 4 ? FUNCTIONS : 0);
                lines[i + 1] = 1 + random_below(&source, 6);
            }
            size_t skipped = 2 * random_below(&source, 3);
            add_location(&d, id, lines + skipped, COUNT_OF(lines) - skipped);
        }
        uint64_t samples = 0;
        for (uint64_t value = 1; value < 40; samples += value++) {
            uint64_t stack[MOST_FRAMES];
            for (size_t i = 0; i < MOST_FRAMES; i++)
                stack[i] = 1 + random_below(&source, LOCATIONS);
            add_sample(&d, value, stack, 1 + random_below(&source, MOST_FRAMES));
        }
        blob file = finish(&d);
        const ph_profile *profile = body_parse(file);
        expect_count(ph_profile_samples(profile), samples);
        expect_reads_as(exported(file), body_write(profile, PH_FORMAT_TEXT, 0).data);
    }
}
