#include "model/node.h"

#include "model/profile_struct.h"

#include <assert.h>
#include <stdlib.h>

/* Up to this many unsorted entries are put in order without qsort or malloc. */
enum { SHORT_TAIL = 32 };

PH_INLINE ph_node *new_node(ph_profile *profile, ph_node *parent, uint32_t name)
{
    assert(name < profile->names.count || !profile->names.items);
    ph_node *node = ph_arena_alloc(&profile->arena, sizeof *node);
    if (!node)
        return NULL;
    ph_node_prefetch_later_nodes(node);
    /* GCC would clear a literal of this size with a string instruction, which is slow to start. */
    memset(node, 0, offsetof(ph_node, next_variant));
    memset((void *)&node->next_variant, 0, sizeof *node - offsetof(ph_node, next_variant));
    node->name = name;
    node->parent = parent;
    /* A profile that only sums encoded records has no table of names, and nobody looks for the
     * inlinees of a fragment. */
    if (!profile->names.items || (parent && profile->names.skip_guids))
        return node;
    ph_node **instances = &profile->names.items[name].instances;
    if (profile->sharers) {
        node->next_instance = __atomic_exchange_n(instances, node, __ATOMIC_RELAXED);
    } else {
        node->next_instance = *instances;
        *instances = node;
    }
    return node;
}

ph_node *ph_node_new_record(ph_profile *profile, uint32_t context)
{
    assert(context < profile->contexts.count);
    ph_node *node = new_node(profile, NULL, profile->contexts.items[context].name);
    if (node)
        node->context = context;
    return node;
}

ph_node *ph_node_new_inlinee(ph_profile *profile, ph_node *parent, ph_location site, uint32_t name)
{
    ph_node *node = new_node(profile, parent, name);
    if (node)
        node->site = site;
    return node;
}

static unsigned floor_log2(size_t value)
{
    return 63U - (unsigned)__builtin_clzll(value);
}

bool ph_node_reserve(ph_profile *profile, ph_node *node, size_t capacity)
{
    if (capacity <= node->capacity)
        return true;
    if (capacity > UINT32_MAX / 2)
        return false;

    ph_spare **spares = &profile->spares[floor_log2(capacity * 2 - 1)];
    ph_entry *entries = (ph_entry *)*spares;
    if (entries) {
        capacity = (*spares)->capacity;
        *spares = (*spares)->next;
    } else if (!(entries = ph_arena_alloc(&profile->arena, capacity * sizeof *entries))) {
        return false;
    }
    if (node->capacity) {
        memcpy(entries, node->entries, node->count * sizeof *entries);
        const ph_spare outgrown = {profile->spares[floor_log2(node->capacity)], node->capacity};
        profile->spares[floor_log2(node->capacity)] =
            memcpy(node->entries, &outgrown, sizeof outgrown);
    }
    node->entries = entries;
    node->capacity = (uint32_t)capacity;
    return true;
}

uint32_t ph_node_lower_bound(const ph_node *node, ph_uint128 key)
{
    uint32_t low = 0;
    for (uint32_t high = node->sorted; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (ph_entry_key(&node->entries[middle]) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const ph_entry *ph_node_find(const ph_node *node, ph_location location, ph_entry_kind kind,
                             uint32_t name)
{
    ph_uint128 key = ph_entry_key(&(ph_entry){.location = location, .name = name, .kind = kind});
    uint32_t at = ph_node_lower_bound(node, key);
    return at < node->sorted && ph_entry_key(&node->entries[at]) == key ? &node->entries[at] : NULL;
}

static int compare_entries(const void *a, const void *b)
{
    return (ph_entry_key(a) > ph_entry_key(b)) - (ph_entry_key(a) < ph_entry_key(b));
}

bool ph_entries_sort(ph_entry *entries, size_t sorted, size_t count)
{
    /* Entries seldom have far to go, so insertion gets a few moves for each before qsort does. */
    size_t moves_left = count * SHORT_TAIL / 2;
    bool distinct = true;
    for (size_t i = sorted; i < count; i++) {
        ph_uint128 key = ph_entry_key(&entries[i]);
        if (ph_entry_key(&entries[i - 1]) < key)
            continue;
        ph_entry entry = entries[i];
        size_t at = i;
        for (; at > 0 && ph_entry_key(&entries[at - 1]) > key; at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
        distinct &= at == 0 || ph_entry_key(&entries[at - 1]) != key;
        if (i - at > moves_left) {
            qsort(entries, count, sizeof *entries, compare_entries);
            return false;
        }
        moves_left -= i - at;
    }
    return distinct;
}

/* Sorts the unsorted tail into the rest. Sets *distinct to a position before which no entry has a
 * repeat. */
static bool sort_in_tail(ph_node *node, uint32_t *distinct)
{
    uint32_t left = node->count - node->sorted;
    ph_entry short_tail[SHORT_TAIL];
    ph_entry *tail = left <= SHORT_TAIL ? short_tail : malloc(left * sizeof *tail);
    if (!tail)
        return false;
    ph_entry *entries = node->entries;
    memcpy(tail, entries + node->sorted, left * sizeof *tail);
    ph_entries_sort(tail, 1, left);

    *distinct = node->count;
    for (uint32_t at = node->sorted; left > 0; left--) {
        ph_uint128 key = ph_entry_key(&tail[left - 1]);
        for (; at > 0 && ph_entry_key(&entries[at - 1]) > key; at--)
            entries[at + left - 1] = entries[at - 1];
        entries[at + left - 1] = tail[left - 1];
        if ((at > 0 && ph_entry_key(&entries[at - 1]) == key) ||
            (left > 1 && ph_entry_key(&tail[left - 2]) == key))
            *distinct = at + left - 2;
    }
    if (tail != short_tail)
        free(tail);
    return true;
}

/* Adds up a run of entries with equal keys into the first. */
static ph_status combine(ph_profile *profile, ph_entry *run, uint32_t length)
{
    for (uint32_t i = 1; i < length; i++) {
        if (run->kind != PH_INLINEE) {
            ph_profile_accumulate(profile, &run->count, run[i].count);
            continue;
        }
        ph_status status = ph_node_absorb(profile, &run->inlinee, run[i].inlinee);
        if (status != PH_OK)
            return status;
    }
    return run->kind == PH_INLINEE ? ph_node_settle_variants(profile, run->inlinee) : PH_OK;
}

ph_status ph_node_settle(ph_profile *profile, ph_node *node)
{
    if (node->sorted == node->count)
        return PH_OK;
    assert(node->sorted < node->count && node->count <= node->capacity);
    uint32_t kept;
    if (!sort_in_tail(node, &kept))
        return PH_ENOMEM;

    ph_entry *entries = node->entries;
    ph_status status = PH_OK;
    for (uint32_t at = kept, end; at < node->count; at = end) {
        for (end = at + 1; end < node->count; end++) {
            if (ph_entry_key(&entries[at]) != ph_entry_key(&entries[end]))
                break;
        }
        /* After a failure the repeats are dropped, so that the node is still in order. */
        if (end - at > 1 && status == PH_OK)
            status = combine(profile, &entries[at], end - at);
        entries[kept++] = entries[at];
    }
    node->count = node->sorted = kept;
    return status;
}

ph_status ph_node_settle_variants(ph_profile *profile, ph_node *first)
{
    ph_status status = PH_OK;
    for (ph_node *variant = first; variant && status == PH_OK; variant = variant->next_variant)
        status = ph_node_settle(profile, variant);
    return status;
}

static bool join(ph_profile *profile, ph_node *into, ph_node *repeat)
{
    assert(into != repeat && into->checksum == repeat->checksum);
    ph_profile_accumulate(profile, &into->total, repeat->total);
    ph_profile_accumulate(profile, &into->head, repeat->head);
    into->attributes |= repeat->attributes;
    repeat->absorbed = true;
    PH_EACH_ENTRY (entry, repeat) {
        if (!ph_node_append(profile, into, *entry))
            return false;
        if (entry->kind != PH_INLINEE)
            continue;
        for (ph_node *variant = entry->inlinee; variant; variant = variant->next_variant)
            variant->parent = into;
    }
    return true;
}

/* The link to the variant with this checksum, or to the end of the variants. */
static ph_node **find_variant(ph_node **slot, uint64_t checksum, size_t *passed)
{
    for (*passed = 0; *slot && (*slot)->checksum != checksum; ++*passed)
        slot = &(*slot)->next_variant;
    return slot;
}

static bool allows_variant(ph_profile *profile, size_t earlier_variants)
{
    profile->hit_max_variants |= profile->max_variants && earlier_variants >= profile->max_variants;
    return !profile->hit_max_variants;
}

ph_status ph_node_absorb(ph_profile *profile, ph_node **slot, ph_node *node)
{
    for (ph_node *next; node; node = next) {
        next = node->next_variant;
        node->next_variant = NULL;
        size_t passed;
        ph_node **link = find_variant(slot, node->checksum, &passed);
        if (!allows_variant(profile, passed))
            return PH_ELIMIT;
        profile->has_variants |= passed > 0;
        if (!*link)
            *link = node;
        else if (!join(profile, *link, node))
            return PH_ENOMEM;
    }
    ph_variants_put_largest_first(slot);
    return PH_OK;
}

ph_node *ph_record_variant(ph_profile *profile, uint32_t context, uint64_t checksum)
{
    size_t passed;
    ph_node **link = find_variant(&profile->contexts.items[context].record, checksum, &passed);
    if (!*link && allows_variant(profile, passed) &&
        (*link = ph_node_new_record(profile, context))) {
        (*link)->checksum = checksum;
        profile->records += passed == 0;
        profile->has_variants |= passed > 0;
    }
    return *link;
}

ph_node *ph_inlinee_variant(ph_profile *profile, ph_node *parent, ph_entry *entry,
                            uint64_t checksum)
{
    size_t passed;
    ph_node **link = find_variant(&entry->inlinee, checksum, &passed);
    if (!*link && allows_variant(profile, passed) &&
        (*link = ph_node_new_inlinee(profile, parent, entry->location, entry->name))) {
        (*link)->checksum = checksum;
        profile->has_variants |= passed > 0;
    }
    return *link;
}

void ph_variants_put_largest_first(ph_node **slot)
{
    ph_node **best = slot;
    for (ph_node **link = slot; *link; link = &(*link)->next_variant) {
        ph_node *variant = *link;
        variant->superseded = true;
        if (variant->total > (*best)->total ||
            (variant->total == (*best)->total && variant->checksum > (*best)->checksum))
            best = link;
    }
    ph_node *largest = *best;
    if (!largest)
        return;
    largest->superseded = false;
    if (best != slot) {
        *best = largest->next_variant;
        largest->next_variant = *slot;
        *slot = largest;
    }
}

void ph_node_discard(ph_node *node)
{
    node->absorbed = true;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_INLINEE)
            ph_node_discard(entry->inlinee);
    }
}

size_t ph_node_count_kind(const ph_node *node, ph_entry_kind kind)
{
    size_t count = 0;
    PH_EACH_ENTRY (entry, node)
        count += entry->kind == kind;
    return count;
}
