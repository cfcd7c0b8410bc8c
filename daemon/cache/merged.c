#include "daemon/cache/merged.h"

#include "addresses/records.h"
#include "base/error.h"
#include "daemon/runtime/meter.h"
#include "daemon/runtime/queue.h"
#include "daemon/store/load.h"
#include "daemon/store/symbols.h"
#include "daemon/store/usage.h"
#include "query/count_index.h"

#include <assert.h>
#include <stdlib.h>

static merged *around(ph_profile *profile)
{
    merged *self = must_have(calloc(1, sizeof *self));
    self->profile = profile;
    self->names = must_have(ph_name_index_new());
    must(uv_mutex_init(&self->counts_lock) == 0);
    return self;
}

merged *merged_new(void)
{
    return around(must_have(ph_profile_new()));
}

void merged_free(merged *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->dictionaries.count; i++)
        ph_id_map_clear(&self->dictionaries.items[i].ids);
    free(self->dictionaries.items);
    for (size_t i = 0; i < self->converted.count; i++) {
        free(self->converted.items[i].build_id);
        free(self->converted.items[i].warnings);
    }
    free(self->converted.items);
    export_cache_clear(&self->exports);
    ph_count_index_free(self->counts);
    ph_name_index_free(self->names);
    free(self->estimated_calls.items);
    weighing_clear(&self->weighed);
    ph_profile_free(self->profile);
    uv_mutex_destroy(&self->counts_lock);
    free(self);
}

static bool copy_ids(const ph_id_list *ids, ph_id_list *out)
{
    bool copied = true;
    for (size_t i = 0; i < ids->count && copied; i++)
        copied = PH_PUSH(out, ids->items[i]);
    return copied;
}

static ph_status copy_profile(const ph_profile *profile, ph_profile **out)
{
    *out = ph_profile_copy(profile);
    return *out ? PH_OK : PH_ENOMEM;
}

merged *merged_hand_over(merged *self)
{
    ph_profile *profile;
    if (METERED(copy_profile(self->profile, &profile)) != PH_OK)
        return NULL;
    merged *copy = around(profile);
    for (size_t i = 0; i < self->dictionaries.count; i++) {
        const ph_id_map *ids = &self->dictionaries.items[i].ids;
        must(PH_PUSH(&copy->dictionaries, self->dictionaries.items[i]));
        ph_id_map *copied = &copy->dictionaries.items[i].ids;
        *copied = (ph_id_map){0};
        if (!copy_ids(&ids->names, &copied->names) ||
            !copy_ids(&ids->contexts, &copied->contexts)) {
            merged_free(copy);
            return NULL;
        }
    }
    copy->extras = self->extras;
    copy->weighed = self->weighed;
    self->weighed = (weighing){0};
    return copy;
}

static bool has_new_deltas_apart(const coverage *had, const plan *next)
{
    for (size_t i = 0; i < had->windows.count; i++) {
        const window_info *window = next->windows.items[i].window;
        if (window->is_sealed && window->last_seq != had->windows.items[i].last_seq)
            return false;
    }
    return true;
}

/* A spelling that came from IR, or that the store has since deleted, must not show. */
static bool would_spell_a_new_hash(const merged *self, database *db)
{
    for (size_t i = 0; i < self->dictionaries.count; i++) {
        const loaded_dictionary *have = &self->dictionaries.items[i];
        if (load_would_hash_a_spelled_name(db, have->dictionary, self->profile, &have->ids))
            return true;
    }
    return false;
}

bool merged_can_advance(const merged *self, database *db, const coverage *had, const plan *next)
{
    assert(coverage_leads_to(had, next));
    return !had->binaries_hash && !next->binaries_hash &&
           had->spellings_seq == next->spellings_seq && has_new_deltas_apart(had, next) &&
           weighing_can_add(&self->weighed, had, next) && !would_spell_a_new_hash(self, db);
}

static ph_id_map *ids_of(merged *self, int64_t dictionary)
{
    for (size_t i = 0; i < self->dictionaries.count; i++) {
        if (self->dictionaries.items[i].dictionary == dictionary)
            return &self->dictionaries.items[i].ids;
    }
    must(PH_PUSH(&self->dictionaries, (loaded_dictionary){.dictionary = dictionary}));
    return &self->dictionaries.items[self->dictionaries.count - 1].ids;
}

/* A hash is spelled only if a fragment of the selected builds spells it, and not because the
 * dictionary has the name from another build, or from a fragment that is gone. */
static bool *find_names_in_use(database *db, const plan *next, const dictionary_info *info)
{
    id_marks names = id_marks_for(info->names);
    id_marks contexts = id_marks_for(info->contexts);
    for (size_t i = 0; i < next->catalog.windows.count; i++) {
        const window_info *window = &next->catalog.windows.items[i];
        if (window->build->dictionary == info->id && plan_has_build(next, window->build) &&
            !window->damage)
            usage_mark_window(db, &(usage_cursor){.window = window->id}, &names, &contexts,
                              &(uint64_t){UINT64_MAX});
    }
    usage_follow_unindexed(db, info->id, &names, &contexts);
    usage_follow_contexts(db, info->id, &names, &contexts, SIZE_MAX, NULL);
    free(contexts.used);
    return names.used;
}

static bool is_function(const void *unused, const ph_name *name)
{
    (void)unused;
    return !ph_is_address_name(name);
}

static void load_dictionary(merged *self, database *db, const plan *next, int64_t id)
{
    dictionary_info info = dictionary_read(db, id);
    ph_id_map *ids = ids_of(self, id);
    if (ids->names.count == info.names && ids->contexts.count == info.contexts)
        return;
    bool *in_use = next->spellings_seq && info.sorts & SPELLED_NAMES
                       ? find_names_in_use(db, next, &info)
                       : NULL;
    load_ids(db, &info, (load_options){.may_spell = in_use, .wants = is_function}, self->profile,
             ids);
    free(in_use);
}

static void load_symbols(merged *self, database *db, const plan *next)
{
    ph_names_clear(&self->profile->symbols);
    for (size_t i = 0; i < next->builds.count; i++)
        symbols_load(db, next->builds.items[i]->id, &self->profile->symbols);
}

typedef struct {
    merged *self;
    database *db;
    const coverage *had;
} catch_up;

/* A window_loader. Totals serve only where a series' windows come together. */
static void add_windows(void *closure, const planned_window *windows, size_t count,
                        ph_profile *into)
{
    const catch_up *run = closure;
    window_list whole = {0};
    for (size_t i = 0; i < count && db_ok(run->db); i++) {
        const window_info *window = windows[i].window;
        const ph_id_map *ids = ids_of(run->self, window->build->dictionary);
        uint64_t seq = coverage_seq_of(run->had, window->id);
        if (seq)
            load_deltas(run->db, window->id, seq, into, ids);
        else
            must(PH_PUSH(&whole, window));
        if (i + 1 == count || windows[i + 1].window->series != window->series)
            load_windows(run->db, &whole, into, ids);
    }
    free((void *)whole.items);
}

static void set_counts(merged *self, ph_count_index *counts)
{
    if (self->counts != counts)
        ph_count_index_free(self->counts);
    self->counts = counts;
    self->counts_bytes = counts ? ph_count_index_bytes(counts) : 0;
    if (counts)
        self->summary = ph_count_index_summary(counts);
}

/* An index that nobody uses goes once its updates have cost as much as a new one would. */
static bool are_counts_worth_updating(const merged *self)
{
    return self->counts && ph_count_index_updated_records(self->counts) - self->updated_when_asked <
                               self->profile->records;
}

static void add_samples(merged *self, database *db, const coverage *had, const plan *next)
{
    bool updates = are_counts_worth_updating(self);
    if (updates)
        ph_count_index_watch(self->counts, self->profile);
    weighing_add(&self->weighed, (window_source){db, add_windows, &(catch_up){self, db, had}}, had,
                 next, self->profile);
    self->weighed_bytes = weighing_bytes(&self->weighed);
    updates = updates && db_ok(db) && ph_count_index_update(self->counts, self->profile);
    set_counts(self, updates ? self->counts : NULL);
}

void merged_advance(merged *self, database *db, const coverage *had, const plan *next,
                    unsigned extras)
{
    assert(!self->readers);
    bool has_symbols = self->extras & WITH_SYMBOLS && had->symbols_seq == next->symbols_seq;
    self->extras = (self->extras & WITH_SYMBOLS) | extras;
    if (self->extras & WITH_SYMBOLS && !has_symbols)
        load_symbols(self, db, next);
    self->profile->flags = next->extent.flags;
    for (size_t i = 0; i < next->builds.count; i++)
        load_dictionary(self, db, next, next->builds.items[i]->dictionary);
    add_samples(self, db, had, next);
    merged_note_change(self, db, next);
}

void merged_note_change(merged *self, database *db, const plan *from)
{
    build_ids with_graphs = plan_builds_with_graphs(from);
    self->extras |= with_graphs.count ? 0 : WITH_ESTIMATED_CALLS;
    if (self->extras & WITH_ESTIMATED_CALLS)
        graphs_estimate_calls(db, &with_graphs, self->profile, &self->estimated_calls);
    free(with_graphs.items);
    if (self->counts)
        self->left_out = ph_count_index_left_out(self->counts);
    else
        self->left_out = db_ok(db) ? ph_profile_left_out(self->profile) : 0;
    ph_name_index_invalidate(self->names);
    export_cache_clear(&self->exports);
}

static bool is_wanted_page(const void *closure, const ph_name *name)
{
    const address_filter *filter = closure;
    ph_address_page page;
    return ph_address_name_parse(name, &page) &&
           (!filter->wants || filter->wants(filter->closure, page.build_id, page.kind));
}

void merged_load_addresses(database *db, const plan *from, address_filter filter, ph_addresses *out)
{
    merged *pages = merged_new();
    for (size_t i = 0; i < from->builds.count; i++) {
        dictionary_info info = dictionary_read(db, from->builds.items[i]->dictionary);
        load_ids(db, &info, (load_options){.wants = is_wanted_page, .closure = &filter},
                 pages->profile, ids_of(pages, info.id));
    }
    const coverage nothing = {0};
    if (pages->profile->contexts.count)
        weighing_add(&pages->weighed,
                     (window_source){db, add_windows, &(catch_up){pages, db, &nothing}}, &nothing,
                     from, pages->profile);
    if (db_ok(db))
        db_check_decoded(db, METERED(ph_addresses_from_records(pages->profile, out)), "addresses");
    ph_addresses_sort(out);
    merged_free(pages);
}

static ph_status build_counts(merged *self, ph_error *err)
{
    set_counts(self, ph_count_index_new(self->profile));
    self->uncounted_bytes = self->counts_bytes;
    return self->counts ? PH_OK : ph_fail_memory(err);
}

const ph_count_index *merged_counts(merged *self, failure *why)
{
    uv_mutex_lock(&self->counts_lock);
    if (self->counts || succeeded(why, METERED(build_counts(self, &why->error)), FAIL_INTERNAL))
        self->updated_when_asked = ph_count_index_updated_records(self->counts);
    const ph_count_index *counts = self->counts;
    uv_mutex_unlock(&self->counts_lock);
    return counts;
}

bool merged_summary(merged *self, ph_summary *out, failure *why)
{
    bool has_summary = merged_counts(self, why) != NULL;
    *out = has_summary ? self->summary : (ph_summary){0};
    return has_summary;
}

size_t merged_bytes(const merged *self)
{
    size_t bytes = ph_profile_bytes(self->profile) + export_cache_bytes(&self->exports) +
                   ph_name_index_bytes(self->names) + self->weighed_bytes + self->counts_bytes +
                   self->estimated_calls.capacity * sizeof(ph_estimated_call);
    for (size_t i = 0; i < self->dictionaries.count; i++) {
        const ph_id_map *ids = &self->dictionaries.items[i].ids;
        bytes += (ids->names.capacity + ids->contexts.capacity) * sizeof(uint32_t);
    }
    return bytes;
}
