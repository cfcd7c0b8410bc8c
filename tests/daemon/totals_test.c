/* totals_test.c: totals and shared shapes change no answer, whatever happens to their windows. */
#include "daemon/fixture.h"
#include "daemon/store/load.h"
#include "daemon/store/names.h"
#include "daemon/store/sql.h"
#include "daemon/store/upkeep/maintenance.h"
#include "daemon/store/upkeep/verify.h"
#include "formats/read.h"
#include "support/random_profile.h"

#include <stdlib.h>

/* The first day that starts a span of 128 days, counted from FIRST_DAY. */
enum { ALIGNED_DAY = 128 - FIRST_DAY / PH_DAY % 128, DAYS = 80, MOST_PUSHES = 200 };

typedef struct {
    store *store;
    database *reader;
    random_source source;
    random_kind kind;
    fold_job folding;
    maintenance_round round;
    bool is_under_way;
    struct {
        int64_t day;
        const char *text; /* NULL once it is dropped */
    } pushes[MOST_PUSHES];
    size_t count;
} history;

static int64_t start_of(int64_t day)
{
    return FIRST_DAY + (ALIGNED_DAY + day) * PH_DAY;
}

static history *history_new(store *into, uint64_t seed)
{
    history *self = keep_new(sizeof *self);
    *self = (history){into, reader_of(into), {seed}, .kind = (random_kind)(seed % RANDOM_KINDS)};
    return self;
}

static void push_text(history *self, int64_t day, const char *text)
{
    cr_assert_lt(self->count, MOST_PUSHES);
    int64_t hour = (ALIGNED_DAY + day) * 24 + (int64_t)random_below(&self->source, 2);
    store_text(self->store, text, (fragment_labels){.hour = hour});
    self->pushes[self->count].day = day;
    self->pushes[self->count++].text = text;
}

static void push(history *self, int64_t day)
{
    push_text(self, day,
              keep_with(random_profile(&self->source, self->kind, RANDOM_CONFLICTING), free));
}

static void commit(history *self)
{
    failure why;
    cr_assert(store_commit(self->store, &why), "%s", why.error.message);
}

static void drop(history *self, int64_t day)
{
    catalog rows = {0};
    store_begin(self->store);
    catalog_read(&self->store->db, "app", &rows);
    for (size_t i = 0; i < rows.windows.count; i++) {
        if (rows.windows.items[i].start / PH_DAY == start_of(day) / PH_DAY)
            store_remove_window(self->store, rows.windows.items[i].id, BY_DROP);
    }
    commit(self);
    catalog_clear(&rows);
    for (size_t i = 0; i < self->count; i++)
        self->pushes[i].text = self->pushes[i].day == day ? NULL : self->pushes[i].text;
}

static void maintain(history *self, uint64_t steps)
{
    failure why;
    while (store_fold_step(self->store, &self->folding, 0, &why) == FOLD_WORKED)
        ;
    if (!self->is_under_way)
        self->round = (maintenance_round){.roll_up_ended_by = start_of(1000),
                                          .quiet_since = start_of(1000),
                                          .folding = &self->folding};
    bool over = false;
    while (steps-- && !over)
        cr_assert(store_maintain(self->store, &self->round, &over, &why), "%s", why.error.message);
    self->is_under_way = !over;
}

static void restart(history *self)
{
    const char *path = self->store->db.path;
    maintenance_round_clear(&self->round);
    self->is_under_way = false;
    store_close(self->store);
    cr_assert(store_open(self->store, path, 1 << 20, &(failure){0}));
}

static uint64_t ask(const history *self, const char *sql)
{
    return db_number(&self->store->db, sql);
}

/* NULL after a failure. */
static const char *load_days(const history *self, int64_t first, int64_t end, failure *why)
{
    database *db = self->reader;
    catalog rows = {0};
    window_list windows = {0};
    ph_id_map map = {0};
    ph_profile *profile = ph_profile_new();
    db_begin_reading(db);
    catalog_read(db, "app", &rows);
    for (size_t i = 0; i < rows.windows.count; i++) {
        const window_info *window = &rows.windows.items[i];
        if (window->start >= start_of(first) && window->start < start_of(end)) {
            cr_assert(PH_PUSH(&windows, window));
            profile->flags |= window->flags;
        }
    }
    dictionary_info info = dictionary_read(db, rows.windows.items[0].build->dictionary);
    load_ids(db, &info, (load_options){0}, profile, &map);
    load_windows(db, &windows, profile, &map);
    const char *text = db_finish(db, why) ? text_of_profile(profile) : NULL;
    ph_profile_free(profile);
    ph_id_map_clear(&map);
    free((void *)windows.items);
    catalog_clear(&rows);
    return text;
}

static void expect_days(const history *self, int64_t first, int64_t end)
{
    ph_profile *wanted = ph_profile_new();
    for (size_t i = 0; i < self->count; i++) {
        const char *text = self->pushes[i].text;
        if (text && self->pushes[i].day >= first && self->pushes[i].day < end)
            cr_assert_eq(ph_profile_add(wanted, text, strlen(text), NULL, &(ph_error){0}), PH_OK);
    }
    failure why;
    const char *text = load_days(self, first, end, &why);
    cr_assert_not_null(text, "%s", why.error.message);
    expect_text(text, text_of_profile(wanted));
    ph_profile_free(wanted);
}

/* The first, or "". */
static const char *problem_in(const history *self)
{
    verify_result result;
    cr_assert(verify_store(self->store->db.path, &result, &(failure){0}));
    const char *first = format("%s", result.problem_count ? result.problems[0] : "");
    verify_result_clear(&result);
    return first;
}

static void change_at_random(history *self)
{
    int64_t day = (int64_t)random_below(&self->source, DAYS);
    uint64_t choice = random_below(&self->source, 10);
    if (choice < 2)
        push(self, day);
    else if (choice < 3)
        drop(self, day);
    else if (choice < 4)
        restart(self);
    else
        maintain(self, 1 + random_below(&self->source, 8));
}

Test(totals, answers_stay_the_same_under_late_pushes_drops_and_restarts)
{
    store *into = store_new(1 << 20);
    for (uint64_t seed = 0; seed < RANDOM_KINDS; seed++) {
        history *self = history_new(into, seed);
        for (int64_t day = 0; day < DAYS; day += 2)
            push(self, day);
        maintain(self, UINT64_MAX);
        cr_assert_eq(ask(self, "SELECT count(*) FROM totals"), DAYS / 16 + 1);
        cr_assert_eq(ask(self, "SELECT count(*) FROM chunks WHERE shape IS NULL"
                               " AND window_and_chunk >> 32 IN (SELECT id FROM windows)"),
                     0);
        for (int change = 0; change < 40; change++) {
            change_at_random(self);
            int64_t first = (int64_t)random_below(&self->source, DAYS / 2);
            expect_days(self, first, first + 10 + (int64_t)random_below(&self->source, DAYS));
            expect_days(self, 0, DAYS);
        }
        expect_text(problem_in(self), "");
        for (int64_t day = 0; day < DAYS; day++)
            drop(self, day);
        maintain(self, UINT64_MAX);
        maintain(self, UINT64_MAX);
        cr_assert_eq(ask(self,
                         "SELECT (SELECT count(*) FROM totals) + (SELECT count(*) FROM shapes)"
                         " + (SELECT count(*) FROM chunks) + (SELECT count(*) FROM counts)"),
                     0);
    }
}

/* Two totals, of the days 0 to 3 and 16 to 19. */
static history *two_spans(void)
{
    history *self = history_new(store_new(1 << 20), 1);
    for (int64_t day = 0; day < 4; day++) {
        push(self, day);
        push(self, 16 + day);
    }
    maintain(self, UINT64_MAX);
    cr_assert_eq(ask(self, "SELECT count(*) FROM totals"), 2);
    return self;
}

Test(totals, a_whole_span_is_read_without_its_windows)
{
    history *self = two_spans();
    ask(self, "UPDATE chunks SET checksum = ~checksum"
              " WHERE window_and_chunk >> 32 IN (SELECT id FROM windows)");
    expect_days(self, 0, 32);
    cr_assert_null(load_days(self, 1, 32, &(failure){0}));
}

Test(totals, a_damaged_one_is_passed_over_and_made_again)
{
#define OF_A_TOTAL " >> 32 = (SELECT min(id) FROM totals)"
    static const char *const changes[] = {
        "UPDATE counts SET bytes = substr(bytes, 2) WHERE chunk" OF_A_TOTAL,
        "UPDATE chunks SET shape = shape + 1 WHERE window_and_chunk" OF_A_TOTAL,
        "UPDATE totals SET row_check = ~row_check"};
    history *self = two_spans();
    for (size_t i = 0; i < PH_LENGTH(changes); i++) {
        ask(self, changes[i]);
        expect_contains(problem_in(self), "total");
        expect_days(self, 0, 32);
        store_begin(self->store);
        if (self->reader->skipped_row.code)
            store_note_damage(self->store, &self->reader->skipped_row);
        self->reader->skipped_row.code = FAIL_NONE;
        commit(self);
        maintain(self, UINT64_MAX);
        expect_text(problem_in(self), "");
        cr_assert_eq(ask(self, "SELECT count(*) FROM totals"), 2);
        cr_assert_eq(ask(self, "SELECT count(damage) FROM windows"), 0);
        cr_assert_eq(self->store->other_damage.code, FAIL_NONE);
    }
}

Test(totals, a_damaged_shape_harms_only_the_windows_that_use_it)
{
    history *self = two_spans();
    ask(self, "UPDATE shapes SET shape = substr(shape, 2) WHERE id = (SELECT min(id) FROM shapes)");
    expect_contains(problem_in(self), "the shape of a record does not match its checksum");
    expect_days(self, 16, 32);
    failure why;
    cr_assert_null(load_days(self, 0, 16, &why));
    cr_assert_eq(db_number(&self->store->db, "SELECT start < ? FROM windows WHERE id = ?",
                           start_of(16), why.damaged_window),
                 1);
    for (int64_t day = 0; day < 4; day++)
        drop(self, day);
    maintain(self, UINT64_MAX);
    expect_text(problem_in(self), "");
}

Test(totals, a_change_while_one_is_being_made_is_not_lost)
{
    history *self = history_new(store_new(1 << 20), 1);
    ph_buffer large = {0};
    for (int function = 0; function < 600; function++) {
        ph_put_string(&large, format("f%d:1:1\n", function));
        for (int line = 0; line < 200; line++) {
            ph_put_string(&large, " ");
            ph_put_decimal(&large, (uint64_t)line);
            ph_put_string(&large, ": 1000\n");
        }
    }
    const char *text = keep_buffer(&large).data;
    for (int64_t day = 0; day < 5; day++)
        push_text(self, day, text);
    for (int attempt = 0; attempt < 2; attempt++) {
        while (!self->round.summing.total.chunks)
            maintain(self, 1);
        expect_days(self, 0, 16);
        if (attempt == 0)
            restart(self);
    }
    push_text(self, 5, "f1:1:1\n 1: 1\n");
    drop(self, 0);
    for (int round = 0; round < 2; round++) {
        maintain(self, UINT64_MAX);
        expect_days(self, 0, 16);
        expect_days(self, 1, 2);
    }
    cr_assert_eq(ask(self, "SELECT count(*) FROM totals"), 1);
    expect_text(problem_in(self), "");
}
