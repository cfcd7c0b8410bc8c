/* name_search_test.c: the short forms of names, and finding names by them. */
#include "query/labels.h"
#include "query/name_search.h"
#include "support/expect.h"
#include "support/lines.h"

#include <criterion/criterion.h>

static const char *labels_of(const char *name)
{
    ph_labels labels;
    cr_assert(ph_labels_list(name, &labels));
    line_writer *lines = lines_open();
    for (size_t i = 0; i < labels.count; i++)
        lines_print(lines, "%s|", labels.items[i]);
    ph_labels_clear(&labels);
    return lines_take(lines);
}

static ph_name_match match_of(const char *symbol, const char *text)
{
    ph_name name = {.text = format("%s", symbol), .length = (uint32_t)strlen(symbol)};
    ph_name_match match;
    cr_assert(ph_name_search_one(&name, text, &match));
    return match;
}

Test(name_search, labels_keep_the_end_of_a_name)
{
    expect_text(labels_of("a::B<true>::f"), "a::B<true>::f|a::B::f|B::f|f|");
    expect_text(labels_of("<a::B<T> as c::D>::f"),
                "<a::B<T> as c::D>::f|<a::B as c::D>::f|B::f|f|");
    expect_text(labels_of("a::f::<fn() -> b::T>"), "a::f::<fn() -> b::T>|a::f|f|");
    expect_text(labels_of("cmd/x/ssa.(*B).f"), "cmd/x/ssa.(*B).f|ssa.(*B).f|(*B).f|f|");
    expect_text(labels_of("a/b.F[c/d.T]"), "a/b.F[c/d.T]|b.F[c/d.T]|F[c/d.T]|");
    expect_text(labels_of("parse.cold.1"), "parse.cold.1|");
    expect_text(labels_of("<>::f"), "<>::f|::f|f|");
    expect_text(labels_of(""), "|");
}

Test(name_search, an_ellipsis_in_brackets_stands_for_one_pair)
{
    const char *method = "_ZN1a1cINS_1bIiEEE1dEi"; /* a::c<a::b<int> >::d(int) */
    expect_count(match_of(method, "a::c<…>::d(…)"), PH_MATCH_NAME);
    expect_count(match_of(method, "a::c<a::b<…> >::d(int)"), PH_MATCH_NAME);
    expect_count(match_of(method, "a…(int)"), PH_MATCH_NAME);
    expect_count(match_of(method, method), PH_MATCH_NAME);
    expect_count(match_of(method, "c::d"), PH_MATCH_LABEL);
    expect_count(match_of(method, "B<INT"), PH_MATCH_PART);
    expect_count(match_of(method, "cINS"), PH_MATCH_NONE);
    expect_count(match_of("f(int)::g(int)", "f(…)"), PH_MATCH_PART);
    expect_count(match_of("f(int", "f(…)"), PH_MATCH_NONE);
}
