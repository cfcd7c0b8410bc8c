/* The planner, on small trees that are held in memory. */
#include "model/names.h"
#include "source/plan.h"
#include "support/expect.h"
#include "support/run.h"

#include <criterion/criterion.h>
#include <stdlib.h>

/* A tree is a list of paths, each followed by its text. */
typedef struct {
    const char *const *files;
    const char *paths[8];
    size_t reads;
} test_tree;

static ph_tree_file_status read_file(void *closure, const char *path, bool is_sampled,
                                     ph_buffer *text)
{
    (void)is_sampled;
    test_tree *tree = closure;
    tree->reads++;
    for (const char *const *file = tree->files; *file; file += 2) {
        if (strcmp(*file, path) == 0) {
            text->size = 0;
            ph_put_string(text, file[1]);
            return strcmp(file[1], "huge") == 0 ? PH_TREE_FILE_UNKNOWN : PH_TREE_FILE_READ;
        }
    }
    return PH_TREE_FILE_MISSING;
}

static const char *const *list_files(void *closure, size_t *count)
{
    test_tree *tree = closure;
    for (*count = 0; tree->files[2 * *count]; ++*count)
        tree->paths[*count] = tree->files[2 * *count];
    return tree->paths;
}

static void clear_map(void *map)
{
    ph_source_map_clear(map);
}

static void clear_moves(void *moves)
{
    ph_line_moves_clear(moves);
}

static ph_source_map *map_of(const char *text)
{
    ph_source_map *map = keep_with(keep_new(sizeof *map), clear_map);
    cr_assert_eq(ph_source_map_add_text(map, "src/a.c", text, strlen(text)), 0);
    return map;
}

static void add(ph_source_map *map, const char *symbol, const char *name, uint32_t first,
                uint32_t last)
{
    cr_assert(ph_source_map_add_function(
        map, (ph_source_function){symbol, name, .first_line = first, .last_line = last}));
}

static const ph_line_moves *plan_tree(const ph_source_map *map, test_tree *files)
{
    ph_line_moves *moves = keep_with(keep_new(sizeof *moves), clear_moves);
    ph_new_tree tree = {read_file, list_files, files, "/home/me/app"};
    cr_assert_eq(ph_plan_moves(map, &tree, moves, NULL, NULL), PH_OK);
    return moves;
}

#define plan(map, ...) plan_tree(map, &(test_tree){.files = ARGS(__VA_ARGS__)})

static const ph_function_move *move_of(const ph_line_moves *moves, const char *symbol)
{
    return ph_line_moves_find(moves, ph_guid_of(symbol, strlen(symbol)));
}

/* The new line of an old line of the function, or 0. */
static uint32_t new_line(const ph_function_move *move, uint32_t old_line)
{
    uint32_t offset = (old_line - move->old_first_line) & 0xffff;
    return ph_move_offset(move, &offset) ? (move->new_first_line + offset) & 0xffff : 0;
}

/* "gone", or any new symbol and then the new line of each old line from `first` to `last`. */
static const char *describe(const ph_function_move *move, uint32_t first, uint32_t last)
{
    if (move->fate == PH_FUNCTION_GONE)
        return "gone";
    const char *text = move->new_symbol ? format(" %s", move->new_symbol) : "";
    for (uint32_t line = first; line <= last; line++)
        text = new_line(move, line) ? format("%s %u", text, new_line(move, line))
                                    : format("%s -", text);
    return text + 1;
}

static const char *carry_symbol(const char *symbol, const char *old, uint32_t first, uint32_t last,
                                const char *const *new_tree)
{
    ph_source_map *map = map_of(old);
    add(map, symbol, "f", first, last);
    return describe(move_of(plan_tree(map, &(test_tree){.files = new_tree}), symbol), first, last);
}

static const char *carry(const char *old, uint32_t first, uint32_t last, const char *new)
{
    return carry_symbol("f", old, first, last, ARGS("src/a.c", new));
}

#define BODY "{\n  if (n > 3)\n    work(n);\n  return n * 2;\n}\n"
#define F "int f(int n)\n" BODY
#define G "int g(int n)\n{\n  return rest(n);\n}\n"

Test(plan, keeps_a_file_whose_lines_are_the_same_and_reads_no_other)
{
    ph_source_map *map = map_of(F);
    add(map, "f", "f", 1, 6);
    const char *const same[] = {F, "\xef\xbb\xbfint f (int n) // doubles\r\n{\r\n\tif (n>3)\r\n"
                                   "work(n);\r\nreturn n * 2;\r\n}"};
    for (size_t i = 0; i < PH_LENGTH(same); i++) {
        test_tree tree = {.files = ARGS("src/a.c", same[i], "src/b.c", G)};
        const ph_function_move *move = move_of(plan_tree(map, &tree), "f");
        expect_count(move->fate, PH_FUNCTION_KEPT);
        expect_text(move->new_path, "src/a.c");
        expect_count(tree.reads, 1);
    }
}

Test(plan, follows_comments_and_moves_within_the_file)
{
    expect_text(carry(F, 1, 6,
                      "/* a\n { */\nint f(int n)\n{\n\n  if (n > 3)\n // b\n    work(n);\n"
                      "  return n * 2;\n}\n"),
                "3 4 6 8 9 10");
    expect_text(carry(F G, 1, 6, G F), "5 6 7 8 9 10");
}

Test(plan, drops_an_edited_line_and_still_finds_a_changed_signature)
{
    expect_text(carry(F, 1, 6, "int f(int n)\n{\n if (n > 4)\n work(n);\n return n * 2;\n}\n"),
                "1 2 - 4 5 6");
    expect_text(carry(F, 1, 6, "long f(int, int);\nlong f(int n,\n int m)\n" BODY), "- 4 5 6 7 8");
    expect_text(carry("int f(n)\n int n;\n" BODY, 1, 7, G F), "- - 6 7 8 9 10");
    expect_text(carry(F, 1, 6, "int f(n)\n int n;\n" BODY), "- 3 4 5 6 7");
}

Test(plan, takes_no_line_from_a_declaration_or_the_next_function)
{
    expect_text(carry("int f(\nint n);\nint f(\nint n)\n" BODY, 3, 9,
                      "int f(\nlong n)\n" BODY "int f(\nlong n);\n"),
                "1 - 3 4 5 6 7");
    expect_text(carry(F, 1, 6, "int f(int n)\n{\n puts(\"{\");\n}\nint g(int n)\n" BODY),
                "1 2 - - - 4");
}

Test(plan, leaves_out_a_common_line_or_a_lone_statement_that_moved)
{
    expect_text(carry("void f() {\na();\nbreak;\nb();\n}\n", 1, 5,
                      "void f() {\nc();\nd();\nbreak;\ne();\n}\n"),
                "1 - - - 6");
    expect_text(carry("void f() {\na();\nb();\nc();\nif (x) {\nd(1);\n}\n}\n", 1, 8,
                      "void f() {\nb();\nc();\nif (x) {\na();\nd(1);\n}\n}\n"),
                "1 - 2 3 4 6 7 8");
}

Test(plan, tells_copies_under_other_conditions_apart)
{
    const char *old = "#if A\n" F "#else\n" F "#endif\n";
    const char *new = "#if A\nint f(int n)\n{\n if (n > 4)\n work(n);\n return n * 2;\n}\n"
                      "#else\n" F "#endif\n";
    expect_text(carry(old, 2, 7, new), "2 3 - 5 6 7");
    expect_text(carry(old, 9, 14, new), "9 10 11 12 13 14");
    expect_text(carry("void f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\nc(1);\n}\n}\n", 1, 9,
                      "void f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n}\n"
                      "void g() {\nc(1);\n}\n"),
                "1 2 3 4 5 6 - 7 8");
}

Test(plan, tells_overloads_and_lambdas_apart)
{
    const char *one = "int f(\nint n)\n" BODY, *two = "int f(\nlong n)\n{\n  return wide(n);\n}\n";
    expect_text(carry(format("%s%s", one, two), 1, 7, format("%s%s", two, one)),
                "6 7 8 9 10 11 12");
    expect_text(carry(format("%s%s", one, two), 1, 7, two), "gone");
    expect_text(carry(F "int f(long n)\n" BODY, 1, 6, "int f(long n)\n" BODY), "gone");

    const char *first = "void g() {\nrun([&] {\nup(1);\n});\n}\n";
    const char *second = "void h() {\nrun([&] {\ndown(1);\n});\n}\n";
    expect_text(carry(format("%s%s", first, second), 2, 4, format("%s%s", second, first)), "7 8 9");
}

Test(plan, follows_a_macro_that_defines_a_function_but_not_a_line_directive)
{
    expect_text(carry("GETTER(a);\nGETTER(b);\n", 1, 1, "GETTER(b);\nGETTER(a);\n"), "2");
    expect_text(carry("GETTER(a);\n", 1, 1, "GETTER(b);\n"), "gone");
    expect_text(carry(F, 1, 6, "#line 90\n" F), "gone");
    expect_text(carry(F, 1, 6, "#line 2 \"a.c\"\n" F), "2 3 4 5 6 7");
    expect_text(carry(G "#line 1\n" F, 1, 4, "\n" G "#line 1\n" F), "gone");
}

Test(plan, moves_a_constructors_member_initializers_and_line_0)
{
    ph_source_map *map = map_of("struct Box {\nint size = pick();\nBox()\n{\nfill(size);\n}\n};\n");
    add(map, "_ZN3BoxC2Ev", "Box", 3, 6);
    const ph_function_move *move =
        move_of(plan(map, "src/a.c",
                     "struct Box {\nint size = pick();\n\n\nBox()\n{\nfill(size);\n}\n};\n"),
                "_ZN3BoxC2Ev");
    expect_text(describe(move, 2, 6), "2 5 6 7 8");
    uint32_t line_0 = 65536 - 3;
    cr_assert(ph_move_offset(move, &line_0));
    expect_count(line_0, 65536 - 5);
}

Test(plan, follows_a_rename_and_the_lines_that_call_it)
{
    ph_source_map *map = map_of(F "int g(int n)\n{\n  puts(\"twice\");\n  return f(n) + 1;\n}\n");
    add(map, "f", "f", 1, 6);
    add(map, "f.llvm.7", "f", 1, 6);
    add(map, "_ZN1a1fIiEEvT_", "f", 1, 6);
    add(map, "_ZL1gi.__uniq.12", "g", 7, 11);
    const ph_line_moves *moves =
        plan(map, "src/a.c",
             "int twice(int n)\n" BODY
             "int odd_number(int n)\n{\n  puts(\"twice\");\n  return twice(n) + 1;\n}\n");
    expect_text(describe(move_of(moves, "f"), 1, 6), "twice 1 2 3 4 5 6");
    expect_text(move_of(moves, "f.llvm.7")->new_symbol, "twice.llvm.7");
    expect_text(move_of(moves, "_ZN1a1fIiEEvT_")->new_symbol, "_ZN1a5twiceIiEEvT_");
    expect_text(describe(move_of(moves, "_ZL1gi.__uniq.12"), 7, 11),
                "_ZL10odd_numberi.__uniq.12 7 8 9 10 11");
}

Test(plan, takes_no_rename_that_is_unsure)
{
    expect_text(carry(F, 1, 6, "int g(int n)\n" BODY "int h(int n)\n" BODY), "gone");
    expect_text(carry(F "int g(int n)\n" BODY, 1, 6, "int g(int n)\n" BODY), "gone");
    expect_text(carry(F, 1, 6, "int g(int n)\n{\n if (n > 4)\n work(n);\n return n * 2;\n}\n"),
                "gone");
    ph_source_map *map = map_of(F "int g(int n)\n" BODY);
    add(map, "f", "f", 1, 6);
    add(map, "g", "g", 7, 12);
    expect_count(move_of(plan(map, "src/a.c", "int h(int n)\n" BODY), "f")->fate, PH_FUNCTION_GONE);
}

Test(plan, follows_a_function_to_another_file)
{
    const char *other = "int f(int n)\n{\n  return 7;\n}\n", *both = G F;
    expect_text(carry_symbol("f", F G, 1, 6, ARGS("src/a.c", G, "x/c.c", other, "x/d.c", both)),
                "5 6 7 8 9 10");
    expect_text(carry_symbol("f", F, 1, 6, ARGS("b.c", "int h(int n)\n" BODY)), "h 1 2 3 4 5 6");
    expect_text(carry_symbol("f", F, 1, 6, ARGS("b.c", other)), "gone");
    expect_text(carry_symbol("f", F, 1, 6, ARGS("b.c", F, "c.c", "\n" F)), "gone");
    expect_text(carry_symbol("f", F, 1, 6, ARGS("src/a.c", "", "b.c", "")), "gone");
}

Test(plan, changes_a_unique_suffix_only_if_the_old_path_explains_it)
{
    const char *const *tree = ARGS("src/b.c", F);
    expect_text(carry_symbol("_ZL1fi.__uniq.16389044988869366997640560736545936780", F, 1, 6, tree),
                "_ZL1fi.__uniq.165482349708426056372698398739054302697 1 2 3 4 5 6");
    expect_text(
        carry_symbol("_ZL1fi.__uniq.189702194130118823156495581805298510048", F, 1, 6, tree),
        "_ZL1fi.__uniq.103892025824292419130951533501251254610 1 2 3 4 5 6");
    expect_text(
        carry_symbol("_ZL1fi.__uniq.281243549070670669846978667024354625538", F, 1, 6, tree),
        "_ZL1fi.__uniq.62826561190841040345880545380380524304 1 2 3 4 5 6");
    expect_text(carry_symbol("_ZL1fi.__uniq.12", F, 1, 6, tree), "1 2 3 4 5 6");
}

Test(plan, does_not_list_the_functions_of_a_file_that_it_cannot_read)
{
    ph_source_map *map = map_of(F);
    add(map, "f", "f", 1, 6);
    cr_expect_null(move_of(plan(map, "src/a.c", "huge"), "f"));
}

static void put_case(ph_buffer *text, unsigned number)
{
    ph_put_string(text, format("case %u: {\nrc = step(p);\nif (rc)\ngoto fail;\n%sbreak;\n}\n",
                               number, number % 2 ? "use(p);\n" : "use(q);\n"));
}

Test(plan, keeps_every_line_of_a_switch_whose_cases_were_shuffled)
{
    enum { CASES = 1201, LINES_EACH = 7, STRIDE = 500 };
    ph_buffer old = {0}, new = {0};
    ph_put_string(&old, "void f(int op) {\nswitch (op) {\n");
    ph_put_string(&new, "void f(int op) {\nswitch (op) {\n");
    for (unsigned i = 0; i < CASES; i++) {
        put_case(&old, i * STRIDE % CASES);
        put_case(&new, i);
    }
    ph_put_string(&old, "}\n}\n");
    ph_put_string(&new, "}\n}\n");
    ph_source_map *map = map_of(keep_buffer(&old).data);
    add(map, "f", "f", 1, CASES * LINES_EACH + 4);
    const ph_function_move *move = move_of(plan(map, "src/a.c", keep_buffer(&new).data), "f");
    for (unsigned i = 0; i < CASES * LINES_EACH; i++)
        cr_assert_eq(new_line(move, 3 + i),
                     3 + i / LINES_EACH * STRIDE % CASES * LINES_EACH + i % LINES_EACH);
}

Test(plan, follows_the_bodies_of_cases_whose_numbers_changed)
{
    expect_text(carry("void f() {\ncase 1:\na(x);\nbreak;\ncase 2:\nb(x);\nbreak;\n}\n", 1, 8,
                      "void f() {\ncase 2:\na(x);\nbreak;\ncase 3:\nb(x);\nbreak;\n}\n"),
                "1 - 3 4 - 6 7 8");
}

/* Comparing each function with each would not end within the runner's patience. */
Test(plan, follows_thousands_of_functions_that_are_all_the_same)
{
    enum { COPIES = 30000 };
    ph_buffer text = {0};
    for (unsigned i = 0; i < COPIES; i++)
        ph_put_string(&text, F);
    const char *old = keep_buffer(&text).data;
    ph_source_map *map = map_of(old);
    for (unsigned i = 0; i < COPIES; i++)
        add(map, format("f%u", i), "f", 6 * i + 1, 6 * i + 6);
    const ph_line_moves *moves = plan(map, "src/a.c", format("\n%s", old));
    for (unsigned i = 0; i < COPIES; i++)
        cr_assert_eq(move_of(moves, format("f%u", i))->new_first_line, 6 * i + 2);
}

enum { FUNCTIONS = 12, STATEMENTS = 30 };

typedef struct {
    ph_buffer text;
    uint32_t lines;
    unsigned seed;
    uint32_t numbers[FUNCTIONS][STATEMENTS + 2]; /* 0 for a line that was edited or deleted */
} version;

static uint32_t put_line(version *v, const char *line)
{
    for (; rand_r(&v->seed) % 4 == 0; v->lines++)
        ph_put_string(&v->text, rand_r(&v->seed) % 2 ? "\n" : "  // } break;\n");
    ph_put_string(&v->text, format("%*s%s\n", rand_r(&v->seed) % 5, "", line));
    return ++v->lines;
}

/* Every other statement is one that all functions have, many times. */
static void put_function(version *v, unsigned function, bool with_edits)
{
    static const char *const common[] = {"break;", "rc = step(p);", "n++;"};
    v->numbers[function][0] = put_line(v, format("void f%u(int n) {", function));
    for (unsigned i = 1; i <= STATEMENTS; i++) {
        int edit = with_edits && i % 4 == 1 ? rand_r(&v->seed) % 6 : -1;
        if (edit == 0 || edit == 1)
            put_line(v, format("added(%d);", rand_r(&v->seed)));
        if (edit != 1 && edit != 2)
            v->numbers[function][i] =
                put_line(v, i % 2 ? format("work(%u);", i) : common[(i / 2 + function) % 3]);
    }
    v->numbers[function][STATEMENTS + 1] = put_line(v, "}");
}

Test(plan, finds_exactly_the_lines_that_random_edits_have_left)
{
    for (unsigned seed = 1; seed <= 100; seed++) {
        version old = {.seed = seed}, new = {.seed = ~seed};
        for (unsigned i = 0; i < FUNCTIONS; i++) {
            put_function(&old, i, false);
            put_function(&new, (i * 5 + seed) % FUNCTIONS, true);
        }
        ph_source_map *map = map_of(keep_buffer(&old.text).data);
        for (unsigned i = 0; i < FUNCTIONS; i++)
            add(map, format("f%u", i), format("f%u", i), old.numbers[i][0],
                old.numbers[i][STATEMENTS + 1]);
        const ph_line_moves *moves = plan(map, "src/a.c", keep_buffer(&new.text).data);
        for (unsigned i = 0; i < FUNCTIONS; i++) {
            const ph_function_move *move = move_of(moves, format("f%u", i));
            for (unsigned k = 0; k < STATEMENTS + 2; k++)
                cr_assert_eq(new_line(move, old.numbers[i][k]), new.numbers[i][k],
                             "seed %u, function %u, statement %u", seed, i, k);
        }
    }
}

static bool is_unsure(const char *symbol, const char *old, uint32_t first, const char *new)
{
    ph_source_map *map = map_of(old);
    add(map, symbol, "f", first, first + 5);
    const ph_function_move *move = move_of(plan(map, "src/a.c", new), symbol);
    cr_assert_neq(move->fate, PH_FUNCTION_GONE);
    return move->is_symbol_unsure;
}

Test(plan, doubts_a_mangled_symbol_whose_signature_or_scope_has_changed)
{
    cr_expect(is_unsure("_Z1fi", F, 1, "int f(long n)\n" BODY));
    cr_expect(
        is_unsure("_Z1fii", "int f(int m,\nint n)\n" BODY, 1, "int f(int m,\nlong n)\n" BODY));
    cr_expect(is_unsure("_Z1fi", F, 1, "namespace {\n" F "}\n"));
    cr_expect(is_unsure("_ZN3geo1fEi", "namespace geo {\n" F "}\n", 2, F));
    cr_expect(
        is_unsure("_ZN3geo1fEi", "namespace geo {\n" F "}\n", 2, "namespace map {\n" F "}\n"));
    cr_expect(is_unsure("_ZN1A1fEi", "struct A {\n" F "};\n", 2, "struct B {\n" F "};\n"));

    cr_expect_not(is_unsure("f", F, 1, "int f(long n)\n" BODY));
    cr_expect_not(is_unsure("_Z1fi", F, 1, "namespace geo {\n" G "}\n" F));
    cr_expect_not(is_unsure("_ZN3BoxIiE1fEi", "template <class T> class Box {\n" F "};\n", 2,
                            "template <class T> class API Box final : Base {\nint more;\n" F
                            "};\n"));
}

#define UP "run([&] {\nup(1);\n});\n"
#define DOWN "run([=] {\ndown(1);\n});\n"

/* The moves of DOWN, and then the fate of a template's instance for it. */
static const char *carry_second_lambda(const char *body)
{
    const char *second = "_ZZ1gvENK3$_1clEv", *user = "_Z3runIZ1gvE3$_1EvT_";
    ph_source_map *map = map_of("void g() {\n" UP DOWN "}\n");
    add(map, "_Z1gv", "g", 1, 8);
    add(map, "_ZZ1gvENK3$_0clEv", "operator()", 2, 4);
    add(map, second, "operator()", 5, 7);
    cr_assert(ph_source_map_add_function(map, (ph_source_function){user, "run", .file = PH_NONE}));
    const ph_line_moves *moves = plan(map, "src/a.c", format("void g() {\n%s}\n", body));
    return format("%s, %s", describe(move_of(moves, second), 5, 7),
                  move_of(moves, user)->fate == PH_FUNCTION_GONE ? "gone" : "kept");
}

Test(plan, leaves_out_a_lambda_that_may_have_another_number)
{
    expect_text(carry_second_lambda(DOWN), "gone, gone");
    expect_text(carry_second_lambda(DOWN UP), "gone, gone");
    expect_text(carry_second_lambda("auto h = [](int) {};\n" UP DOWN), "gone, gone");
    expect_text(carry_second_lambda("a[0] = 1;\n" UP DOWN), "6 7 8, kept");
    expect_text(carry_second_lambda("run([&] {\nup(2);\n});\n" DOWN), "5 6 7, kept");
    expect_text(carry_second_lambda(UP DOWN "run([] {});\n"), "5 6 7, kept");
}

Test(plan, leaves_out_a_renumbered_closure_of_rust_with_its_instances)
{
    const char *closure = "_RNCNvCskK7mfDs1mzF_1m4main0B3_";
    const char *user = "_RINvCsgEmfK2I1SDS_4core3runNCNvCskK7mfDs1mzF_1m4main0EBp_";
    const char *other = "_RINvCsgEmfK2I1SDS_4core3runNCNvCskK7mfDs1mzF_1m4rest0EBp_";
    ph_source_map *map = map_of("fn main() {\nrun(|x| {\nup(x)\n});\n}\n");
    add(map, closure, "{closure#0}", 2, 4);
    cr_assert(ph_source_map_add_function(map, (ph_source_function){user, "run", .file = PH_NONE}));
    cr_assert(ph_source_map_add_function(map, (ph_source_function){other, "run", .file = PH_NONE}));
    const ph_line_moves *moves =
        plan(map, "src/a.c", "fn main() {\nrun(|y| y);\nrun(|x| {\nup(x)\n});\n}\n");
    expect_count(move_of(moves, closure)->fate, PH_FUNCTION_GONE);
    expect_count(move_of(moves, user)->fate, PH_FUNCTION_GONE);
    expect_count(move_of(moves, other)->fate, PH_FUNCTION_KEPT);
}
