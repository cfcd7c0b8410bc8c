/* ph_lookup_subject() and its index. */
#include "profiles.h"

#include <profhub/query.h>

#include <pthread.h>

/* ns::f(int), ns::f(double), ns::g(int), and other::g(), which is only called. */
static const char program[] = "main:100:1\n 1: 10 _ZN5other1gEv:3\n 65501: _ZN2ns1gEi:20\n  1: 20\n"
                              "_ZN2ns1fEi:50:1\n 1: 50\n_ZN2ns1fEd:40:1\n 1: 40\n"
                              "parse:9:1\n 1: 9\n";

static void put_strings(ph_buffer *out, const char *mark, const ph_string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        ph_put_string(out, format(" %s%s", mark, list->items[i]));
}

/* The subject or the error, then " !warning" and " ?nearest". */
static const char *look_up(const ph_profile *profile, ph_name_index *index, const char *text,
                           ph_lookup_mode mode, unsigned flags)
{
    const ph_lookup_options options = {sizeof options, mode, flags};
    ph_lookup found;
    ph_error err;
    ph_buffer out = {0};
    ph_status status = ph_lookup_subject(profile, index, text, &options, &found, &err);
    ph_put_string(&out, status == PH_OK ? found.subject : err.message);
    put_strings(&out, "!", &found.warnings);
    put_strings(&out, "?", &found.nearest);
    ph_lookup_free(&found);
    return keep_buffer(&out).data;
}

static const char *in_program(const char *text, ph_lookup_mode mode, unsigned flags)
{
    ph_profile *profile = profile_of(program);
    const char *answer = look_up(profile, NULL, text, mode, flags);
    ph_profile_free(profile);
    return answer;
}

Test(lookup, exact_takes_symbols_guids_and_whole_demangled_names)
{
    expect_text(in_program("parse", PH_LOOKUP_EXACT, 0), "parse");
    expect_text(in_program("parse.cold.1", PH_LOOKUP_EXACT, 0), "parse");
    expect_text(in_program("15822663052811949562", PH_LOOKUP_EXACT, 0), "15822663052811949562");
    expect_text(in_program("ns::f( int )", PH_LOOKUP_EXACT, 0), "_ZN2ns1fEi");
    expect_text(in_program("other::g()", PH_LOOKUP_EXACT, 0), "_ZN5other1gEv");
    expect_text(in_program("ns::g", PH_LOOKUP_EXACT, 0), "no function 'ns::g' in the selection");
}

Test(lookup, a_shortened_name_is_completed_with_a_warning_unless_several_fit)
{
    expect_text(in_program("ns::g", PH_LOOKUP_SUGGEST, 0),
                "_ZN2ns1gEi !'ns::g' is taken to mean ns::g(int), the only function that fits");
    expect_contains(in_program("f(int)", PH_LOOKUP_SUGGEST, 0), "no function 'f(int)'");
    expect_contains(in_program("f(int)", PH_LOOKUP_COMPLETE, 0), "_ZN2ns1fEi !");
    expect_text(in_program("f", PH_LOOKUP_COMPLETE, PH_LOOKUP_NO_SEARCH),
                "'f' fits 2 functions: give one by its name in the profile "
                "?_ZN2ns1fEd ?_ZN2ns1fEi");
}

Test(lookup, a_miss_offers_similar_names)
{
    expect_contains(in_program("prase", PH_LOOKUP_SUGGEST, 0), "selection ?parse ?");
    expect_contains(in_program("other", PH_LOOKUP_SUGGEST, PH_LOOKUP_DEMANGLE_NEAREST),
                    "selection ?other::g() ?");
    expect_text(in_program("prase", PH_LOOKUP_SUGGEST, PH_LOOKUP_NO_SEARCH),
                "no function 'prase' in the selection");
}

Test(lookup, each_frame_of_a_context_is_looked_up)
{
    expect_text(in_program("[main.llvm.7:-35 @ ns::g(int)]", PH_LOOKUP_EXACT, 0),
                "[main:65501 @ _ZN2ns1gEi]");
    expect_contains(in_program("[main:2 @ parse]", PH_LOOKUP_EXACT, 0), "no match from 'parse' on");
    expect_contains(in_program("[main:x @ parse]", PH_LOOKUP_EXACT, 0), "is not a context");
}

Test(lookup, an_index_follows_its_profile_as_that_grows)
{
    ph_profile *profile = profile_of(program);
    ph_name_index *index = ph_name_index_new();
    size_t empty = ph_name_index_bytes(index);
    expect_contains(look_up(profile, index, "ns::h()", PH_LOOKUP_SUGGEST, 0), "no function");
    cr_expect_gt(ph_name_index_bytes(index), empty);

    add_blob(profile, blob_of("main:1:0\n 2: 1 _ZN2ns1hEv:1\n"));
    ph_name_index_invalidate(index);
    expect_text(look_up(profile, index, "ns::h()", PH_LOOKUP_EXACT, 0), "_ZN2ns1hEv");

    /* New names are noticed even when the caller forgets to invalidate. */
    add_blob(profile, blob_of("main:1:0\n 3: 1 _ZN2ns1iEv:1\n"));
    expect_text(look_up(profile, index, "ns::i()", PH_LOOKUP_EXACT, 0), "_ZN2ns1iEv");
    ph_name_index_free(index);
    ph_profile_free(profile);
}

typedef struct {
    const ph_profile *profile;
    ph_name_index *index;
} shared_index;

static void *look_up_a_call_target(void *closure)
{
    const shared_index *shared = closure;
    return (void *)look_up(shared->profile, shared->index, "other::g()", PH_LOOKUP_EXACT, 0);
}

Test(lookup, threads_share_an_index)
{
    ph_profile *profile = profile_of(program);
    shared_index shared = {profile, ph_name_index_new()};
    pthread_t threads[8];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, look_up_a_call_target, &shared), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *answer;
        pthread_join(threads[i], &answer);
        expect_text(answer, "_ZN5other1gEv");
    }
    ph_name_index_free(shared.index);
    ph_profile_free(profile);
}

Test(lookup, options_of_an_older_or_a_newer_release)
{
    ph_profile *profile = profile_of(program);
    struct {
        ph_lookup_options known;
        uint64_t later;
    } options = {{offsetof(ph_lookup_options, flags), PH_LOOKUP_SUGGEST, PH_LOOKUP_NO_SEARCH}, 0};
    ph_lookup found;
    ph_error err;
    cr_expect_eq(ph_lookup_subject(profile, NULL, "x", &options.known, &found, &err), PH_ENOTFOUND);
    cr_expect(found.searched, "the mode is within the size, and the flags are past it");
    ph_lookup_free(&found);

    options.known.size = sizeof options;
    cr_expect_eq(ph_lookup_subject(profile, NULL, "main", &options.known, &found, &err), PH_OK);
    ph_lookup_free(&found);
    options.later = 1;
    cr_expect_eq(ph_lookup_subject(profile, NULL, "main", &options.known, &found, &err),
                 PH_EUNSUPPORTED);
    options.known.size = 0;
    cr_expect_eq(ph_lookup_subject(profile, NULL, "main", &options.known, &found, &err),
                 PH_EUNSUPPORTED);
    expect_contains(err.message, "sizeof(ph_lookup_options)");
    ph_profile_free(profile);
}
