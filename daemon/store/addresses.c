#include "daemon/store/addresses.h"

#include "common/memory.h"
#include "daemon/store/binaries.h"
#include "daemon/store/sql.h"

#include <stdlib.h>

#define WITH_THEIR_BUILDS                                                                          \
    " CROSS JOIN windows w ON w.id = u.window CROSS JOIN series s ON s.id = w.series"              \
    " CROSS JOIN builds b ON b.id = s.build"

void addresses_visit_waiting(database *db, const char *profile, waiting_visitor visit,
                             void *closure)
{
    /* total() cannot overflow, and a count past 2^63 is negative here. */
    SCOPED db_rows *row = db_query(
        db,
        "SELECT b.profile, b.name, u.build_id, min(u.name), CAST(total(u.fragments) AS INTEGER),"
        " CAST(total(iif(u.samples < 0, 1e19, u.samples)) AS INTEGER)"
        " FROM window_binaries u INDEXED BY window_binaries_to_convert" WITH_THEIR_BUILDS
        " WHERE u.fragments > 0 AND b.profile = ifnull(?, b.profile)"
        " GROUP BY b.profile, u.build_id, b.name ORDER BY b.profile, u.build_id, b.name",
        profile);
    while (db_next(row)) {
        const waiting_addresses found = {column_text(row, 0),  column_text(row, 1),
                                         column_text(row, 2),  column_text(row, 3),
                                         column_count(row, 4), column_count(row, 5)};
        if (!binaries_find(db, found.profile, found.build_id, &(binary_info){0}) && db_ok(db))
            visit(closure, &found);
    }
}

bool addresses_use_binary(database *db, const char *profile, const char *build_id)
{
    return db_number(db,
                     "SELECT EXISTS (SELECT 1 FROM window_binaries u" WITH_THEIR_BUILDS
                     " WHERE u.build_id = ? AND b.profile = ?)",
                     build_id, profile);
}

bool addresses_in_window(database *db, int64_t window)
{
    return db_number(db, "SELECT EXISTS (SELECT 1 FROM window_binaries WHERE window = ?)", window);
}

char *addresses_missing_command(const char *profile, const char *name)
{
    char *path = ph_sprintf("%s%s", *name == '-' ? "./" : "", name);
    char *profile_word = ph_shell_word(profile);
    char *path_word = ph_shell_word(path);
    char *command = ph_sprintf("profhub push-binary %s %s", profile_word, path_word);
    free(path_word);
    free(profile_word);
    free(path);
    return command;
}

char *addresses_describe_wait(const char *profile, const char *name, const char *build_id)
{
    char *command = addresses_missing_command(profile, name);
    char *text =
        ph_sprintf("the samples in %s (build id %s) wait for that binary; send it with: %s", name,
                   build_id, command);
    free(command);
    return text;
}
