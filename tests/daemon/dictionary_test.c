/* dictionary_test.c: stored ids stay as they are, whatever the cache holds. */
#include "daemon/fixture.h"
#include "daemon/store/sql.h"
#include "support/lines.h"

enum { PLENTY = 1 << 30, FIRST = 1 };

/* The stored ids of the fragment's names, inside a transaction. */
static const char *learn(store *self, const char *text)
{
    ph_id_map ids = {0};
    dictionary_learn(&self->dictionaries, &self->db, FIRST,
                     fragment_of(text, (fragment_labels){0})->tables, &ids);
    dictionary_flush(&self->dictionaries, &self->db);
    line_writer *list = lines_open();
    for (size_t i = 0; i < ids.names.count; i++)
        lines_print(list, "%u ", ids.names.items[i]);
    ph_id_map_clear(&ids);
    return lines_take(list);
}

static size_t cached_count(const store *self)
{
    size_t count = 0;
    for (const cached_dictionary *at = self->dictionaries.most_recent; at; at = at->next)
        count++;
    return count;
}

Test(dictionary, a_name_keeps_its_id_when_the_cache_is_lost)
{
    store *self = store_new(PLENTY);
    store_text(self, "a:1:0\n 1: 1 b:1\n", (fragment_labels){0});
    for (int round = 0; round < 2; round++) {
        store_begin(self);
        expect_text(learn(self, "c:1:0\n 1: 1 b:1\n 2: 1 a:1\n"), "2 1 0 ");
        expect_count(db_number(&self->db, "SELECT count(*) FROM names"), 3);
        cr_assert(store_commit(self, &(failure){0}));
        dictionary_forget_all(&self->dictionaries);
    }
}

Test(dictionary, a_rollback_takes_back_the_ids_that_it_gave_out)
{
    store *self = store_new(PLENTY);
    store_text(self, "a:1:0\n 1: 1\n", (fragment_labels){0});
    store_begin(self);
    expect_text(learn(self, "lost:1:0\n 1: 1\n"), "1 ");
    db_run(&self->db, "SELECT * FROM absent");
    cr_assert_not(store_commit(self, &(failure){0}));

    store_begin(self);
    expect_text(learn(self, "kept:1:0\n 1: 1 lost:1\n"), "1 2 ");
    expect_count(db_number(&self->db, "SELECT id FROM names WHERE text = 'lost'"), 2);
}

Test(dictionary, new_ids_come_after_the_holes_of_deleted_names)
{
    store *self = store_new(PLENTY);
    store_text(self, "a:1:0\n 1: 1 b:1\n 2: 1 c:1\n", (fragment_labels){0});
    store_begin(self);
    db_run(&self->db, "DELETE FROM names WHERE text = 'b'");
    dictionary_forget(&self->dictionaries, FIRST);
    expect_text(learn(self, "c:1:0\n 1: 1 b:1\n"), "2 3 ");
}

static const char *many_names(const char *stem, unsigned count)
{
    line_writer *text = lines_open();
    for (unsigned i = 0; i < count; i++)
        lines_print(text, "[main:1 @ %s%u]:1:0\n 1: 1\n", stem, i);
    return lines_take(text);
}

static const char *dictionaries_of_builds(store *self)
{
    SCOPED db_rows *row = db_query(&self->db, "SELECT group_concat(dictionary) FROM builds");
    cr_assert(db_next(row));
    return format("%s", column_text(row, 0));
}

Test(dictionary, builds_share_one_until_it_has_doubled)
{
    store *self = store_new(PLENTY);
    store_text(self, many_names("f", 10), (fragment_labels){.build = "v1"});
    store_text(self, many_names("f", 12), (fragment_labels){.build = "v2"});
    store_text(self, many_names("g", 12), (fragment_labels){.build = "v3"});
    expect_count(db_number(&self->db, "SELECT count(*) FROM names"), 25);
    store_text(self, many_names("g", 12), (fragment_labels){.build = "v4"});
    expect_text(dictionaries_of_builds(self), "1,1,1,2");

    expect_count(cached_count(self), 2);
    uint64_t soon = self->dictionaries.most_recent->last_used + 10000;
    dictionary_trim(&self->dictionaries, soon);
    expect_count(cached_count(self), 2);
    self->dictionaries.budget = 1;
    dictionary_trim(&self->dictionaries, soon);
    expect_count(cached_count(self), 0);
}

Test(dictionary, a_small_fragment_gets_the_same_ids_without_the_cache)
{
    store *self = store_new(1);
    store_text(self, many_names("f", 1000), (fragment_labels){0});
    dictionary_forget_all(&self->dictionaries);
    store_begin(self);
    while (dictionaries_index_some(&self->db)) {
    }
    for (int round = 0; round < 2; round++) {
        expect_text(learn(self, "[main:1 @ f7]:1:0\n 1: 1\n[f7:2 @ new]:1:0\n 1: 1\n"),
                    "0 8 1001 ");
        expect_count(db_number(&self->db, "SELECT count(*) FROM contexts"), 1003);
    }
    expect_count(cached_count(self), 0);
}

Test(dictionary, a_damaged_name_gets_a_new_id)
{
    store *self = store_new(PLENTY);
    store_text(self, "a:1:0\n 1: 1 b:1\n", (fragment_labels){0});
    dictionary_forget_all(&self->dictionaries);
    store_begin(self);
    db_run(&self->db, "UPDATE names SET guid = guid + 1 WHERE text = 'b'");
    expect_text(learn(self, "a:1:0\n 1: 1 b:1\n"), "0 2 ");
    expect_contains(self->db.skipped_row.error.message, "a name does not match its checksum");
    cr_assert(store_commit(self, &(failure){0}));
}

Test(dictionary, ids_that_wait_for_their_rows_are_found_and_kept)
{
    static const char fragment[] = "[main:1 @ f7]:1:0\n 1: 1\n[f7:2 @ new]:1:0\n 1: 1\n";
    store *self = store_new(1);
    store_text(self, many_names("f", 20000), (fragment_labels){0});
    store_begin(self);
    expect_count(db_number(&self->db, "SELECT count(*) FROM names"), 0);
    do {
        dictionary_forget_all(&self->dictionaries);
        expect_text(learn(self, fragment), "0 8 20001 ");
    } while (dictionaries_index_some(&self->db));
    expect_count(db_number(&self->db, "SELECT count(*) FROM names"), 20002);
    expect_count(db_number(&self->db, "SELECT count(*) FROM contexts"), 20003);
}
