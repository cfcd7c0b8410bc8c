/* plan_test.c: planning the moves of lines says so when it runs out of memory. */
#include "allocation/faults.h"
#include "source/plan.h"

#include <criterion/criterion.h>

#define BODY(work) "{\nif (n > 3)\n" work "(n, \"text\");\nreturn n;\n}\n"

/* One function is edited, one renamed and one moved, and one is a constructor. */
static const char OLD[] = "int e(int n)\n" BODY("r") "int r(int n)\n" BODY("one") //
    "int m(int n)\n" BODY("two") "struct B {\nint size = 1;\nB() { fill(); }\n};\n";
static const char *const PATHS[] = {"a.c", "b.c"};
static const char *const TEXTS[] = {
    "#if A\nint e(long n)\n" BODY("s") "#endif\nint s(int n)\n" BODY("one") //
    "struct B {\nint size = 1;\n\nB() { fill(); }\n};\n",
    "int m(int n)\n" BODY("two")};

typedef struct {
    ph_source_map map;
    ph_line_moves moves;
} job;

static ph_tree_file_status read_file(void *closure, const char *path, bool is_sampled,
                                     ph_buffer *text)
{
    (void)closure;
    (void)is_sampled;
    text->size = 0;
    ph_put_string(text, TEXTS[strcmp(path, PATHS[0]) != 0]);
    return PH_TREE_FILE_READ;
}

static const char *const *list_files(void *closure, size_t *count)
{
    (void)closure;
    *count = PH_LENGTH(PATHS);
    return PATHS;
}

static ph_status plan(void *closure, ph_error *err)
{
    job *j = closure;
    return ph_plan_moves(&j->map, &(ph_new_tree){.read = read_file, .list = list_files}, &j->moves,
                         NULL, err);
}

static uint64_t finish(void *closure, ph_status status)
{
    job *j = closure;
    uint64_t hash = 0;
    cr_assert_eq(j->moves.functions.count, status == PH_OK ? j->map.functions.count : 0);
    for (size_t i = 0; i < j->moves.functions.count; i++) {
        const ph_function_move *move = &j->moves.functions.items[i];
        cr_assert_eq(move->fate, PH_FUNCTION_EDITED);
        add_to_hash(&hash, move->runs.items, move->runs.count * sizeof *move->runs.items);
        if (move->new_symbol)
            add_to_hash(&hash, move->new_symbol, strlen(move->new_symbol));
    }
    ph_line_moves_clear(&j->moves);
    return hash;
}

Test(plan, fails_cleanly_at_each_allocation)
{
    static const ph_source_function functions[] = {
        {"e", "e", .first_line = 1, .last_line = 6},
        {"r", "r", .first_line = 7, .last_line = 12},
        {"m", "m", .first_line = 13, .last_line = 18},
        {"_ZN1BC2Ev", "B", .first_line = 21, .last_line = 21},
    };
    job j = {0};
    cr_assert_eq(ph_source_map_add_text(&j.map, PATHS[0], OLD, strlen(OLD)), 0);
    for (size_t i = 0; i < PH_LENGTH(functions); i++)
        cr_assert(ph_source_map_add_function(&j.map, functions[i]));
    cr_expect_gt(fail_each_allocation(&(operation){"plan", &j, NULL, plan, finish}), 0);
    ph_source_map_clear(&j.map);
}
