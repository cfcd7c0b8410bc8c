#include "daemon/store/damage.h"
#include "daemon/store/binary_uses.h"

#include "common/memory.h"
#include "common/values.h"
#include "daemon/runtime/log.h"
#include "daemon/store/deltas.h"
#include "daemon/store/fragments.h"
#include "daemon/store/sql.h"
#include "daemon/store/totals.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    database *db;
    uint64_t id;
} bad_delta_search;

static bool ignore_delta(void *closure, const stored_delta *delta)
{
    (void)closure;
    (void)delta;
    return true;
}

static bool is_not_the_bad_one(void *closure, const fragment_row *row)
{
    bad_delta_search *self = closure;
    if (!delta_visit(self->db, row->seq, ignore_delta, NULL) || self->db->why.code == FAIL_DAMAGED)
        self->id = row->origin.id;
    if (self->db->why.code == FAIL_DAMAGED)
        self->db->why.code = FAIL_NONE;
    return !self->id;
}

/* As words for a shell. */
typedef struct {
    char *profile;
    char *build;
    char *drop; /* the command that removes the window */
    ph_time_text start;
    uint64_t damaged_fragment;
} window_words;

static bool find_words(database *db, int64_t window, window_words *out)
{
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT b.profile, b.name, s.workload, s.method, w.start, w.start + w.span,"
                 " w.damaged_fragment FROM windows w JOIN series s ON s.id = w.series"
                 " JOIN builds b ON b.id = s.build WHERE w.id = ?",
                 window);
    if (!db_next(row))
        return false;
    *out = (window_words){ph_shell_word(column_text(row, 0)), ph_shell_word(column_text(row, 1)),
                          .start = ph_format_time(column_integer(row, 4)),
                          .damaged_fragment = column_count(row, 6)};
    char *workload = ph_shell_word(column_text(row, 2));
    uint64_t method = column_count(row, 3);
    out->drop = ph_sprintf("drop %s --build %s --workload %s --method %s --since %s --until %s",
                           out->profile, out->build, workload,
                           method < PH_METHODS ? ph_method_name((ph_method)method) : "all",
                           out->start.text, ph_format_time(column_integer(row, 5)).text);
    free(workload);
    return true;
}

static void clear_words(window_words *words)
{
    free(words->drop);
    free(words->build);
    free(words->profile);
}

static bool has_been_in_fleet(database *db)
{
    return db_number(db, "SELECT 1 FROM received UNION ALL SELECT 1 FROM unsealed"
                         " UNION ALL SELECT 1 FROM sqlite_sequence WHERE name = 'outbox'");
}

/* Where one delta is to blame, retracting its fragment saves the rest of the window. */
static uint64_t fragment_to_blame(database *db, const failure *why)
{
    bad_delta_search search = {.db = db};
    if (strstr(why->error.message, "a delta in the") &&
        db_number(db, "SELECT NOT sealed FROM windows WHERE id = ?", why->damaged_window))
        fragments_visit(db, why->damaged_window, is_not_the_bad_one, &search);
    return search.id;
}

/* Returns a sentence to free(). */
static char *remedy_of(database *db, const window_words *words, uint64_t fragment)
{
    char *retract = ph_sprintf("retract %s --fragment %016" PRIx64, words->profile, fragment);
    /* The other daemons' copies are sound. */
    char *remedy =
        ph_sprintf("Restore a backup, or give up the damaged samples with: profhub %s%s --yes",
                   fragment ? retract : words->drop, has_been_in_fleet(db) ? " --local" : "");
    free(retract);
    return remedy;
}

char *damage_remedy(database *db, const failure *why)
{
    window_words words;
    if (!why->damaged_window || !find_words(db, why->damaged_window, &words))
        return NULL;
    char *remedy = remedy_of(db, &words, fragment_to_blame(db, why));
    clear_words(&words);
    return remedy;
}

void damage_describe(database *db, int64_t window, const char *cause, failure *out)
{
    window_words words;
    if (!find_words(db, window, &words)) {
        fail(out, FAIL_DAMAGED,
             "%s. The samples of window %" PRId64 " belong to no build: restore a backup", cause,
             window);
        return;
    }
    char *remedy = remedy_of(db, &words, words.damaged_fragment);
    fail(out, FAIL_DAMAGED, "%s. The window of profile %s, build %s, from %s is set aside. %s",
         cause, words.profile, words.build, words.start.text, remedy);
    free(remedy);
    clear_words(&words);
}

void damage_describe_unremoved(database *db, int64_t window, failure *out)
{
    window_words words;
    if (!find_words(db, window, &words))
        return;
    fail(out, FAIL_DAMAGED,
         "fragments that another daemon retracted or dropped still count here, as their window is "
         "older than history.retract_for, or damaged. To remove that window, with all hosts' "
         "samples and on all replicas, run: profhub %s --yes",
         words.drop);
    clear_words(&words);
}

void damage_note(database *db, const failure *why, failure *other)
{
    if (!why->code) {
        *other = *why;
        return;
    }
    if (!why->damaged_window) {
        failure noted;
        fail(&noted, FAIL_DAMAGED,
             "%s. 'profhub verify' lists what is damaged; restore a backup to mend it",
             why->error.message);
        if (!other->code || strcmp(other->error.message, noted.error.message) != 0)
            log_line("%s", noted.error.message);
        *other = noted;
        return;
    }
    if (total_discard(db, why->damaged_window))
        log_at(LEVEL_WARNING, "%s. The row is part of a cached total, which will be made again",
               why->error.message);
    if (!db_number(db, "SELECT damage IS NULL FROM windows WHERE id = ?", why->damaged_window))
        return;
    db_run(db, "UPDATE windows SET damage = ?, damaged_fragment = ? WHERE id = ?",
           why->error.message, fragment_to_blame(db, why), why->damaged_window);
    failure described;
    damage_describe(db, why->damaged_window, why->error.message, &described);
    log_line("%s", described.error.message);
}

static void log_earlier_damage(database *db)
{
    damage_report earlier = damage_list(db, &(failure){0});
    for (size_t i = 0; i < earlier.described; i++)
        log_line("%s", earlier.descriptions[i].error.message);
}

void damage_check_catalog(database *db, failure *other)
{
    log_earlier_damage(db);
    failure why;
    SCOPED db_rows *row = db_query(
        db,
        "SELECT w.id, iif(NOT w.sound, 'windows', iif(s.sound IS NOT 1, 'series', iif(b.sound "
        "IS NOT 1, 'builds', 'dictionaries')))"
        " FROM checked_windows w LEFT JOIN checked_series s ON s.id = w.series LEFT JOIN "
        "checked_builds b ON b.id = s.build"
        " LEFT JOIN checked_dictionaries d ON d.id = b.dictionary WHERE (w.sound AND s.sound "
        "AND b.sound AND d.sound) IS NOT 1"
        " UNION ALL SELECT id, 'window_binaries' FROM checked_windows w WHERE binaries AND sound"
        " AND binaries != " SOUND_USES_OF_WINDOW
        " UNION ALL SELECT 0, 'pins' FROM checked_pins WHERE NOT sound"
        " UNION ALL SELECT 0, 'pending_deletes' FROM checked_pending_deletes WHERE NOT sound"
        " UNION ALL SELECT 0, 'retracted' FROM checked_retracted WHERE NOT sound"
        " UNION ALL SELECT 0, 'dropped' FROM checked_dropped WHERE NOT sound"
        " UNION ALL SELECT 0, 'pin_changes' FROM checked_pin_changes WHERE NOT sound"
        " UNION ALL SELECT 0, 'inbox' FROM checked_inbox WHERE NOT sound ORDER BY 1");
    while (db_next(row)) {
        fail(&why, FAIL_DAMAGED, "the store is damaged: a row of %s does not match its checksum",
             column_text(row, 1));
        why.damaged_window = column_integer(row, 0);
        damage_note(db, &why, other);
    }
}

/* A value beyond these limits is never reached, and would use up the counter. */
void damage_skip_stray_ids(database *db)
{
    db_script(db,
              "WITH used (counter, id) AS ("
              " SELECT 'windows', max(window_and_chunk) >> 32 FROM chunks UNION ALL"
              " SELECT 'windows', max(window) FROM fragments UNION ALL"
              " SELECT 'series', max(series) FROM windows UNION ALL"
              " SELECT 'series', max(series) FROM receipts UNION ALL"
              " SELECT 'builds', max(build) FROM series UNION ALL"
              " SELECT 'builds', max(build) FROM graphs UNION ALL"
              " SELECT 'builds', max(build) FROM symbol_lists UNION ALL"
              " SELECT 'dictionaries', max(dictionary) FROM builds UNION ALL"
              " SELECT 'dictionaries', max(dictionary) FROM unindexed UNION ALL"
              " SELECT 'dictionaries', max(dictionary) FROM names UNION ALL"
              " SELECT 'dictionaries', max(dictionary) FROM contexts),"
              " highest AS (SELECT counter, max(id) AS id FROM used WHERE id < 1 << 30 GROUP BY 1)"
              " UPDATE sqlite_sequence SET seq = highest.id FROM highest"
              " WHERE name = counter AND seq < highest.id;"

              "WITH used (seq) AS (SELECT max(seq) FROM journal UNION ALL"
              " SELECT max(seq) FROM archive UNION ALL SELECT max(seq) FROM fragments)"
              " UPDATE state SET seq = highest.seq"
              " FROM (SELECT max(seq) AS seq FROM used WHERE seq < 1 << 52) AS highest"
              " WHERE state.seq < highest.seq");
}

damage_report damage_list(database *db, const failure *other)
{
    damage_report report = {0};
    SCOPED db_rows *row = db_query(db, "SELECT id, damage FROM windows WHERE damage NOT NULL");
    while (db_next(row)) {
        if (report.windows++ < MOST_DESCRIBED)
            damage_describe(db, column_integer(row, 0), PH_SHOW(column_text(row, 1)),
                            &report.descriptions[report.described++]);
    }
    int64_t unremoved = (int64_t)db_number(db, "SELECT w.id FROM checked_unremoved u"
                                               " CROSS JOIN fragments f ON f.seq = u.seq CROSS "
                                               "JOIN windows w ON w.id = f.window WHERE u.sound");
    damage_describe_unremoved(db, unremoved, &report.descriptions[report.described]);
    report.described += report.descriptions[report.described].code != FAIL_NONE;
    if (other->code)
        report.descriptions[report.described++] = *other;
    return report;
}
