#include "daemon/store/verify.h"

#include "daemon/store/catalog.h"
#include "daemon/store/checks.h"
#include "daemon/store/copy.h"
#include "daemon/store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LISTED = 100 };

typedef struct {
    database db;
    check_memory memory;
    json_object *problems;
    uint64_t problem_count;
} inspection;

static void note_problem(inspection *self, const char *subject, const char *which, const char *what)
{
    if (++self->problem_count > MOST_LISTED)
        return;
    char *line;
    must(asprintf(&line, "%s%s%s: %s", subject, *which ? " " : "", which, what) >= 0);
    /* Damaged text may be anything. */
    if (!ph_text_is_printable(line, strlen(line))) {
        for (char *at = line; *at; at++)
            *at = (char)(*at == '\n' ? ' ' : *at >= ' ' && *at <= '~' ? *at : '?');
    }
    append_text(self->problems, line);
    free(line);
}

/* Lets the transaction go on after damage, though not after a lack of memory. */
static void note_failure(inspection *self, const char *subject, const char *which)
{
    if (self->db.why.code != FAIL_INTERNAL)
        return;
    note_problem(self, subject, which, self->db.why.error.message);
    self->db.why.code = FAIL_NONE;
}

static void run_check(inspection *self, const store_check *check)
{
    database *db = &self->db;
    for (sqlite3_stmt *row = db_query(db, check->sql, ""); db_row(db, row);) {
        if (check->examine)
            check->examine(db, row, &self->memory);
        else
            note_problem(self, check->subject, column_text(row, 0), check->fault);
        note_failure(self, check->subject, column_text(row, 0));
    }
    note_failure(self, check->subject, "check cut short");
}

static json_object *inspect(const char *path, db_mode mode, failure *why)
{
    /* A connection of its own has no pages cached, and so reads what the file holds. */
    inspection self = {.db = {.path = path}, .problems = must_have(json_object_new_array())};
    database *db = &self.db;
    json_object *reply = new_object();
    db_open(db, mode);
    db_script(db, "PRAGMA cache_size = -4096; BEGIN");
    bool readable = schema_make_current_for_reading(db, store_migrations);
    put_count(reply, "seq", catalog_seq(db));
    put_count(reply, "windows", db_number(db, "SELECT count(*) FROM windows", ""));
    put_count(reply, "snapshots", db_number(db, "SELECT count(*) FROM snapshots", ""));
    note_failure(&self, "the file", "");
    for (const store_check *check = store_checks; readable && check->sql; check++)
        run_check(&self, check);
    put_count(reply, "problem_count", self.problem_count);
    put_value(reply, "problems", self.problems);
    check_memory_clear(&self.memory);
    db_close(db);
    if (db_ok(db))
        return reply;
    *why = db->why;
    json_object_put(reply);
    return NULL;
}

json_object *verify_store(const char *path, failure *why)
{
    return inspect(path, DB_READ, why);
}

json_object *verify_file(const char *path, failure *why)
{
    json_object *reply = NULL;
    struct stat file;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &file) != 0) {
        fail(why, FAIL_INTERNAL, "%s", strerror(errno));
    } else if (!S_ISREG(file.st_mode)) {
        fail(why, FAIL_INTERNAL, "it is not a regular file");
    } else if (copy_check_restored(path, fd, why)) {
        /* The lock keeps a daemon from starting on it meanwhile. */
        bool at_rest = flock(fd, LOCK_SH | LOCK_NB) == 0 && !db_log_bytes(path);
        reply = inspect(path, at_rest ? DB_READ_AT_REST : DB_READ, why);
    }
    if (fd >= 0)
        close(fd);
    return reply;
}
