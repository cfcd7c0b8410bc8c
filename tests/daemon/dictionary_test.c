/* dictionary_test.c: stored ids stay as they are, whatever the cache holds. */
#include "daemon/fixture.h"
#include "daemon/store/sql.h"
#include "support/lines.h"

enum { PLENTY = 1 << 30, FIRST_BUILD = 1 };

/* The stored ids of the fragment's names, inside a transaction. */
static const char *learn(store *self, const char *text)
{
    ph_id_map ids = {0};
    dictionary *known = dictionary_of(&self->dictionaries, &self->db, FIRST_BUILD);
    dictionary_learn(known, &self->db, fragment_of(text, (fragment_labels){0})->tables, &ids);
    line_writer *list = lines_open();
    for (size_t i = 0; i < ids.names.count; i++)
        lines_print(list, "%u ", ids.names.items[i]);
    ph_id_map_clear(&ids);
    return lines_take(list);
}

static size_t cached_builds(const store *self)
{
    size_t count = 0;
    for (const dictionary *at = self->dictionaries.most_recent; at; at = at->next)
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
    dictionary_forget(&self->dictionaries, FIRST_BUILD);
    expect_text(learn(self, "c:1:0\n 1: 1 b:1\n"), "2 3 ");
}

Test(dictionary, the_budget_leaves_only_the_build_in_use)
{
    store *self = store_new(PLENTY);
    store_text(self, "a:1:0\n 1: 1\n", (fragment_labels){.build = "v1"});
    store_text(self, "b:1:0\n 1: 1\n", (fragment_labels){.build = "v2"});
    expect_count(cached_builds(self), 2);
    self->dictionaries.budget = 1;
    store_begin(self);
    expect_text(learn(self, "b:1:0\n 1: 1 a:1\n"), "1 0 ");
    expect_count(cached_builds(self), 1);
}

Test(dictionary, two_ids_for_one_name_are_damage)
{
    store *self = store_new(PLENTY);
    store_text(self, "a:1:0\n 1: 1\n", (fragment_labels){0});
    dictionary_forget_all(&self->dictionaries);
    store_begin(self);
    db_run(&self->db, "INSERT INTO names SELECT build, id + 1, guid, text FROM names");
    dictionary_of(&self->dictionaries, &self->db, FIRST_BUILD);
    failure why;
    cr_assert_not(store_commit(self, &why));
    expect_contains(why.error.message, "the store is damaged");
}
