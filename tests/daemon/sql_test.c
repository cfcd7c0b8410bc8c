/* sql_test.c: binding by type, nested queries, and the first failure of a transaction. */
#include "daemon/fixture.h"
#include "daemon/store/sql.h"

static database *with_numbers(void)
{
    database *db = &store_new(0)->db;
    db_begin_writing(db);
    db_script(db, "CREATE TABLE numbers (n); INSERT INTO numbers VALUES (1), (2), (3)");
    return db;
}

static size_t statement_count(const database *db)
{
    size_t count = 0;
    for (const db_rows *rows = db->statements; rows; rows = rows->next)
        count++;
    return count;
}

static uint64_t count_tuples(database *db, int length)
{
    uint64_t count = 0;
    SCOPED db_rows *row = db_query(db, "SELECT n FROM numbers");
    while (db_next(row))
        count += length == 1 ? 1 : count_tuples(db, length - 1);
    return count;
}

Test(sql, a_nested_query_leaves_the_outer_one_where_it_was)
{
    database *db = with_numbers();
    size_t before = statement_count(db);
    expect_count(count_tuples(db, 3), 27);
    expect_count(count_tuples(db, 2), 9);
    expect_count(statement_count(db), before + 3);
}

Test(sql, two_texts_in_one_buffer_are_two_queries)
{
    database *db = with_numbers();
    char sql[] = "SELECT min(n) FROM numbers";
    expect_count(db_number(db, sql), 1);
    memcpy(sql, "SELECT max(n) FROM numbers", sizeof sql);
    expect_count(db_number(db, sql), 3);
}

Test(sql, arguments_are_bound_by_their_types)
{
    database *db = with_numbers();
    const ph_buffer empty = {0};
    const char *absent = NULL;
    SCOPED db_rows *row = db_query(db,
                                   "SELECT printf('%s %s %s %s %s %s %s %s', quote(?), quote(?), "
                                   "quote(?), quote(?), quote(?), quote(?), quote(?), quote(?))",
                                   -7, UINT32_MAX, UINT64_MAX, "it's", absent,
                                   ph_cursor_over("\0a", 2), &empty, db_integer_or_null(-1));
    cr_assert(db_next(row));
    expect_text(column_text(row, 0), "-7 4294967295 -1 'it''s' NULL X'0061' X'' NULL");
}

Test(sql, the_first_failure_is_kept_and_rolls_everything_back)
{
    database *db = with_numbers();
    failure why;
    cr_assert(db_finish(db, &why));
    db_begin_writing(db);
    db_run(db, "DELETE FROM numbers");
    db_run(db, "INSERT INTO numbers VALUES (?)", &(ph_buffer){.failed = true});
    db_run(db, "SELECT * FROM absent");
    expect_count(db_number(db, "SELECT 5"), 0);
    cr_assert_not(db_finish(db, &why));
    cr_expect_eq(why.code, FAIL_BUSY, "%s", why.error.message);
    expect_count(db_number(db, "SELECT count(*) FROM numbers"), 3);
    expect_count(db_number(db, "SELECT 5"), 5);
}
