#include "daemon/store/profile_changes.h"

#include "common/memory.h"
#include "daemon/store/sql.h"

#include <stdlib.h>
#include <xxhash.h>

static size_t slot_of(const profile_changes *self, const char *profile)
{
    return XXH3_64bits(profile, strlen(profile)) % PH_LENGTH(self->seqs);
}

static void note_change(sqlite3_context *call, int count, sqlite3_value **values)
{
    (void)count;
    profile_changes *self = sqlite3_user_data(call);
    const char *profile = (const char *)sqlite3_value_text(values[0]);
    if (profile)
        self->seqs[slot_of(self, profile)] = *self->committed_seq + 1;
}

void profile_changes_follow(profile_changes *self, database *db, const uint64_t *committed_seq)
{
    static const char by_series[] = "FROM builds WHERE id = (SELECT build FROM series WHERE id = ";
    static const struct {
        const char *event;
        const char *row;
        bool is_window;
    } triggers[] = {{"INSERT ON windows", "NEW", true},
                    {"UPDATE OF last_seq, fragments, damage ON windows", "NEW", true},
                    {"DELETE ON windows", "OLD", true},
                    {"UPDATE ON builds", "NEW", false},
                    {"DELETE ON builds", "OLD", false},
                    {"UPDATE OF state ON binaries", "NEW", false},
                    {"DELETE ON binaries", "OLD", false},
                    {"INSERT ON pins", "NEW", false},
                    {"UPDATE ON pins", "NEW", false},
                    {"DELETE ON pins", "OLD", false}};
    self->committed_seq = committed_seq;
    db_check(db, sqlite3_create_function(db->handle, "note_change", 1, SQLITE_UTF8, self,
                                         note_change, NULL, NULL));
    for (size_t i = 0; i < PH_LENGTH(triggers); i++) {
        char *call = triggers[i].is_window ? ph_sprintf("note_change(profile) %s%s.series)",
                                                        by_series, triggers[i].row)
                                           : ph_sprintf("note_change(%s.profile)", triggers[i].row);
        char *sql = ph_sprintf("CREATE TEMP TRIGGER change_%zu AFTER %s BEGIN SELECT %s; END", i,
                               triggers[i].event, call);
        db_script(db, sql);
        free(sql);
        free(call);
    }
}

uint64_t profile_changes_last(const profile_changes *self, const char *profile)
{
    return self->seqs[slot_of(self, profile)];
}
