#include "daemon/cache/converted.h"

#include "common/memory.h"
#include "daemon/runtime/meter.h"

#include <stdlib.h>

static bool can_convert(const void *closure, const char *build_id, ph_trace_kind kind)
{
    const used_binary *binary = catalog_find_binary(closure, build_id);
    return kind != PH_CONVERTED_TRACES && binary && binary->is_stored;
}

merged *converted_begin(database *db, const plan *from, unsigned extras, ph_addresses *out)
{
    merged *self = merged_new();
    merged_advance(self, db, &(coverage){0}, from, extras);
    if (from->binaries_hash)
        merged_load_addresses(db, from, (address_filter){can_convert, &from->catalog}, out);
    return self;
}

static bool add_samples(ph_profile *into, const ph_profile *added, const char *binary, failure *why)
{
    if (ph_check_same_kind(into, added, NULL) != PH_OK)
        return fail(why, FAIL_WRONG_KIND,
                    "the profile of the binary %s is %s, but the selection's other samples are %s, "
                    "so they cannot be merged: select one build, and compile all of its binaries "
                    "with the same profiling options",
                    binary, ph_kind_description(added->flags), ph_kind_description(into->flags));
    if (!into->records)
        into->flags &= ~(unsigned)PH_KIND_FLAGS;
    return succeeded(why, METERED(ph_profile_merge_without_undo(into, added, &why->error)),
                     FAIL_INTERNAL);
}

static bool add_binary(merged *self, conversions *converter, database *db, const char *profile,
                       const ph_binary_addresses *addresses, failure *why)
{
    converted_samples got = {0};
    converted_binary note = {.build_id = must_have(strdup(addresses->build_id))};
    bool added = true;
    if (!conversions_get(converter, db, profile, addresses, &got, &note.why) &&
        note.why.code == FAIL_BUSY) {
        *why = note.why;
        added = false;
    }
    if (got.samples && got.samples->records) {
        note.samples = ph_profile_samples(got.samples);
        added = add_samples(self->profile, got.samples, addresses->name, why);
    }
    note.warnings = got.warnings;
    PH_APPEND(&self->converted, note);
    ph_profile_free(got.samples);
    return added;
}

static bool has_traces(const ph_binary_addresses *binary)
{
    return binary->traces[PH_TRACES].count || binary->traces[PH_HITS].count;
}

bool converted_finish(merged *self, conversions *converter, database *db, const plan *from,
                      const ph_addresses *addresses, failure *why)
{
    /* A small weight may have left a binary nothing. */
    for (size_t i = 0; i < addresses->count; i++) {
        if (has_traces(&addresses->items[i]) &&
            !add_binary(self, converter, db, from->catalog.profile, &addresses->items[i], why))
            return false;
    }
    db_begin_reading(db);
    merged_note_change(self, db, from);
    return db_finish(db, why);
}

bool converted_is_whole(const merged *self, failure *why)
{
    for (size_t i = 0; i < self->converted.count; i++) {
        if (self->converted.items[i].why.code) {
            *why = self->converted.items[i].why;
            return false;
        }
    }
    return true;
}

bool converted_may_retry(const merged *self, conversions *converter, const char *profile)
{
    for (size_t i = 0; i < self->converted.count; i++) {
        const converted_binary *binary = &self->converted.items[i];
        if (binary->why.code && !conversions_remember_failure(converter, profile, binary->build_id))
            return true;
    }
    return false;
}

/* Of one binary, in the plan's windows. */
typedef struct {
    uint64_t estimated[PH_METHODS];
    uint64_t weighted; /* the same, of all methods */
    uint64_t converted;
} binary_samples;

/* A reply counts samples before their weights, so each binary's estimate is corrected by the factor
 * by which its weighted estimate was wrong. Without weights, that is exact. */
static void correct_samples(const merged *self, plan *described)
{
    const catalog *known = &described->catalog;
    binary_samples *binaries = must_have(calloc(known->binaries.count, sizeof *binaries));
    for (ph_method method = PH_METHOD_UNKNOWN; method < PH_METHODS; method++) {
        if (described->methods & ph_method_bit(method))
            described->by_method.of[method].samples = 0;
    }
    for (size_t i = 0; i < described->windows.count; i++) {
        const planned_window *planned = &described->windows.items[i];
        const window_info *window = planned->window;
        uint64_t of_functions = window->samples;
        for (const binary_use *use = window->uses; use != window_uses_end(window); use++) {
            binary_samples *sums = &binaries[use->binary->number];
            sums->estimated[window->method] =
                ph_count_add(sums->estimated[window->method], use->samples);
            sums->weighted =
                ph_count_add(sums->weighted, ph_count_scale(use->samples, planned->weight));
            of_functions = ph_count_less(of_functions, use->samples);
        }
        uint64_t *sum = &described->by_method.of[window->method].samples;
        *sum = ph_count_add(*sum, of_functions);
    }
    for (size_t i = 0; i < self->converted.count; i++) {
        const converted_binary *binary = &self->converted.items[i];
        const used_binary *used = catalog_find_binary(known, binary->build_id);
        if (used)
            binaries[used->number].converted = binary->samples;
    }
    described->extent.samples = 0;
    for (ph_method method = PH_METHOD_UNKNOWN; method < PH_METHODS; method++) {
        if (!(described->methods & ph_method_bit(method)))
            continue;
        uint64_t *sum = &described->by_method.of[method].samples;
        for (const binary_samples *at = binaries; at < binaries + known->binaries.count; at++) {
            ph_weight factor = {at->converted, ph_count_max(at->weighted, 1)};
            *sum = ph_count_add(*sum, ph_count_scale(at->estimated[method], factor));
        }
        described->extent.samples = ph_count_add(described->extent.samples, *sum);
    }
    free(binaries);
}

/* An export's warnings travel in a header, whose size is limited. */
static void note_warnings(const merged *self, plan *described)
{
    enum { MOST_WARNINGS = 6 };
    catalog *strings = &described->catalog;
    name_list *out = &described->conversion_warnings;
    for (size_t i = 0; i < self->converted.count; i++) {
        const failure *why = &self->converted.items[i].why;
        if (why->code)
            PH_APPEND(out, catalog_format(strings, "left out: %s", why->error.message));
    }
    for (size_t i = 0; i < self->converted.count; i++) {
        const char *line = self->converted.items[i].warnings;
        for (const char *end; line && (end = strchr(line, '\n')); line = end + 1)
            PH_APPEND(out, catalog_format(strings, "%.*s", (int)(end - line), line));
    }
    if (out->count > MOST_WARNINGS) {
        out->items[MOST_WARNINGS - 1] = catalog_format(
            strings, "the converter has %zu more warnings", out->count - (MOST_WARNINGS - 1));
        out->count = MOST_WARNINGS;
    }
}

void converted_describe(const merged *self, plan *described)
{
    if (!described->catalog.binaries.count)
        return;
    correct_samples(self, described);
    note_warnings(self, described);
    if (described->binaries_hash && self->profile->records) {
        described->has_kind = true;
        described->extent.flags = self->profile->flags;
    }
}

bool converted_check(const merged *self, const plan *described, failure *why)
{
    if (!described->binaries_hash || self->profile->records)
        return true;
    if (!converted_is_whole(self, why))
        return false;
    const name_list *reasons = described->waiting_warnings.count ? &described->waiting_warnings
                                                                 : &described->conversion_warnings;
    return !reasons->count ||
           fail(why, FAIL_EMPTY_SELECTION, "the selection's addresses have given no samples; %s",
                reasons->items[0]);
}
