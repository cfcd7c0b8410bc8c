#include "daemon/cache/partial.h"

#include "addresses/records.h"
#include "daemon/store/excerpt.h"
#include "query/subject.h"

#include <stdlib.h>

/* Each partial read also makes a plan, which a loaded view spares. */
enum { MOST_READS = 64, WORK_OF_A_PLAN = 500 };

static wanted_function *find_wanted(const wanted_functions *wanted, uint64_t guid)
{
    for (size_t i = 0; i < wanted->count; i++) {
        if (wanted->items[i].guid == guid)
            return &wanted->items[i];
    }
    return NULL;
}

static void want(wanted_functions *wanted, uint64_t guid)
{
    must(find_wanted(wanted, guid) || PH_PUSH(wanted, (wanted_function){.guid = guid}));
}

static uint64_t canonical_guid(const char *symbol, bool keeps_unique_suffix)
{
    return ph_guid_of(symbol, ph_canonical_length(symbol, strlen(symbol), keeps_unique_suffix));
}

/* All that lib/query/lookup.c may take a symbol for. */
static void want_symbol(wanted_functions *wanted, const char *symbol)
{
    uint64_t guid = 0;
    if (ph_count_parse(symbol, strlen(symbol), &guid))
        want(wanted, guid);
    want(wanted, ph_guid_of(symbol, strlen(symbol)));
    want(wanted, canonical_guid(symbol, true));
    want(wanted, canonical_guid(symbol, false));
}

static bool has_instance(const ph_profile *profile, uint64_t guid)
{
    uint32_t name = ph_names_find_guid(&profile->names, guid);
    return name != PH_NONE && ph_instance_first(profile, name);
}

/* A function also counts as sampled if a record's context passes through it, which no index tells.
 */
static bool may_be_only_a_frame(const ph_profile *profile, const wanted_function *function)
{
    return profile->flags & PH_CONTEXTS && function->has_contexts &&
           !has_instance(profile, function->guid);
}

/* Whether looking the symbol up needs nothing but the wanted functions. */
static bool is_settled(const ph_profile *profile, const wanted_functions *wanted,
                       const char *symbol, ph_lookup_mode mode)
{
    uint32_t name = ph_subject_name(profile, symbol, strlen(symbol));
    const wanted_function *own =
        find_wanted(wanted, name == PH_NONE ? ph_guid_of(symbol, strlen(symbol))
                                            : profile->names.items[name].guid);
    if (has_instance(profile, own->guid) || (own->is_found && !strchr(symbol, '.')))
        return true;
    const wanted_function *unique = find_wanted(wanted, canonical_guid(symbol, true));
    const wanted_function *plain = find_wanted(wanted, canonical_guid(symbol, false));
    if (may_be_only_a_frame(profile, own) || may_be_only_a_frame(profile, unique) ||
        may_be_only_a_frame(profile, plain))
        return false;
    /* Which of the two is meant depends on whether any name at all has such a suffix. */
    if (unique != plain && plain->is_found)
        return false;
    bool searches_names = mode != PH_LOOKUP_EXACT || strchr(symbol, '(') || strstr(symbol, "::");
    return own->is_found || unique->is_found || !searches_names;
}

static bool may_saturate(const plan *from, unsigned count_bits)
{
    double most = 0;
    for (size_t i = 0; i < from->windows.count; i++) {
        const planned_window *planned = &from->windows.items[i];
        most += (double)planned->window->fragments *
                (1 + (double)planned->weight.numerator / (double)planned->weight.denominator);
    }
    return count_bits >= 63 || most >= (double)((uint64_t)1 << (63 - count_bits));
}

/* Checksums are indexed by build. Whether a hash is spelled depends on every record. */
static bool can_be_partial(const plan *from, const partial_order *order)
{
    for (size_t i = 0; i < order->count; i++) {
        if (order->functions[i][0] == '[')
            return false;
    }
    return !from->spellings_seq && !from->binaries_hash &&
           !(from->extent.flags & PH_PROBES && from->builds.count > 1);
}

/* A window_loader. */
static void merge_windows(void *records, const planned_window *windows, size_t count,
                          ph_profile *into)
{
    for (size_t i = 0; i < count; i++)
        excerpt_merge(records, windows[i].window->id, into);
}

static bool load_functions(database *db, const plan *from, wanted_functions *wanted,
                           partial_costs *spent, ph_profile *into)
{
    int64_t work_left = 0;
    excerpt *records = excerpt_new(db, into, wanted, &work_left);
    for (size_t i = 0; i < from->windows.count; i++) {
        if (from->windows.items[i].weight.numerator)
            excerpt_add_window(records, from->windows.items[i].window);
    }
    /* At worst, all reads together cost half as much again as loading at once would have. */
    int64_t allowed = excerpt_work_of_all(records) / 2;
    work_left = allowed - spent->work - WORK_OF_A_PLAN;
    build_facts facts;
    bool loaded = excerpt_read(records, &facts) && !facts.may_have_variants &&
                  !may_saturate(from, facts.count_bits) && !ph_has_address_names(&into->names);
    spent->work = allowed - work_left;
    weighing weighed = {0};
    if (loaded)
        weighing_add(&weighed, (window_source){db, merge_windows, records}, &(coverage){0}, from,
                     into);
    weighing_clear(&weighed);
    excerpt_free(records);
    return loaded && db_ok(db);
}

merged *partial_load(database *db, const plan *from, const partial_order *order,
                     partial_costs *spent)
{
    if (++spent->reads > MOST_READS || !can_be_partial(from, order))
        return NULL;
    wanted_functions wanted = {0};
    for (size_t i = 0; i < order->count; i++)
        want_symbol(&wanted, order->functions[i]);
    merged *self = merged_new();
    self->profile->flags = from->extent.flags;
    bool is_exact = load_functions(db, from, &wanted, spent, self->profile);
    for (size_t i = 0; is_exact && i < order->count; i++)
        is_exact = is_settled(self->profile, &wanted, order->functions[i], order->mode);
    free(wanted.items);
    if (is_exact)
        return self;
    merged_free(self);
    return NULL;
}
