#include "support/store.h"

#include "support/files.h"
#include "support/lines.h"

sqlite3 *store_connect(const char *path)
{
    sqlite3 *store;
    if (sqlite3_open(path, &store) != SQLITE_OK)
        fail_test("cannot open %s", path);
    sqlite3_busy_timeout(store, PATIENCE_SECONDS * 1000);
    return store;
}

static int print_row(void *lines, int columns, char **values, char **names)
{
    (void)columns;
    (void)names;
    lines_print(lines, "%s\n", values[0] ? values[0] : "");
    return 0;
}

const char *store_sql(const char *path, const char *sql)
{
    sqlite3 *store = store_connect(path);
    line_writer *lines = lines_open();
    if (sqlite3_exec(store, sql, print_row, lines, NULL) != SQLITE_OK)
        fail_test("%.200s: %s", sql, sqlite3_errmsg(store));
    sqlite3_close(store);
    return lines_take(lines);
}

const char *store_from_dump(const char *name, const char *dump)
{
    const char *path = temp_path(name);
    store_sql(path, file_read(source_path(format("tests/stores/%s", dump))).data);
    return path;
}

const char *store_of_format_1(const char *name)
{
    return store_from_dump(name, "format-1.sql");
}

run_result store_verify(const char *path)
{
    return run(ARGS(program_path("profhubd"), "--verify", "--db", path));
}
