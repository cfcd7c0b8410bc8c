/* request.c: the small parsers of requests and settings. Each is given the whole input. */
#include "checks.h"
#include "targets.h"

#include "common/token.h"
#include "common/values.h"
#include "proto/bundle.h"
#include "proto/selection.h"
#include "tests/unit/samples.h"

#include <profhub/analysis.h>
#include <stdlib.h>

enum { NOW = 1700000000 };

static void split_bundle(ph_cursor bundle)
{
    ph_bundle_part part;
    while (ph_get_bundle_part(&bundle, &part)) {
        CHECK(bundle.at <= bundle.end && !memchr(part.key.at, '\n', ph_cursor_left(&part.key)));
        CHECK(!memchr(part.name.at, '\n', ph_cursor_left(&part.name)));
        CHECK(!ph_cursor_left(&part.data) || part.data.end == bundle.at);
    }
}

static void parse_values(const char *text)
{
    int64_t time, again;
    uint64_t number;
    ph_weight weight;
    bool on;
    ph_token token;
    if (!ph_parse_time(text, NOW, &time))
        CHECK(!ph_parse_time(ph_format_time(time).text, NOW, &again) && again == time);
    if (!ph_parse_weight(text, &weight))
        CHECK(weight.numerator && weight.denominator);
    if (!ph_parse_share(text, &weight))
        CHECK(weight.denominator && weight.numerator <= weight.denominator);
    ph_time_is_relative(text);
    ph_parse_duration(text, &number);
    ph_parse_size(text, &number);
    ph_parse_number(text, &number);
    ph_parse_switch(text, &on);
    ph_token_parse(text, &token);
}

static void select_by(const char *text)
{
    static const char *const names[] = {"build", "workload", "workload",
                                        "since", "until",    "half_life"};
    ph_selection selection = ph_selection_of("app");
    for (size_t i = 0; i < PH_LENGTH(names); i++)
        ph_selection_set(&selection, names[i], text, NOW);
    ph_buffer key = {0};
    ph_put_selection_key(&key, &selection);
    ph_buffer_clear(&key);
    ph_selection_clear(&selection);
}

static void ask_about(const char *subject, const ph_profile *profile)
{
    ph_head head;
    ph_error err;
    ph_status status = ph_head_find(profile, subject, &head, &err);
    if (status != PH_OK)
        check_refusal(status, &err);
    ph_head_free(&head);
}

void fuzz_request(ph_cursor input)
{
    static ph_profile *nested, *with_contexts;
    if (!nested) {
        nested = profile_from(line_sample);
        with_contexts = profile_from(cs_line_sample);
    }
    split_bundle(input);
    char *text = strndup((const char *)input.at, ph_cursor_left(&input));
    CHECK(text);
    parse_values(text);
    select_by(text);
    ask_about(text, nested);
    ask_about(text, with_contexts);
    free(text);
}
