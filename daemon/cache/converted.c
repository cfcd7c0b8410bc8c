#include "daemon/cache/converted.h"

#include "common/memory.h"
#include "daemon/cache/waiting.h"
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

typedef struct {
    const ph_binary_addresses *addresses;
    converted_samples got;
    failure why;
    bool is_program; /* a selected build is named for it */
} binary_result;

static bool has_traces(const ph_binary_addresses *binary)
{
    return binary->traces[PH_TRACES].count || binary->traces[PH_HITS].count;
}

static bool names_a_build(const plan *from, const char *build_id)
{
    for (size_t i = 0; i < from->builds.count; i++) {
        if (strcmp(from->builds.items[i]->name, build_id) == 0)
            return true;
    }
    return false;
}

/* Probes come before lines, as only a binary that is compiled for profiling has them. */
static unsigned rank_of(const binary_result *self)
{
    bool has_probes = self->got.samples && self->got.samples->flags & PH_PROBES;
    return 2U * self->is_program + has_probes;
}

/* The first with samples gives its kind to a selection that has none. */
static int compare_results(const void *left, const void *right, void *unused)
{
    (void)unused;
    const binary_result *a = left;
    const binary_result *b = right;
    int order = ph_compare(rank_of(b), rank_of(a));
    return order ? order : strcmp(a->addresses->build_id, b->addresses->build_id);
}

static bool add_result(merged *self, const plan *from, binary_result *result, failure *why)
{
    ph_profile *into = self->profile;
    const ph_profile *added = result->got.samples;
    PH_APPEND(&self->converted,
              (converted_binary){must_have(strdup(result->addresses->build_id)),
                                 .warnings = result->got.warnings, .why = result->why});
    result->got.warnings = NULL;
    converted_binary *note = &self->converted.items[self->converted.count - 1];
    if (!added || !added->records)
        return true;
    if (ph_check_same_kind(into, added, NULL) == PH_OK) {
        note->samples = ph_profile_samples(added);
        if (!into->records)
            into->flags &= ~(unsigned)PH_KIND_FLAGS;
        return succeeded(why, METERED(ph_profile_merge_without_undo(into, added, &why->error)),
                         FAIL_INTERNAL);
    }
    const char *name = result->addresses->name;
    const char *own = ph_kind_description(added->flags);
    const char *others = ph_kind_description(into->flags);
    if (result->is_program && from->builds.count > 1)
        return fail(why, FAIL_WRONG_KIND,
                    "the profile of the binary %s is %s, but the selection's other samples are %s, "
                    "so they cannot be merged: select one build",
                    name, own, others);
    free(note->warnings);
    note->warnings = ph_sprintf("left out: the samples in %s (build id %s) are %s, and the others "
                                "are %s; compile all binaries with the same profiling options\n",
                                name, note->build_id, own, others);
    return true;
}

bool converted_finish(merged *self, conversions *converter, database *db, const plan *from,
                      const ph_addresses *addresses, failure *why)
{
    PH_ARRAY(binary_result) results = {0};
    bool going = true;
    for (size_t i = 0; going && i < addresses->count; i++) {
        const ph_binary_addresses *binary = &addresses->items[i];
        /* A small weight may have left a binary nothing. */
        if (!has_traces(binary))
            continue;
        binary_result next = {binary, .is_program = names_a_build(from, binary->build_id)};
        going =
            conversions_get(converter, db, from->catalog.profile, binary, &next.got, &next.why) ||
            next.why.code != FAIL_BUSY;
        if (going)
            PH_APPEND(&results, next);
        else
            *why = next.why;
    }
    PH_SORT(&results, compare_results, NULL);
    for (size_t i = 0; i < results.count; i++) {
        going = going && add_result(self, from, &results.items[i], why);
        ph_profile_free(results.items[i].got.samples);
        free(results.items[i].got.warnings);
    }
    free(results.items);
    if (!going)
        return false;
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

static bool has_given_samples(const merged *self, const used_binary *binary)
{
    for (size_t i = 0; i < self->converted.count; i++) {
        if (strcmp(self->converted.items[i].build_id, binary->build_id) == 0)
            return self->converted.items[i].samples;
    }
    return false;
}

/* What is left out must not make a thin answer look sufficient. */
static void correct_observations(const merged *self, plan *described)
{
    for (size_t i = 0; i < described->windows.count; i++) {
        const window_info *window = described->windows.items[i].window;
        uint64_t lost = 0;
        for (const binary_use *use = window->uses; use != window_uses_end(window); use++)
            lost = ph_count_add(lost, has_given_samples(self, use->binary) ? 0 : use->samples);
        uint64_t *sum = &described->by_method.of[window->method].amount.observations;
        *sum = ph_count_less(*sum, window_observations_of(window, lost));
    }
    if (described->sampled)
        described->sampled =
            methods_describe(&described->by_method, described->methods, &described->catalog);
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
    correct_observations(self, described);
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
