/* node.h: the samples of one instance of a function, which is a record or an inlinee.
 *
 * Invariants:
 * - A node's lines, call targets, vtable counts and inlinees are entries of one array.
 * - Entries are appended in any order, with repeats. ph_node_settle() sorts them by (location,
 *   kind, name id) and adds up the repeats, so that no input order is quadratic. Outside code
 *   that is building a profile, every node is settled.
 * - A call target has a line at its location.
 * - The variants of an instance, which differ in probe checksum, hang off one slot and are linked
 *   by `next_variant`. The first is the one in use, so only merging and storing see the others.
 * - Nodes live until their profile's records are cleared. Functions that return a pointer or a bool
 *   return NULL or false when out of memory. */
#ifndef PH_MODEL_NODE_H
#define PH_MODEL_NODE_H

#include "base/count.h"
#include "model/location.h"

#include <profhub/profile.h>

typedef enum { PH_LINE, PH_TARGET, PH_VTABLE, PH_INLINEE } ph_entry_kind;

typedef struct ph_node ph_node;

typedef struct {
    ph_location location;
    uint32_t name; /* 0 for a line */
    ph_entry_kind kind;
    union {
        uint64_t count;
        ph_node *inlinee;
    };
} ph_entry;

struct ph_node {
    ph_entry *entries;
    uint32_t count;
    uint32_t sorted; /* entries before this are in order and distinct */
    uint32_t capacity;
    uint32_t attributes;
    uint64_t total;
    uint64_t head;
    uint64_t checksum;
    ph_node *next_variant;
    uint32_t name;
    bool superseded; /* another variant is in use instead */
    bool absorbed;   /* a repeat, whose samples went to another node */
    union {
        ph_location site; /* of an inlinee */
        uint32_t context; /* of a record */
    };
    ph_node *parent; /* what it is inlined into; NULL for a record */
    ph_node *next_instance;
};

/* `entry` is declared here, and so cannot be in parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define PH_EACH_ENTRY(entry, node)                                                                 \
    for (const ph_entry *entry = (node)->entries, *entry##_end = ph_node_end(node);                \
         (entry) != entry##_end; (entry)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline const ph_entry *ph_node_end(const ph_node *node)
{
    return node->count ? node->entries + node->count : node->entries;
}

enum { PH_PREFETCH_LEAD = 8 };

/* For a walk over many nodes: give the ones that come PH_PREFETCH_LEAD and half as many steps
 * later. Either may be NULL. */
PH_INLINE void ph_node_prefetch(const ph_node *later, const ph_node *sooner)
{
    enum { MOST_ENTRIES = 48 };
    if (later) {
        __builtin_prefetch(later);
        __builtin_prefetch(&later->context); /* walks seldom read the fields after this */
    }
    for (uint32_t i = 0; sooner && i < sooner->count && i < MOST_ENTRIES; i += 2)
        __builtin_prefetch(&sooner->entries[i]);
}

/* The same for the inlinees of the nodes that come two steps and one step later. */
PH_INLINE void ph_node_prefetch_inlinees(const ph_node *later, const ph_node *sooner)
{
    for (uint32_t i = 0; later && i < later->count; i++) {
        const ph_entry *entry = &later->entries[i];
        __builtin_prefetch(entry->kind == PH_INLINEE ? entry->inlinee : later);
    }
    for (uint32_t i = 0; sooner && i < sooner->count; i++) {
        const ph_entry *entry = &sooner->entries[i];
        __builtin_prefetch((entry->kind == PH_INLINEE ? entry->inlinee : sooner)->entries);
    }
}

/* Nodes and their entries mostly lie in the order in which they were read. The processor's own
 * prefetching of such a run stops at each page. */
PH_INLINE void ph_node_prefetch_later_nodes(const ph_node *node)
{
    enum { DISTANCE = 2048, CACHE_LINE = 64 };
    for (uintptr_t i = 0; i < 3; i++) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        __builtin_prefetch((const void *)((uintptr_t)node + DISTANCE + i * CACHE_LINE));
}

/* Orders entries as a number, which compares without branches. */
static inline ph_uint128 ph_entry_key(const ph_entry *entry)
{
    return (ph_uint128)entry->location << 64 | ((uint64_t)entry->kind << 32 | entry->name);
}

/* A new node that nothing points to yet. */
ph_node *ph_node_new_record(ph_profile *profile, uint32_t context);
ph_node *ph_node_new_inlinee(ph_profile *profile, ph_node *parent, ph_location site, uint32_t name);

bool ph_node_reserve(ph_profile *profile, ph_node *node, size_t capacity);

/* Field by field: a wide copy would stall on the narrow stores that made the entry. */
PH_INLINE void ph_entry_store(ph_entry *place, ph_entry entry)
{
    place->location = entry.location;
    place->name = entry.name;
    place->kind = entry.kind;
    place->count = entry.count;
}

/* Returns the stored entry, which moves with the node's next append. */
PH_INLINE ph_entry *ph_node_append(ph_profile *profile, ph_node *node, ph_entry entry)
{
    uint32_t at = node->count;
    if (at == node->capacity && !ph_node_reserve(profile, node, at ? (size_t)at * 2 : 4))
        return NULL;
    ph_entry *stored = &node->entries[at];
    if (node->sorted == at)
        node->sorted += at == 0 || ph_entry_key(stored - 1) < ph_entry_key(&entry);
    node->count++;
    ph_entry_store(stored, entry);
    return stored;
}

/* The position of the first sorted entry that is not below the key. */
uint32_t ph_node_lower_bound(const ph_node *node, ph_uint128 key);

/* Returns the sorted entry that matches, or NULL. */
const ph_entry *ph_node_find(const ph_node *node, ph_location location, ph_entry_kind kind,
                             uint32_t name);

/* Returns the sorted entry that matches `entry`, or else appends that. Start *hint at 0 and keep
 * it between calls: entries in ascending order then take constant time. */
PH_INLINE ph_entry *ph_node_upsert(ph_profile *profile, ph_node *node, ph_entry entry,
                                   uint32_t *hint)
{
    enum { NEARBY = 8 };
    ph_uint128 key = ph_entry_key(&entry);
    ph_entry *entries = node->entries;
    uint32_t at = *hint;
    uint32_t far = at + NEARBY < node->sorted ? at + NEARBY : node->sorted;
    while (at < far && ph_entry_key(&entries[at]) < key)
        at++;
    bool found = at < far && ph_entry_key(&entries[at]) == key;
    if (!found &&
        ((at == far && far < node->sorted) || (at > 0 && ph_entry_key(&entries[at - 1]) >= key))) {
        at = ph_node_lower_bound(node, key);
        found = at < node->sorted && ph_entry_key(&entries[at]) == key;
    }
    *hint = at + found;
    return found ? &entries[at] : ph_node_append(profile, node, entry);
}

/* Sorts entries of which the first `sorted` > 0 are in order and distinct. Returns true only if all
 * are distinct. */
bool ph_entries_sort(ph_entry *entries, size_t sorted, size_t count);

/* Settles a node whose inlinees are settled. Fails with PH_ENOMEM, or with PH_ELIMIT past the
 * profile's max_variants; neither has a message. */
ph_status ph_node_settle(ph_profile *profile, ph_node *node);

/* Moves `node` and its other variants into the slot, joining variants of equal checksum. The slot's
 * variants then need ph_node_settle_variants(). Fails as ph_node_settle() does. */
ph_status ph_node_absorb(ph_profile *profile, ph_node **slot, ph_node *node);
ph_status ph_node_settle_variants(ph_profile *profile, ph_node *first);

/* The variant with this checksum in a context's record, or in an inlinee entry of `parent`,
 * created if need be. Call ph_variants_put_largest_first() on the slot once its total has changed.
 */
ph_node *ph_record_variant(ph_profile *profile, uint32_t context, uint64_t checksum);
ph_node *ph_inlinee_variant(ph_profile *profile, ph_node *parent, ph_entry *entry,
                            uint64_t checksum);

/* The variant with this checksum, from `first` on, or NULL. */
static inline ph_node *ph_variant_find(ph_node *first, uint64_t checksum)
{
    while (first && first->checksum != checksum)
        first = first->next_variant;
    return first;
}

/* Puts first the variant with the most samples; the larger checksum breaks a tie. */
void ph_variants_put_largest_first(ph_node **slot);

/* Takes a node that nothing points to, and its inlinees, out of their functions' instances. */
void ph_node_discard(ph_node *node);

size_t ph_node_count_kind(const ph_node *node, ph_entry_kind kind);

#endif
