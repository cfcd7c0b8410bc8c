#include "daemon/store/arrivals.h"

#include "daemon/store/sql.h"

void arrivals_note(database *db, const char *profile, const ph_envelope *delta, int64_t time)
{
    db_value origin = db_blob(delta->id.origin, PH_ORIGIN_SIZE);
    uint64_t number = delta->id.number;
    uint64_t before = db_number(
        db, "SELECT last FROM arrivals WHERE origin = ? AND first <= ? ORDER BY first DESC LIMIT 1",
        origin, number);
    if (before >= number)
        return;
    uint64_t joined =
        db_number(db, "DELETE FROM arrivals WHERE origin = ? AND first = ? RETURNING last", origin,
                  number + 1);
    uint64_t last = joined ? joined : number;
    if (before && before == number - 1)
        db_run(db, "UPDATE arrivals SET last = ? WHERE origin = ? AND last = ?", last, origin,
               before);
    else
        db_run(db,
               "REPLACE INTO arrivals (origin, first, last, profile, host, time)"
               " VALUES (?, ?, ?, ?, ?, ?)",
               origin, number, last, profile, delta->host, time);
}

#define GAPS                                                                                       \
    "SELECT profile, host, origin, first, time, ifnull((SELECT max(last) FROM arrivals"            \
    " WHERE origin = a.origin AND first < a.first), 0) + 1"                                        \
    " FROM arrivals a INDEXED BY arrivals_after_gaps"                                              \
    " WHERE first > 1 AND time >= ? AND length(origin) = 16 AND EXISTS (SELECT 1 FROM builds b"    \
    " CROSS JOIN series s ON s.build = b.id CROSS JOIN windows w ON w.series = s.id"               \
    " WHERE b.profile = a.profile AND w.start <= a.time)"

void arrivals_visit_gaps(database *db, const char *profile, int64_t since, gap_visitor visit,
                         void *closure)
{
    SCOPED db_rows *row =
        profile ? db_query(db, GAPS " AND profile = ?", since, profile) : db_query(db, GAPS, since);
    while (db_next(row)) {
        arrival_gap gap = {
            column_text(row, 0), column_text(row, 1), .first.number = column_count(row, 5),
            .count = column_count(row, 3) - column_count(row, 5), .found = column_integer(row, 4)};
        memcpy(gap.first.origin, column_bytes(row, 2).at, PH_ORIGIN_SIZE);
        visit(closure, &gap);
    }
}
