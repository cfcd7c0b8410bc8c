#include "daemon/store/append.h"

#include "daemon/store/sql.h"

#include "common/values.h"
#include "daemon/store/checksum.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <xxhash.h>

enum { NO_KIND = -1 };

/* Bits of builds.discriminators: the sorts that its fragments have had. */
enum { SEEN_PLAIN = 1, SEEN_FS = 2 };

static bool same_build(const ph_destination *a, const ph_destination *b)
{
    return a->profile && strcmp(a->profile, b->profile) == 0 && strcmp(a->build, b->build) == 0;
}

static bool same_window(const ph_destination *a, const ph_destination *b)
{
    return same_build(a, b) && a->window_start == b->window_start && a->method == b->method &&
           strcmp(a->workload, b->workload) == 0;
}

static void write_back(database *db, appender *run)
{
    if (!run->window)
        return;
    db_run(db,
           "UPDATE builds SET kind = ?, discriminators = ?, respelled_seq = ?, symbols_seq = ?,"
           " symbols_hash = ? WHERE id = ?",
           db_integer_or_null(run->kind), run->discriminators, run->respelled_seq, run->symbols_seq,
           run->symbols_hash, run->build);
    db_run(db,
           "UPDATE windows SET flags = ?, fragments = ?, samples = ?, unfolded_bytes = ?,"
           " last_push = ?, last_seq = ?, first_ms = min(first_ms, ?),"
           " observations = ?, estimated_fragments = ? WHERE id = ?",
           run->flags, run->fragments, run->samples, run->unfolded_bytes, run->last_push,
           run->last_seq, run->first_ms, run->amount.observations, run->amount.estimated_fragments,
           run->window);
}

/* Looks the build up without creating it, as the fragment may yet be refused. */
static void move_to(database *db, appender *run, const ph_destination *to)
{
    write_back(db, run);
    *run = (appender){.to = *to,
                      .kind = NO_KIND,
                      .first_ms = INT64_MAX,
                      .ids = run->ids,
                      .encoded_ids = run->encoded_ids};
    SCOPED db_rows *row = db_query(db,
                                   "SELECT id, ifnull(kind, -1), discriminators, respelled_seq,"
                                   " symbols_seq, symbols_hash"
                                   " FROM builds WHERE profile = ? AND name = ?",
                                   to->profile, to->build);
    if (db_next(row)) {
        run->build = column_integer(row, 0);
        run->kind = column_integer(row, 1);
        run->discriminators = column_count(row, 2);
        run->respelled_seq = column_count(row, 3);
        run->symbols_seq = column_count(row, 4);
        run->symbols_hash = column_count(row, 5);
    }
}

static bool series_is_within_limit(store *self, appender *run)
{
    database *db = &self->db;
    run->series = (int64_t)db_number(
        db, "SELECT id FROM series WHERE build = ? AND workload = ? AND method = ?", run->build,
        run->to.workload, run->to.method);
    return run->series || db_number(db, "SELECT count(*) FROM series") < self->max_series;
}

static void open_window(database *db, appender *run)
{
    const ph_destination *to = &run->to;
    if (!run->build) {
        db_run(db, "INSERT INTO builds (profile, name) VALUES (?, ?)", to->profile, to->build);
        run->build = db_last_id(db);
    }
    if (!run->series) {
        db_run(db, "INSERT INTO series (build, workload, method) VALUES (?, ?, ?)", run->build,
               to->workload, to->method);
        run->series = db_last_id(db);
    }
    int64_t series = run->series;
    SCOPED db_rows *row = db_query(db,
                                   "SELECT id, flags, fragments, samples, unfolded_bytes,"
                                   " observations, estimated_fragments FROM windows"
                                   " WHERE series = ? AND start = ? AND span = ?",
                                   series, to->window_start, PH_HOUR);
    if (db_next(row)) {
        run->window = column_integer(row, 0);
        run->flags = column_count(row, 1);
        run->fragments = column_count(row, 2);
        run->samples = column_count(row, 3);
        run->unfolded_bytes = column_count(row, 4);
        run->amount = (ph_amount){column_count(row, 5), column_count(row, 6)};
    } else {
        db_run(db, "INSERT INTO windows (series, start, span, first_ms) VALUES (?, ?, ?, ?)",
               series, to->window_start, PH_HOUR, INT64_MAX);
        run->window = db_last_id(db);
    }
}

uint64_t hash_of_symbols(const ph_names *symbols)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < symbols->count; i++)
        hash = XXH3_64bits_withSeed(symbols->items[i].text, symbols->items[i].length, hash);
    return hash;
}

void fragment_encode(parsed_fragment *self)
{
    self->total = ph_profile_samples(self->tables);
    self->symbols_hash = hash_of_symbols(&self->tables->symbols);
    ph_put_delta_samples(&self->samples, self->tables, &self->records);
    ph_profile_clear_records(self->tables);
}

void fragment_clear(parsed_fragment *self)
{
    ph_profile_free(self->tables);
    ph_buffer_clear(&self->samples);
    free(self->records.items);
}

static void add_symbols(database *db, appender *run, const parsed_fragment *fragment)
{
    /* Each host sends the same list, which is long. */
    const ph_names *symbols = &fragment->tables->symbols;
    if (!symbols->count || fragment->symbols_hash == run->symbols_hash)
        return;
    for (size_t i = 0; i < symbols->count; i++)
        db_run(db, "INSERT OR IGNORE INTO symbols VALUES (?, ?)", run->build,
               symbols->items[i].text);
    run->symbols_hash = fragment->symbols_hash;
    run->symbols_seq = run->last_seq;
}

static void add_delta(store *self, appender *run, const parsed_fragment *fragment)
{
    database *db = &self->db;
    dictionary *known = dictionary_of(&self->dictionaries, db, run->build);
    if (db_ok(db) && dictionary_learn(known, db, fragment->tables, &run->ids))
        run->respelled_seq = run->last_seq;
    if (!db_ok(db))
        return;
    sweep_spare(&self->sweep, run->build, &run->ids);
    run->encoded_ids.size = 0;
    ph_put_delta_ids(&run->encoded_ids, &run->ids, &fragment->records);
    int64_t checksum =
        checksum_of((int64_t)run->last_seq, run->encoded_ids.data, run->encoded_ids.size);
    checksum = checksum_of(checksum, fragment->samples.data, fragment->samples.size);
    db_run(db, "INSERT INTO journal VALUES (?, ?, ?, ?, ?)", run->last_seq, run->window, checksum,
           &run->encoded_ids, &fragment->samples);

    uint64_t bytes = run->encoded_ids.size + fragment->samples.size;
    run->unfolded_bytes += bytes;
    self->state.unfolded_bytes += bytes;
    self->state.journal_bytes += bytes;
}

bool store_append(store *self, appender *run, const parsed_fragment *fragment, append_outcome *out,
                  failure *why)
{
    database *db = &self->db;
    assert(fragment->fragments && fragment->to.window_start % PH_HOUR == 0);
    unsigned flags = fragment->tables->flags;
    bool has_functions = fragment->records.count > 0;
    if (fragment->to.window_start + PH_HOUR <= self->expired_by)
        return fail(why, FAIL_BAD_PARAMETER,
                    "the fragment's time, %s, is older than history.retention allows: this daemon "
                    "keeps samples from %s on",
                    ph_format_time(fragment->to.first_ms / 1000).text,
                    ph_format_time(self->expired_by / PH_HOUR * PH_HOUR).text);
    if (!same_window(&run->to, &fragment->to))
        move_to(db, run, &fragment->to);
    if (has_functions && run->kind != NO_KIND && run->kind != (flags & PH_KIND_FLAGS))
        return fail(why, FAIL_WRONG_KIND,
                    "the fragment is %s, but build '%s' is %s: push it to another build",
                    ph_kind_description(flags), run->to.build,
                    ph_kind_description((unsigned)run->kind));
    if (!run->window && !series_is_within_limit(self, run))
        return fail(why, FAIL_TOO_LARGE,
                    "the store has its limit of %" PRIu64
                    " series of (profile, build, workload, method): drop "
                    "some, or raise limits.series",
                    self->max_series);
    if (!run->window)
        open_window(db, run);

    run->last_seq = ++self->state.seq;
    run->last_push = fragment->received;
    run->first_ms = MIN(run->first_ms, fragment->to.first_ms);
    run->flags |= flags;
    run->fragments += fragment->fragments;
    run->samples = ph_count_add(run->samples, fragment->total);
    ph_amount_add(&run->amount, fragment->amount);
    if (has_functions) {
        run->kind = flags & PH_KIND_FLAGS;
        run->discriminators |= flags & PH_FS_DISCRIMINATORS ? SEEN_FS : SEEN_PLAIN;
    }
    add_delta(self, run, fragment);
    add_symbols(db, run, fragment);
    *out = (append_outcome){.seq = run->last_seq,
                            .mixes_discriminators = run->discriminators == (SEEN_PLAIN | SEEN_FS),
                            .saturates = run->samples == UINT64_MAX};
    return true;
}

void appender_finish(store *self, appender *run)
{
    write_back(&self->db, run);
    ph_id_map_clear(&run->ids);
    ph_buffer_clear(&run->encoded_ids);
    *run = (appender){0};
}
