#include "daemon/store/tombstones.h"

#include "daemon/store/sql.h"

void tombstones_add(database *db, const ph_fleet_command *command, int64_t time)
{
    for (size_t i = 0; i < command->retracted.count; i++)
        db_run(db, "INSERT OR IGNORE INTO retracted (id, profile, time) VALUES (?, ?, ?)",
               command->retracted.items[i], command->profile, time);
    const ph_drop_rule *drop = &command->drop;
    for (size_t i = 0; i < drop->targets.count; i++)
        db_run(db,
               "INSERT INTO dropped"
               " (profile, build, workload, methods, since, until, received_before, time)"
               " SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 WHERE NOT EXISTS (SELECT 1 FROM dropped"
               " WHERE (profile, build, workload, methods, since, until, received_before)"
               " IS (?1, ?2, ?3, ?4, ?5, ?6, ?7))",
               command->profile, drop->targets.items[i].build, drop->targets.items[i].workload,
               drop->methods, drop->since, drop->until, drop->received_before, time);
}

bool tombstones_cover(database *db, const ph_destination *to, const ph_fragment_origin *origin)
{
    return db_number(db,
                     "SELECT 1 FROM checked_retracted WHERE id = ?2 AND profile = ?1 AND sound"
                     " UNION ALL SELECT 1 FROM checked_dropped WHERE profile = ?1"
                     " AND received_before > ?3 AND ifnull(build = ?4, 1)"
                     " AND ifnull(workload = ?5, 1) AND methods & ?6"
                     " AND since <= ?7 AND until > ?7 AND sound",
                     to->profile, origin->id, origin->received, to->build, to->workload,
                     ph_method_bit(to->method), to->first_ms / 1000);
}

bool tombstones_forget(database *db, int64_t before)
{
    db_run(db, "DELETE FROM dropped WHERE time < ?", before);
    db_run(db,
           "DELETE FROM retracted WHERE (id, profile) IN"
           " (SELECT id, profile FROM retracted WHERE time < ? LIMIT 4096)",
           before);
    return db_changes(db);
}
