#include "daemon/store/upkeep/retention.h"

#include "daemon/store/sql.h"

#define WINDOWS_OF_BUILDS                                                                          \
    " FROM builds b JOIN series s ON s.build = b.id JOIN windows w ON w.series = s.id"

expiry retention_measure(database *db, const char *profile, int64_t ended_by)
{
    SCOPED db_rows *row = db_query(
        db,
        "SELECT count(*), sum(w.fragments), min(w.start), max(w.start + w.span)" WINDOWS_OF_BUILDS
        " WHERE w.start + w.span <= ?1 AND (?2 IS NULL OR b.profile = ?2)",
        ended_by, profile);
    expiry found = {0};
    if (db_next(row))
        found = (expiry){column_count(row, 0), column_count(row, 1), column_integer(row, 2),
                         column_integer(row, 3)};
    return found;
}

/* Days, because the number of windows says more about roll-up than about samples. */
bool retention_is_mass_removal(database *db, int64_t ended_by, int64_t overdue_by)
{
    return db_number(db, "SELECT 1 FROM windows WHERE start + span <= ?", overdue_by) &&
           db_number(db,
                     "SELECT 1" WINDOWS_OF_BUILDS " GROUP BY b.profile"
                     " HAVING min(w.start + w.span) <= ? AND count(DISTINCT w.start / 86400) < 4 *"
                     " count(DISTINCT CASE WHEN w.start + w.span <= ? THEN w.start / 86400 END)",
                     overdue_by, ended_by);
}

bool retention_remove_some(store *self, int64_t ended_by, removal_cause cause)
{
    enum { STEP_WINDOWS = 64 };
    int64_t expired[STEP_WINDOWS];
    size_t count = 0;
    SCOPED db_rows *row = db_query(
        &self->db, "SELECT id FROM checked_windows WHERE start + span <= ? AND sound", ended_by);
    while (count < STEP_WINDOWS && db_next(row))
        expired[count++] = column_integer(row, 0);
    db_rewind(row);
    for (size_t i = 0; i < count; i++)
        store_remove_window(self, expired[i], cause);
    return count;
}
