#include "model/undo.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

bool ph_undo_begin(ph_undo_log *log, ph_profile *profile)
{
    assert(!profile->names.old_spellings);
    *log = (ph_undo_log){.profile = profile, .before = *profile};
    profile->names.old_spellings = &log->old_spellings;
    return PH_RESERVE(&log->changes, 1);
}

void ph_undo_end(ph_undo_log *log)
{
    log->profile->names.old_spellings = NULL;
    free(log->old_spellings.items);
    free(log->changes.items);
}

bool ph_undo_note(ph_undo_log *log, ph_undo_entry change)
{
    assert(log->changes.count < log->changes.capacity);
    log->changes.items[log->changes.count++] = change;
    return PH_RESERVE(&log->changes, log->changes.count + 1);
}

/* Nodes go in the reverse order of their creation, so each is the first of its instances. It stays
 * in its slot until drop_new_variants(). */
static void remove_node(ph_profile *profile, ph_node *node)
{
    ph_node **instances = &profile->names.items[node->name].instances;
    assert(*instances == node);
    *instances = node->next_instance;
    node->absorbed = true;
}

static ph_entry *find_entry(ph_node *node, ph_entry key)
{
    return node ? (ph_entry *)ph_node_find(node, key.location, key.kind, key.name) : NULL;
}

static void remove_entry(ph_node *node, ph_entry key)
{
    ph_entry *entry = find_entry(node, key);
    if (!entry)
        return;
    memmove(entry, entry + 1, (size_t)(ph_node_end(node) - (entry + 1)) * sizeof *entry);
    node->count--;
    node->sorted--;
}

static void drop_new_variants(ph_node **link)
{
    while (*link) {
        if ((*link)->absorbed)
            *link = (*link)->next_variant;
        else
            link = &(*link)->next_variant;
    }
}

typedef struct {
    const ph_undo_log *log;
    const uint32_t *name_ids;
    size_t additions;
    size_t next_addition;
    size_t next_change;
} subtraction;

/* `sum` is NULL if it was new, and is gone. */
static void subtract(subtraction *s, uint64_t *sum, uint64_t count)
{
    if (s->next_addition == s->additions)
        return;
    const ph_undo_entry *changes = s->log->changes.items;
    size_t end = s->log->changes.count;
    while (s->next_change < end && changes[s->next_change].kind != PH_CHANGE_SATURATED)
        s->next_change++;
    if (s->next_change < end && changes[s->next_change].saturated.addition == s->next_addition)
        count = changes[s->next_change++].saturated.added;
    s->next_addition++;
    if (sum) {
        assert(*sum >= count);
        *sum -= count;
    }
}

static void subtract_variants(subtraction *s, ph_node **slot, const ph_node *first);

static void subtract_node(subtraction *s, ph_node *node, const ph_node *from)
{
    subtract(s, node ? &node->total : NULL, from->total);
    subtract(s, node ? &node->head : NULL, from->head);
    PH_EACH_ENTRY (source, from) {
        ph_entry key = *source;
        key.name = source->kind == PH_LINE ? 0 : s->name_ids[source->name];
        ph_entry *entry = find_entry(node, key);
        if (source->kind == PH_INLINEE)
            subtract_variants(s, entry ? &entry->inlinee : &(ph_node *){NULL}, source->inlinee);
        else
            subtract(s, entry ? &entry->count : NULL, source->count);
    }
}

static void subtract_variants(subtraction *s, ph_node **slot, const ph_node *first)
{
    drop_new_variants(slot);
    for (const ph_node *from = first; from; from = from->next_variant)
        subtract_node(s, ph_variant_find(*slot, from->checksum), from);
    ph_variants_put_largest_first(slot);
}

void ph_undo_samples(ph_undo_log *log, const ph_profile *from, const uint32_t *name_ids,
                     const uint32_t *context_ids, size_t additions)
{
    ph_profile *profile = log->profile;
    if (!log->before.records) {
        ph_profile_clear_records(profile);
        return;
    }
    for (size_t i = log->changes.count; i-- > 0;) {
        const ph_undo_entry *change = &log->changes.items[i];
        if (change->kind == PH_CHANGE_NEW_NODE)
            remove_node(profile, change->node);
        else if (change->kind == PH_CHANGE_NEW_ENTRY)
            remove_entry(change->node, change->new_entry);
        else if (change->kind == PH_CHANGE_ATTRIBUTES)
            change->node->attributes = change->old_attributes;
    }
    subtraction s = {.log = log, .name_ids = name_ids, .additions = additions};
    for (size_t i = 0; i < from->contexts.count; i++)
        subtract_variants(&s, &profile->contexts.items[context_ids[i]].record,
                          from->contexts.items[i].record);
    assert(s.next_addition == additions);
}

static void truncate_names(ph_names *names, size_t count)
{
    names->count = count;
    ph_index_truncate(&names->by_text, (uint32_t)count);
    ph_index_truncate(&names->by_guid, (uint32_t)count);
}

void ph_undo_tables(ph_undo_log *log)
{
    ph_profile *profile = log->profile;
    const ph_profile *before = &log->before;
    /* The index keeps the hash of a spelling that is taken back, which then matches nothing. */
    for (size_t i = log->old_spellings.count; i-- > 0;) {
        ph_name old = log->old_spellings.items[i];
        ph_name *name = &profile->names.items[ph_names_find_guid(&profile->names, old.guid)];
        old.instances = name->instances;
        *name = old;
    }
    truncate_names(&profile->names, before->names.count);
    truncate_names(&profile->symbols, before->symbols.count);
    profile->contexts.count = before->contexts.count;
    ph_index_truncate(&profile->contexts.index, (uint32_t)before->contexts.count);
    profile->records = before->records;
    profile->flags = before->flags;
    profile->saturated = before->saturated;
    profile->has_variants = before->has_variants;
}
