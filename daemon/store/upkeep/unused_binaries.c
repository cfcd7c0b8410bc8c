#include "daemon/store/upkeep/unused_binaries.h"

#include "daemon/store/addresses.h"
#include "daemon/store/binary_uploads.h"
#include "daemon/store/disk_space.h"
#include "daemon/store/sql.h"

#include <stdlib.h>

#define OF_BUILD "(profile, build) = (SELECT profile, name FROM builds WHERE id = ?1)"

void binaries_note_window(database *db, int64_t window)
{
    db_run(db,
           "INSERT OR IGNORE INTO binary_builds (profile, build, build_id, time)"
           " SELECT b.profile, b.name, u.build_id, strftime('%s') FROM window_binaries u"
           " JOIN windows w ON w.id = u.window JOIN series s ON s.id = w.series"
           " JOIN builds b ON b.id = s.build WHERE u.window = ?",
           window);
}

/* The query gives the id, profile and build id of binaries. Deletes those without samples. */
static bool delete_unused(store *self, db_rows *query)
{
    database *db = &self->db;
    PH_ARRAY(int64_t) unused = {0};
    SCOPED db_rows *row = query;
    while (db_next(row)) {
        if (!addresses_use_binary(db, column_text(row, 1), column_text(row, 2)))
            must(PH_PUSH(&unused, column_integer(row, 0)));
    }
    for (size_t i = 0; i < unused.count; i++)
        uploads_delete(self, unused.items[i]);
    free(unused.items);
    return unused.count && db_ok(db);
}

void binaries_remove_by_name(store *self, const char *profile, const char *build)
{
    delete_unused(self,
                  db_query(&self->db,
                           "SELECT id, profile, build_id FROM binaries b WHERE profile = ?1"
                           " AND state = ?3 AND (?2 IS NULL OR (SELECT min(build = ?2)"
                           "  FROM binary_builds WHERE (profile, build_id) = (?1, b.build_id)))",
                           profile, build, BINARY_STORED));
    db_run(&self->db, "DELETE FROM binary_builds WHERE profile = ? AND build = ifnull(?, build)",
           profile, build);
}

void binaries_remove_of_build(store *self, uint64_t build)
{
    SCOPED db_rows *row =
        db_query(&self->db, "SELECT profile, name FROM builds WHERE id = ?", build);
    if (db_next(row))
        binaries_remove_by_name(self, column_text(row, 0), column_text(row, 1));
}

bool binaries_are_all_it_has(database *db, const char *profile, const char *build)
{
    return db_number(db,
                     "SELECT NOT EXISTS (SELECT 1 FROM builds WHERE profile = ?1"
                     "  AND name = ifnull(?2, name))"
                     " AND EXISTS (SELECT 1 FROM binaries b WHERE profile = ?1 AND state = ?3"
                     "  AND (?2 IS NULL OR EXISTS (SELECT 1 FROM binary_builds"
                     "   WHERE (profile, build, build_id) = (?1, ?2, b.build_id))))",
                     profile, build, BINARY_STORED);
}

void binaries_keep_of_build(database *db, uint64_t build)
{
    db_run(db, "UPDATE binary_builds SET time = strftime('%s') WHERE " OF_BUILD, build);
}

static bool delete_some_pieces(database *db)
{
    enum { STEP_PIECES = 4 };
    db_run(db,
           "DELETE FROM binary_pieces WHERE rowid IN (SELECT rowid FROM binary_pieces"
           " WHERE binary NOT IN (SELECT id FROM binaries) LIMIT ?)",
           store_step_within_space(db, STEP_PIECES));
    return db_changes(db);
}

bool binaries_forget(store *self, int64_t unused_before, int64_t abandoned_before)
{
    database *db = &self->db;
    if (delete_some_pieces(db))
        return true;
    /* A forwarder may be cut off for long between two pieces. */
    int64_t abandoned = (int64_t)db_number(
        db, "SELECT id FROM binaries WHERE state != ? AND touched < iif(state = ?, ?, ?)",
        BINARY_STORED, BINARY_ARRIVING, unused_before, abandoned_before);
    if (abandoned) {
        uploads_delete(self, abandoned);
        return db_ok(db);
    }
    db_run(db,
           "DELETE FROM binary_builds AS n WHERE time < ?"
           " AND NOT EXISTS (SELECT 1 FROM builds WHERE profile = n.profile AND name = n.build)",
           unused_before);
    return delete_unused(self,
                         db_query(db,
                                  "SELECT id, profile, build_id FROM binaries b WHERE touched < ?"
                                  " AND NOT EXISTS (SELECT 1 FROM binary_builds"
                                  "  WHERE (profile, build_id) = (b.profile, b.build_id))",
                                  unused_before));
}
