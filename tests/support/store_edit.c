#include "support/store_edit.h"

#include "daemon/store/row_checks.h"
#include "daemon/store/sql.h"
#include "support/scope.h"

void store_edit(const char *path, const char *sql)
{
    database db = {.path = path};
    db_open(&db, DB_WRITE);
    row_checks_add_triggers(&db);
    db_begin_writing(&db);
    db_script(&db, sql);
    failure why;
    if (!db_finish(&db, &why))
        fail_test("%s: %s", sql, why.error.message);
    db_checkpoint_on_close(&db, true);
    db_close(&db);
}
