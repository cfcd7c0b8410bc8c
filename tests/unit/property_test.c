/* What holds for any fragments, tried on seeded random ones of every kind. */
#include "call_text.h"

#include "support/naive_inline.h"
#include "support/random_profile.h"
#include "support/sanitizers.h"

enum { SEEDS = 120, FRAGMENTS = 6 };

static char *next_fragment(random_source *source, uint64_t seed)
{
    random_kind kind = (random_kind)(seed % RANDOM_KINDS);
    return keep_with(random_profile(source, kind, RANDOM_CONFLICTING), free);
}

static ph_profile *random_merge(uint64_t seed)
{
    random_source source = {seed};
    ph_profile *profile = ph_profile_new();
    for (uint64_t n = 1 + random_below(&source, FRAGMENTS); n > 0; n--) {
        char *text = next_fragment(&source, seed);
        add_blob(profile, blob_of(text));
    }
    return profile;
}

/* Everything that can be asked of a profile. The summary is inside the extbinary. */
static blob all_answers(const ph_profile *profile)
{
    blob answers;
    FILE *out = start_blob(&answers);
    cr_assert_eq(ph_profile_write(profile, PH_FORMAT_EXTBINARY, 0, write_to_stream, out, NULL),
                 PH_OK);
    const char *ranking = ranking_text(profile, NULL, 0);
    fprintf(out, "%s%" PRIu64, ranking, ph_profile_left_out(profile));

    ph_head head;
    ph_call_list callees;
    if (ph_head_find(profile, "a", &head, NULL) == PH_OK) {
        cr_assert_eq(ph_callees_find(profile, "a", &callees, NULL), PH_OK);
        const char *text = take_call_text(&callees);
        fprintf(out, " %" PRIu64 " %" PRIu64 " %s", head.all_contexts.instances,
                head.all_contexts.head_estimate, text);
    }
    ph_head_free(&head);
    finish_blob(out, &answers);
    return answers;
}

/* Joins the fragments in a random order into random files, and those into random profiles. */
static ph_profile *merge_at_random(random_source *source, char *const *fragments)
{
    size_t order[FRAGMENTS];
    random_order(source, order, FRAGMENTS);
    ph_profile *groups[] = {ph_profile_new(), ph_profile_new(), ph_profile_new()};
    for (size_t next = 0; next < FRAGMENTS;) {
        blob file;
        FILE *out = start_blob(&file);
        do
            fputs(fragments[order[next++]], out);
        while (next < FRAGMENTS && random_below(source, 3) == 0);
        finish_blob(out, &file);
        add_blob(groups[random_below(source, COUNT_OF(groups))], file);
    }
    for (size_t i = COUNT_OF(groups) - 1; i > 0; i--) {
        cr_assert_eq(ph_profile_merge(groups[random_below(source, i)], groups[i], NULL), PH_OK);
        ph_profile_free(groups[i]);
    }
    return groups[0];
}

SKIP_SUITE(property, under_tsan, "slow, and has one thread");

Test(property, any_order_and_grouping_gives_the_same_answers)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_source source = {seed};
        char *fragments[FRAGMENTS];
        ph_profile *in_order = ph_profile_new();
        for (size_t i = 0; i < FRAGMENTS; i++) {
            fragments[i] = next_fragment(&source, seed);
            add_blob(in_order, blob_of(fragments[i]));
        }
        blob expected = all_answers(in_order);
        for (int attempt = 0; attempt < 3; attempt++) {
            ph_profile *shuffled = merge_at_random(&source, fragments);
            blob found = all_answers(shuffled);
            cr_assert(blobs_equal(found, expected), "seed %" PRIu64, seed);
            ph_profile_free(shuffled);
        }
        ph_profile_free(in_order);
    }
}

Test(property, what_is_written_reads_back_as_the_same_profile)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ph_profile *profile = random_merge(seed);
        unsigned split = ph_profile_flags(profile) & PH_CONTEXTS ? 0 : PH_WRITE_SPLIT;
        blob text = written(profile, PH_FORMAT_TEXT, 0);
        blob files[] = {written(profile, PH_FORMAT_TEXT, split),
                        written(profile, PH_FORMAT_EXTBINARY, 0),
                        written(profile, PH_FORMAT_EXTBINARY, PH_WRITE_COMPRESSED | split)};
        for (size_t i = 0; i < COUNT_OF(files); i++)
            expect_reads_as(files[i], text.data);
        ph_profile_free(profile);
    }
}

Test(property, the_ranking_equals_the_naive_one)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ph_profile *profile = random_merge(seed);
        blob text = written(profile, PH_FORMAT_TEXT, 0);
        const char *expected = keep_with(naive_inline_ranking(text.data), free);
        const char *found = ranking_text(profile, NULL, 0);
        cr_assert_str_eq(found, expected, "seed %" PRIu64, seed);
        ph_profile_free(profile);
    }
}

static size_t length_of_lines(const char *text, size_t lines)
{
    size_t length = 0;
    for (; lines > 0 && text[length]; length++)
        lines -= text[length] == '\n';
    return length;
}

Test(property, a_top_is_the_start_of_the_full_ranking)
{
    static const size_t tops[] = {1, 2, 7, 30, SIZE_MAX};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ph_profile *profile = random_merge(seed);
        const char *full = ranking_text(profile, NULL, 0);
        for (size_t i = 0; i < COUNT_OF(tops); i++) {
            const char *top = ranking_text(profile, NULL, tops[i]);
            cr_assert(blobs_equal(blob_of(top), (blob){full, length_of_lines(full, tops[i])}),
                      "seed %" PRIu64 ", top %zu", seed, tops[i]);
        }
        ph_profile_free(profile);
    }
}

static bool is_called_from_a(const char *row)
{
    return strncmp(row, "a\t", 2) == 0 || strncmp(row, "[a]\t", 4) == 0 || strstr(row, " @ a]\t");
}

Test(property, the_ranking_for_a_caller_is_its_rows_of_the_full_one)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ph_profile *profile = random_merge(seed);
        const char *full = ranking_text(profile, NULL, 0);
        blob expected;
        FILE *out = start_blob(&expected);
        for (char *rest = format("%s", full), *row; (row = strsep(&rest, "\n"));) {
            if (is_called_from_a(row))
                fprintf(out, "%s\n", row);
        }
        finish_blob(out, &expected);

        /* A profile that never mentions the caller gives an empty list. */
        ph_call_list list;
        ph_candidates_rank(profile, "a", 0, &list, NULL);
        const char *found = take_call_text(&list);
        cr_assert_str_eq(found, expected.data, "seed %" PRIu64, seed);
        ph_profile_free(profile);
    }
}

static blob damaged(random_source *source, blob original)
{
    blob file = blob_copy(original.data, original.size);
    char *bytes = writable(file);
    static const char telling[] = "\0\1\2\x7f\x80\xff :\n[]@!9";
    for (uint64_t n = 1 + random_below(source, 3); n > 0; n--) {
        size_t at = random_below(source, file.size);
        size_t other = random_below(source, file.size);
        size_t room = file.size - (at > other ? at : other);
        uint64_t way = random_below(source, 3);
        if (way == 0)
            bytes[at] = (char)(bytes[at] ^ 1 << random_below(source, 8));
        else if (way == 1)
            bytes[at] = telling[random_below(source, sizeof telling - 1)];
        else
            memmove(bytes + at, bytes + other, random_below(source, room < 16 ? room : 16));
    }
    return file;
}

/* Returns whether the file was accepted. */
static bool expect_refused_with_a_place_or_usable(blob file, uint64_t seed)
{
    ph_profile *profile = ph_profile_new();
    ph_error err = {0};
    ph_status status = try_add(profile, file, NULL, &err);
    if (status == PH_OK) {
        all_answers(profile);
        blob again = written(profile, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST);
        add_blob(profile, again);
    } else {
        cr_assert(status == PH_EFORMAT || status == PH_ELIMIT, "seed %" PRIu64 ": %s", seed,
                  err.message);
        cr_assert(err.line || (err.has_offset && err.offset <= file.size),
                  "seed %" PRIu64 ": '%s' has no place", seed, err.message);
    }
    ph_profile_free(profile);
    return status == PH_OK;
}

Test(property, a_damaged_file_is_refused_with_a_place_or_is_usable)
{
    size_t accepted = 0;
    size_t tried = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_source source = {seed};
        char *text = next_fragment(&source, seed);
        blob files[] = {
            converted(text, PH_FORMAT_TEXT, 0),
            converted(text, seed % RANDOM_KINDS ? PH_FORMAT_EXTBINARY : PH_FORMAT_BINARY, 0),
            converted(text, PH_FORMAT_EXTBINARY, seed % 3 ? PH_WRITE_MD5 : PH_WRITE_COMPRESSED),
        };
        for (size_t i = 0; i < COUNT_OF(files); i++) {
            for (int attempt = 0; attempt < 30; attempt++, tried++)
                accepted += expect_refused_with_a_place_or_usable(damaged(&source, files[i]), seed);
        }
    }
    cr_expect(accepted > tried / 20 && accepted < tried / 2, "%zu of %zu", accepted, tried);
}
