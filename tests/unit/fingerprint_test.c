/* fingerprint_test.c: what changes the fingerprint of a line, and what does not. */
#include "source/fingerprint.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static bool are_alike(const char *path, const char *first, const char *second)
{
    ph_id_list a = {0}, b = {0};
    cr_assert(ph_fingerprint_lines(path, first, strlen(first), &a));
    cr_assert(ph_fingerprint_lines(path, second, strlen(second), &b));
    cr_assert(a.count && b.count);
    bool alike = a.count == b.count && memcmp(a.items, b.items, a.count * sizeof *a.items) == 0;
    free(a.items);
    free(b.items);
    return alike;
}

typedef struct {
    const char *path, *first, *second;
} pair;

Test(fingerprint, layout_and_comments_change_nothing)
{
    static const pair pairs[] = {
        {"a.c", "if (a)\n\treturn -b;\n", "if(a) // why\n    return - /* so */ b ;"},
        {"a.c", "a\n\nb\n",
         "\xef\xbb\xbf"
         "a\r\n\r\nb\r\n"},
        {"a.c", "a\n\nb\n", "a\r\rb\r"},
        {"a.c", "a /* 1\n 2 /* 3\n*/ b\n", "a\n\nb\n"},
        {"a.c", "a // 1 \\\r\n 2\nb\n", "a\n\nb\n"},
        {"a.c", "int/**/x;\n", "int  x;\n"},
        {"a.c", "#error don't\nb // 1\n", "#error don't\nb\n"},
        {"a.c", "f('\"', '\\'', \"\\\\\"); // 1\n", "f('\"','\\'',\"\\\\\");\n"},
        {"a.cc", "n = 1'000 + u8'a'; // 1\n", "n=1'000+u8'a';\n"},
        {"a.cc", "R\"x(/* )\"\r\n)x\" + b; // 1\n", "R\"x(/* )\"\n)x\"+b;\n"},
        {"a.rs", "fn f<'a>(x: &u8) { // 1\n", "fn f<'a>(x:&u8){\n"},
        {"a.rs", "a /* 1 /* 2 */\n 3 */ b\n", "a\nb\n"},
        {"a.rs", "r#\"\" /*\\\"# + r#fn + '\"'; // 1\n", "r#\"\" /*\\\"#+r#fn+'\"';\n"},
        {"a.go", "s := `/*\n\\` + b // 1 \\\nc\n", "s:=`/*\n\\`+b\nc\n"},
    };
    for (size_t i = 0; i < PH_LENGTH(pairs); i++)
        cr_expect(are_alike(pairs[i].path, pairs[i].first, pairs[i].second), "%s", pairs[i].first);
}

Test(fingerprint, tokens_and_the_inside_of_strings_count)
{
    static const pair pairs[] = {
        {"a.c", "int x;", "intx;"},
        {"a.c", "\"a b\"", "\"a  b\""},
        {"a.c", "' '", "'\t'"},
        {"a.c", "\"\\\" // 1\"", "\"\\\" // 2\""},
        {"a.c", "\"/*\"\na\n", "\"/*\"\nb\n"},
        {"a.c", "\"a\\\n b\"\n", "\"a\\\n  b\"\n"},
        {"a.cc", "R\"(\n// 1\n)\"", "R\"(\n// 2\n)\""},
        {"a.rs", "\"\n// 1\n\"", "\"\n// 2\n\""},
        {"a.go", "`\n a\n`", "`\n  a\n`"},
    };
    for (size_t i = 0; i < PH_LENGTH(pairs); i++)
        cr_expect(!are_alike(pairs[i].path, pairs[i].first, pairs[i].second), "%s", pairs[i].first);
}

/* Stores hold them. 0xcbf43926 is the check value that is published for CRC-32. */
Test(fingerprint, values_stay_as_they_are)
{
    static const char text[] = " 123456789 \n// nothing\n";
    ph_id_list lines = {0};
    cr_assert(ph_fingerprint_lines("a.c", text, strlen(text), &lines));
    cr_assert(lines.count == 2);
    cr_expect(lines.items[0] == 0xcbf43926 && lines.items[1] == PH_BLANK_LINE);
    free(lines.items);
}
