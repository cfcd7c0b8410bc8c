#include "daemon/store/upkeep/verify.h"

#include "common/memory.h"
#include "daemon/store/backup.h"
#include "daemon/store/catalog.h"
#include "daemon/store/damage.h"
#include "daemon/store/row_checks.h"
#include "daemon/store/schema.h"
#include "daemon/store/sql.h"
#include "daemon/store/upkeep/checks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    database db;
    check_memory memory;
    verify_result *result;
} inspection;

static void note_problem(inspection *self, const char *subject, const char *which, const char *what)
{
    if (++self->result->problem_count > MOST_LISTED_PROBLEMS)
        return;
    char *line;
    must(asprintf(&line, "%s%s%s: %s", subject, *which ? " " : "", which, what) >= 0);
    /* Damaged text may be anything. */
    if (!ph_text_is_printable(line, strlen(line))) {
        for (char *at = line; *at; at++)
            *at = (char)(*at == '\n' ? ' ' : *at >= ' ' && *at <= '~' ? *at : '?');
    }
    self->result->problems[self->result->problem_count - 1] = line;
}

/* Lets the transaction go on after damage, though not after a lack of memory. */
static void note_failure(inspection *self, const char *subject, const char *which)
{
    if (self->db.why.code != FAIL_INTERNAL && self->db.why.code != FAIL_DAMAGED)
        return;
    const failure found = self->db.why;
    self->db.why = (failure){0};
    char *remedy = damage_remedy(&self->db, &found);
    char *what =
        ph_sprintf("%s%s%s", found.error.message, remedy ? ". " : "", remedy ? remedy : "");
    note_problem(self, subject, which, what);
    free(what);
    free(remedy);
    self->db.why.code = FAIL_NONE;
}

static void run_check(inspection *self, const store_check *check)
{
    database *db = &self->db;
    SCOPED db_rows *row = db_query(db, check->sql);
    while (db_next(row)) {
        if (check->examine)
            check->examine(db, row, &self->memory);
        else
            note_problem(self, check->subject, column_text(row, 0), check->fault);
        note_failure(self, check->subject, column_text(row, 0));
    }
    note_failure(self, check->subject, "check cut short");
}

static void check_rows(void *self, const char *table)
{
    char *subject = ph_sprintf("the table %s, row", table);
    char *sql = ph_sprintf("SELECT row_key FROM \"checked_%s\" WHERE NOT sound", table);
    run_check(self, &(store_check){subject, sql, .fault = "it does not match its checksum"});
    free(sql);
    free(subject);
}

static bool inspect(const char *path, db_mode mode, verify_result *out, failure *why)
{
    /* A connection of its own has no pages cached, and so reads what the file holds. */
    inspection self = {.db = {.path = path}, .result = out};
    database *db = &self.db;
    db_open(db, mode);
    db_script(db, "PRAGMA cache_size = -4096; BEGIN");
    bool readable = schema_make_current_for_reading(db, store_migrations);
    out->seq = catalog_seq(db);
    out->windows = db_number(db, "SELECT count(*) FROM windows");
    out->snapshots = db_number(db, "SELECT count(*) FROM snapshots");
    note_failure(&self, "the file", "");
    if (readable) {
        row_checks_add_views(db);
        row_checks_visit_tables(db, check_rows, &self);
        note_failure(&self, "the file", "");
    }
    for (const store_check *check = store_checks; readable && check->sql; check++)
        run_check(&self, check);
    check_memory_clear(&self.memory);
    db_close(db);
    if (!db_ok(db))
        *why = db->why;
    return db_ok(db);
}

void verify_result_clear(verify_result *result)
{
    for (size_t i = 0; i < MOST_LISTED_PROBLEMS; i++)
        free(result->problems[i]);
    *result = (verify_result){0};
}

bool verify_store(const char *path, verify_result *out, failure *why)
{
    *out = (verify_result){0};
    return inspect(path, DB_READ, out, why);
}

bool verify_file(const char *path, verify_result *out, failure *why)
{
    *out = (verify_result){0};
    bool checked = false;
    struct stat file;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &file) != 0) {
        fail(why, FAIL_INTERNAL, "%s", strerror(errno));
    } else if (!S_ISREG(file.st_mode)) {
        fail(why, FAIL_INTERNAL, "it is not a regular file");
    } else if (backup_check_restored(path, fd, why)) {
        /* The lock keeps a daemon from starting on it meanwhile. */
        bool at_rest = flock(fd, LOCK_SH | LOCK_NB) == 0 && !db_log_bytes(path);
        checked = inspect(path, at_rest ? DB_READ_AT_REST : DB_READ, out, why);
    }
    if (fd >= 0)
        close(fd);
    return checked;
}
