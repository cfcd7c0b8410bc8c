/* ph_profile_walk(), and the builder that takes what a walk gives. */
#include "profiles.h"

#include "support/random_profile.h"

enum { SEEDS = 200 };

static const char *symbol_text(ph_symbol symbol)
{
    return symbol.name ? symbol.name : format("#%" PRIu64, symbol.guid);
}

static bool describe(void *out, const ph_instance *instance)
{
    for (size_t i = 0; i < instance->frame_count; i++) {
        const ph_frame *frame = &instance->frames[i];
        ph_put_string(out, i ? format(":%s @ ", ph_location_format(frame->site).text) : "");
        ph_put_string(out, symbol_text(frame->function));
    }
    ph_put_string(out,
                  format(" %" PRIu64 "/%" PRIu64, instance->total_samples, instance->head_samples));
    for (size_t i = 0; i < instance->counter_count; i++) {
        const ph_counter *counter = &instance->counters[i];
        ph_put_string(out,
                      format(" %c%s%s=%" PRIu64, "LCV"[counter->kind],
                             ph_location_format(counter->location).text,
                             counter->kind ? symbol_text(counter->target) : "", counter->count));
    }
    ph_put_string(out, "\n");
    return true;
}

/* Frees the profile. */
static const char *walk_text(ph_profile *profile)
{
    ph_buffer out = {0};
    cr_assert_eq(ph_profile_walk(profile, describe, &out, NULL), PH_OK);
    ph_profile_free(profile);
    return keep_buffer(&out).data;
}

Test(walk, gives_records_then_their_inlinees_by_location_and_name)
{
    expect_text(walk_text(profile_of("main:90:1\n 2.1: 7 z:4 y:3\n 2.1: vtables _ZTV1A:6\n"
                                     " 3: d:20\n  1: 20\n 3: c:30\n  1: e:30\n   4: 30\n"
                                     "a:5:2\n 1: 5\n")),
                "a 5/2 L1=5\n"
                "main 90/1 L2.1=7 C2.1y=3 C2.1z=4 V2.1_ZTV1A=6\n"
                "main:3 @ c 30/0\n"
                "main:3 @ c:1 @ e 30/0 L4=30\n"
                "main:3 @ d 20/0 L1=20\n");
}

Test(walk, gives_a_context_as_frames_and_a_hash_without_a_name)
{
    expect_text(walk_text(profile_of("[main:3.1 @ f:2 @ g]:9:4\n 1: 9\n[main]:1:1\n 1: 1\n")),
                "main 1/1 L1=1\nmain:3.1 @ f:2 @ g 9/4 L1=9\n");
    blob hashed = converted("main:1:1\n 1: 1\n", PH_FORMAT_EXTBINARY, PH_WRITE_MD5);
    expect_text(walk_text(profile_of_blob(hashed)), "#15822663052811949562 1/1 L1=1\n");
}

static bool stop_at_once(void *visits, const ph_instance *instance)
{
    *(size_t *)visits += instance->frame_count;
    return false;
}

Test(walk, ends_when_the_visitor_says_so)
{
    ph_profile *profile = profile_of("a:1:1\n 1: c:1\n  1: 1\nb:1:1\n 1: 1\n");
    size_t visits = 0;
    cr_expect_eq(ph_profile_walk(profile, stop_at_once, &visits, NULL), PH_OK);
    expect_count(visits, 1);
    ph_profile_free(profile);
}

static ph_builder *builder_with(unsigned flags)
{
    ph_builder *builder;
    cr_assert_eq(ph_builder_new(flags, &builder, NULL), PH_OK);
    return builder;
}

/* Frees the builder. */
static ph_profile *built(ph_builder *builder)
{
    ph_profile *profile;
    cr_assert_eq(ph_builder_finish(builder, &profile, NULL), PH_OK);
    ph_builder_free(builder);
    return profile;
}

static bool add_to_builder(void *builder, const ph_instance *instance)
{
    ph_error err;
    cr_assert_eq(ph_builder_add(builder, instance, &err), PH_OK, "%s", err.message);
    return true;
}

Test(builder, adds_repeats_and_supplies_callers_and_lines)
{
    const ph_frame frames[] = {{.function = {"main", 0}}, {{"f", 0}, ph_location_at(2, 1), 0}};
    const ph_counter samples[] = {{PH_COUNTER_CALL, ph_location_at(4, 0), {"g", 0}, 3},
                                  {PH_COUNTER_LINE, ph_location_at(1, 0), {0}, 5}};
    const ph_instance inlinee = {sizeof inlinee, frames, 2, samples, 2, 8, 0, 0};
    ph_builder *builder = builder_with(0);
    add_to_builder(builder, &inlinee);
    add_to_builder(builder, &inlinee);
    expect_text(walk_text(built(builder)), "main 0/0\nmain:2.1 @ f 16/0 L1=10 L4=0 C4g=6\n");
}

Test(builder, an_instance_of_an_older_release_lacks_the_later_fields)
{
    const ph_frame frame = {.function = {"main", 0}};
    ph_builder *builder = builder_with(0);
    add_to_builder(
        builder, &(ph_instance){offsetof(ph_instance, head_samples), &frame, 1, NULL, 0, 8, 7, 0});
    expect_text(walk_text(built(builder)), "main 8/0\n");
}

static void expect_not_built(ph_frame frame, size_t frames, ph_counter counter, const char *cause)
{
    ph_builder *builder = builder_with(PH_CONTEXTS);
    const ph_instance instance = {sizeof instance, &frame, frames, &counter, 1, 1, 0, 0};
    ph_error err = {0};
    cr_expect_eq(ph_builder_add(builder, &instance, &err), PH_EFORMAT);
    expect_contains(err.message, cause);
    ph_profile *profile = built(builder);
    expect_count(ph_profile_flags(profile), 0);
    expect_text(walk_text(profile), "");
}

Test(builder, refuses_what_no_profile_can_hold)
{
    const ph_frame good = {.function = {"main", 0}};
    const ph_counter line = {.count = 1};
    expect_not_built(good, 0, line, "0 frames");
    expect_not_built(good, 4097, line, "4097 frames");
    expect_not_built((ph_frame){.function = {"a\nb", 0}}, 1, line, "control characters");
    expect_not_built((ph_frame){.function = {"", 0}}, 1, line, "empty");
    expect_not_built((ph_frame){good.function, 1, 0}, 1, line, "has a site");
    expect_not_built((ph_frame){good.function, 0, 1}, 1, line, "PH_PROBES");
    expect_not_built(good, 1, (ph_counter){.location = ph_location_at(65536, 0)}, "65536");
    expect_not_built(good, 1, (ph_counter){.kind = PH_COUNTER_CALL}, "no name and no GUID");

    ph_builder *builder;
    cr_expect_eq(ph_builder_new(1 << 20, &builder, NULL), PH_EUNSUPPORTED);
    cr_expect_null(builder);
}

static ph_profile *random_fragment(random_source *source, uint64_t seed, random_mode mode)
{
    char *text = random_profile(source, (random_kind)(seed % RANDOM_KINDS), mode);
    return profile_of(keep_with(text, free));
}

Test(builder, makes_of_a_walk_the_profile_that_was_walked)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ph_profile *original = random_fragment(&(random_source){seed}, seed, RANDOM_CONFLICTING);
        ph_builder *builder = builder_with(ph_profile_flags(original));
        cr_assert_eq(ph_profile_walk(original, add_to_builder, builder, NULL), PH_OK);
        ph_profile *rebuilt = built(builder);
        cr_assert(blobs_equal(written(rebuilt, PH_FORMAT_EXTBINARY, 0),
                              written(original, PH_FORMAT_EXTBINARY, 0)),
                  "seed %" PRIu64, seed);
        ph_profile_free(rebuilt);
        ph_profile_free(original);
    }
}

Test(builder, makes_of_two_walks_the_merge_in_either_order)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_source source = {seed};
        ph_profile *first = random_fragment(&source, seed, RANDOM_AGREEING);
        ph_profile *second = random_fragment(&source, seed, RANDOM_AGREEING);
        ph_builder *builder = builder_with(ph_profile_flags(first));
        cr_assert_eq(ph_profile_walk(second, add_to_builder, builder, NULL), PH_OK);
        cr_assert_eq(ph_profile_walk(first, add_to_builder, builder, NULL), PH_OK);
        cr_assert_eq(ph_profile_merge(first, second, NULL), PH_OK);
        cr_assert_str_eq(walk_text(built(builder)), walk_text(first), "seed %" PRIu64, seed);
        ph_profile_free(second);
    }
}
