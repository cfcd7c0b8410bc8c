#include "daemon/store/catalog.h"

#include "common/memory.h"
#include "daemon/store/sql.h"

#include "base/count.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char *keep(catalog *self, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(must_have(ph_arena_alloc(&self->strings, size)), text, size);
}

static const char *keep_text(catalog *self, db_rows *row, int column)
{
    return keep(self, column_text(row, column));
}

const char *catalog_format(catalog *self, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    must(vasprintf(&text, format, args) >= 0);
    va_end(args);
    const char *kept = keep(self, text);
    free(text);
    return kept;
}

void catalog_read_series(database *db, int64_t series, int64_t from, int64_t before, catalog *out)
{
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT id, start, start + span, flags, fragments, samples,"
                 " last_push, last_seq, folded_seq, trimmed_seq, first_ms,"
                 " observations, estimated_fragments FROM windows"
                 " WHERE series = ? AND start >= ? AND start < ? ORDER BY start, span",
                 series, from, before);
    while (db_next(row)) {
        window_info window = {.id = column_integer(row, 0),
                              .series = series,
                              .start = column_integer(row, 1),
                              .end = column_integer(row, 2),
                              .first_ms = column_integer(row, 10),
                              .flags = (unsigned)column_integer(row, 3),
                              .fragments = column_count(row, 4),
                              .samples = column_count(row, 5),
                              .amount = {column_count(row, 11), column_count(row, 12)},
                              .last_push = column_integer(row, 6),
                              .last_seq = column_count(row, 7),
                              .folded_seq = column_count(row, 8),
                              .trimmed_seq = column_count(row, 9)};
        must(PH_PUSH(&out->windows, window));
    }
}

void catalog_read(database *db, const char *profile, catalog *out)
{
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT b.id, b.name, b.kind, b.respelled_seq, b.symbols_seq,"
                 " s.id, s.workload, b.graphs_seq, s.method"
                 " FROM builds b JOIN series s ON s.build = b.id"
                 " WHERE b.profile = ? ORDER BY b.name, s.workload, s.method DESC",
                 profile);
    for (build_info *build = NULL; db_next(row);) {
        if (!build || build->id != column_integer(row, 0)) {
            build = must_have(ph_arena_alloc(&out->strings, sizeof *build));
            build->id = column_integer(row, 0);
            build->name = keep_text(out, row, 1);
            build->has_kind = !column_is_null(row, 2);
            build->kind = (unsigned)column_integer(row, 2);
            build->respelled_seq = column_count(row, 3);
            build->symbols_seq = column_count(row, 4);
            build->graphs_seq = column_count(row, 7);
        }
        size_t first = out->windows.count;
        const char *workload = keep_text(out, row, 6);
        uint64_t method = column_count(row, 8);
        if (method >= PH_METHODS) {
            db_check_decoded(db, PH_EFORMAT, "a series' method");
            break;
        }
        catalog_read_series(db, column_integer(row, 5), 0, INT64_MAX, out);
        for (size_t i = first; i < out->windows.count; i++) {
            out->windows.items[i].build = build;
            out->windows.items[i].workload = workload;
            out->windows.items[i].method = (ph_method)method;
        }
    }
    SCOPED db_rows *pin = db_query(db, "SELECT build FROM pins WHERE profile = ?", profile);
    out->pinned = db_next(pin) ? keep_text(out, pin, 0) : NULL;
}

void catalog_pin(database *db, const char *profile, const char *build)
{
    if (build)
        db_run(db, "INSERT OR REPLACE INTO pins VALUES (?, ?)", profile, build);
    else
        db_run(db, "DELETE FROM pins WHERE profile = ?", profile);
}

void catalog_clear(catalog *self)
{
    free(self->windows.items);
    ph_arena_clear(&self->strings);
    *self = (catalog){0};
}

uint64_t catalog_seq(database *db)
{
    return db_number(db, "SELECT seq FROM state");
}

int64_t catalog_last_push(database *db, const char *profile)
{
    return (int64_t)db_number(
        db,
        "SELECT max(w.last_push) FROM builds b JOIN series s ON s.build = b.id"
        " JOIN windows w ON w.series = s.id WHERE b.profile = ?",
        profile);
}

profile_list catalog_profiles(database *db, const char *const *patterns)
{
    profile_list names = {0};
    SCOPED db_rows *row = db_query(db, "SELECT DISTINCT profile FROM builds ORDER BY profile");
    while (db_next(row)) {
        if (profile_is_among(patterns, column_text(row, 0)))
            PH_APPEND(&names, must_have(strdup(column_text(row, 0))));
    }
    return names;
}

void profile_list_clear(profile_list *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free((void *)names->items);
    *names = (profile_list){0};
}

bool profile_is_among(const char *const *patterns, const char *profile)
{
    while (patterns && *patterns && fnmatch(*patterns, profile, 0) != 0)
        patterns++;
    return !patterns || *patterns;
}

void extent_add(extent *self, const window_info *window)
{
    if (!self->fragments || window->start < self->since)
        self->since = window->start;
    if (!self->fragments || window->first_ms < self->first_ms)
        self->first_ms = window->first_ms;
    if (window->end > self->until)
        self->until = window->end;
    if (window->last_push > self->last_push)
        self->last_push = window->last_push;
    self->fragments += window->fragments;
    self->samples = ph_count_add(self->samples, window->samples);
    ph_amount_add(&self->amount, window->amount);
    self->flags |= window->flags;
}

const window_info *end_of_build(const catalog *self, const window_info *first)
{
    const window_info *end = first;
    while (end < self->windows.items + self->windows.count && end->build == first->build)
        end++;
    return end;
}
