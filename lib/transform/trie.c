#include "transform/trie.h"

#include "model/children.h"

#include <stdlib.h>

static void *allocate(ph_trie *trie, size_t size)
{
    void *memory = ph_arena_alloc(&trie->arena, size);
    trie->draft->failed |= !memory;
    return memory ? memset(memory, 0, size) : NULL;
}

static uint32_t hash_of(const ph_branch *parent, ph_location site, uint32_t name)
{
    return ph_hash_pair((uintptr_t)parent, site * 1000003 + name);
}

static ph_branch *find_child(const ph_trie *trie, const ph_branch *parent, ph_location site,
                             uint32_t name)
{
    ph_index_search probe = {.hash = hash_of(parent, site, name)};
    for (uint32_t id; (id = ph_index_next(&trie->index, &probe)) != PH_NONE;) {
        ph_branch *child = trie->filed.items[id];
        if (child->parent == parent && child->site == site && child->name == name &&
            !child->removed)
            return child;
    }
    return NULL;
}

static void attach(ph_trie *trie, ph_branch *parent, ph_location site, ph_branch *child)
{
    child->parent = parent;
    child->site = site;
    child->next_sibling = parent->first_child;
    parent->first_child = child;
    parent->unsorted = true;
    if (child->samples)
        child->samples->branch = child;
    trie->draft->failed |= !PH_PUSH(&trie->filed, child) ||
                           !ph_index_add(&trie->index, hash_of(parent, site, child->name),
                                         (uint32_t)trie->filed.count - 1);
}

static ph_branch *add_child(ph_trie *trie, ph_branch *parent, ph_location site, uint32_t name,
                            ph_branch_samples *samples)
{
    ph_branch *child = allocate(trie, sizeof *child);
    if (child) {
        *child = (ph_branch){.name = name, .samples = samples};
        attach(trie, parent, site, child);
    }
    return child;
}

static void add_contexts(ph_trie *trie, const ph_children *children)
{
    const ph_context *contexts = trie->draft->source->contexts.items;
    PH_ARRAY(uint32_t) added = {0}; /* the context of each filed branch */
    for (size_t at = 0; at <= added.count && !trie->draft->failed; at++) {
        ph_branch *parent = at ? trie->filed.items[at - 1] : &trie->root;
        uint32_t id = at ? children->first_child[added.items[at - 1]] : children->first_root;
        for (; id != PH_NONE && !trie->draft->failed; id = children->next_sibling[id]) {
            const ph_node *record = contexts[id].record;
            ph_branch_samples *samples = record ? allocate(trie, sizeof *samples) : NULL;
            if (samples)
                *samples = (ph_branch_samples){.sampled = record, .attributes = record->attributes};
            add_child(trie, parent, contexts[id].site, contexts[id].name, samples);
            trie->draft->failed |= !PH_PUSH(&added, id);
        }
    }
    free(added.items);
}

void ph_trie_build(ph_trie *trie, ph_draft *draft)
{
    const ph_profile *source = draft->source;
    *trie = (ph_trie){.draft = draft,
                      .sums = ph_draft_start(source, source->flags),
                      .of_function = (ph_branch_samples **)calloc(source->names.count + 1,
                                                                  sizeof *trie->of_function)};
    ph_children children;
    draft->failed |=
        !ph_children_list(source, &children) || !trie->of_function || trie->sums.failed;
    add_contexts(trie, &children);
    ph_children_clear(&children);
    for (size_t i = trie->filed.count; i-- > 0 && !draft->failed;) {
        ph_branch *branch = trie->filed.items[i];
        if (branch->samples) {
            branch->samples->next_of_function = trie->of_function[branch->name];
            trie->of_function[branch->name] = branch->samples;
        }
    }
}

void ph_trie_clear(ph_trie *trie)
{
    trie->draft->failed |= trie->sums.failed;
    trie->draft->left_out += trie->sums.left_out;
    ph_profile_free(trie->sums.profile);
    ph_arena_clear(&trie->arena);
    ph_index_clear(&trie->index);
    free((void *)trie->of_function);
    free((void *)trie->filed.items);
    free((void *)trie->sorting.items);
}

static int compare_branches(const void *left, const void *right, void *names)
{
    const ph_branch *a = *(ph_branch *const *)left;
    const ph_branch *b = *(ph_branch *const *)right;
    const ph_name *items = names;
    int order = ph_compare(ph_sibling_key(items[a->name].guid, a->site),
                           ph_sibling_key(items[b->name].guid, b->site));
    return order ? order : ph_compare(a->site, b->site);
}

ph_branch *ph_trie_children(ph_trie *trie, ph_branch *parent)
{
    if (!parent->unsorted)
        return parent->first_child;
    trie->sorting.count = 0;
    for (ph_branch *child = parent->first_child; child; child = child->next_sibling)
        trie->draft->failed |= !child->removed && !PH_PUSH(&trie->sorting, child);
    PH_SORT(&trie->sorting, compare_branches, trie->draft->source->names.items);
    parent->first_child = NULL;
    parent->unsorted = false;
    for (size_t i = trie->sorting.count; i-- > 0;) {
        trie->sorting.items[i]->next_sibling = parent->first_child;
        parent->first_child = trie->sorting.items[i];
    }
    return parent->first_child;
}

const ph_node *ph_trie_counts(ph_trie *trie, ph_branch_samples *samples)
{
    ph_draft_settle(&trie->sums, samples->sum);
    return samples->sum ? samples->sum : samples->sampled;
}

static void merge_samples(ph_trie *trie, ph_branch_samples *from, ph_branch *to)
{
    ph_branch_samples *into = to->samples;
    if (!into) {
        to->samples = from;
        from->branch = to;
        return;
    }
    if (!into->sum) {
        into->sum = allocate(trie, sizeof *into->sum);
        if (into->sum)
            into->sum->name = to->name;
        ph_draft_add(&trie->sums, into->sum, into->sampled);
    }
    ph_draft_add(&trie->sums, into->sum, ph_trie_counts(trie, from));
    into->attributes |= from->attributes & PH_SHOULD_INLINE;
    from->merged = true;
}

/* The copy takes over the samples, but the original still leads to them. */
static ph_branch *copy_subtree(ph_trie *trie, const ph_branch *from, ph_branch *parent,
                               ph_location site)
{
    ph_branch *copy = add_child(trie, parent, site, from->name, from->samples);
    for (const ph_branch *child = from->first_child; child && copy; child = child->next_sibling) {
        if (!child->removed)
            copy_subtree(trie, child, copy, child->site);
    }
    return copy;
}

/* A new branch takes over the children, as `from` is still in its parent's list. */
static ph_branch *move_subtree(ph_trie *trie, ph_branch *from, ph_branch *parent, ph_location site)
{
    ph_branch *moved = add_child(trie, parent, site, from->name, from->samples);
    for (ph_branch *child = from->first_child, *next; child && moved; child = next) {
        next = child->next_sibling;
        if (!child->removed)
            attach(trie, moved, child->site, child);
    }
    from->first_child = NULL;
    return moved;
}

/* In a recursive context, `from` lies below its own destination. LLVM then merges some of the
 * subtree into parts of it that are about to go, and so does this, to give the same profile. */
static ph_branch *merge_subtree(ph_trie *trie, ph_branch *from, ph_branch *parent, ph_location site,
                                bool recursive)
{
    ph_branch *to = find_child(trie, parent, site, from->name);
    if (!to)
        return recursive ? copy_subtree(trie, from, parent, site)
                         : move_subtree(trie, from, parent, site);
    if (from->samples)
        merge_samples(trie, from->samples, to);
    for (ph_branch *child = ph_trie_children(trie, from); child && !trie->draft->failed;
         child = child->next_sibling) {
        merge_subtree(trie, child, to, child->site, recursive);
        ph_trie_children(trie, from);
    }
    for (ph_branch *child = from->first_child; child; child = child->next_sibling)
        child->removed = true;
    from->first_child = NULL;
    return to;
}

ph_branch *ph_trie_promote(ph_trie *trie, uint32_t name)
{
    ph_branch *base = find_child(trie, &trie->root, 0, name);
    for (ph_branch_samples *samples = trie->of_function[name]; samples && !trie->draft->failed;
         samples = samples->next_of_function) {
        ph_branch *from = samples->branch;
        if (samples->inlined || samples->merged || from == base)
            continue;
        const ph_branch *top = from;
        while (top->parent != &trie->root)
            top = top->parent;
        base = merge_subtree(trie, from, &trie->root, 0, top == base);
        from->removed = from->parent->unsorted = true;
    }
    return base && base->samples ? base : NULL;
}

static void publish(ph_trie *trie, const ph_branch *branch, uint32_t parent)
{
    uint32_t context = ph_draft_context(trie->draft, parent, branch->site, branch->name);
    ph_branch_samples *samples = branch->samples;
    if (samples && (parent == PH_NONE || samples->inlined)) {
        ph_node *record = ph_draft_record(trie->draft, context);
        ph_draft_add(trie->draft, record, ph_trie_counts(trie, samples));
        if (record)
            record->attributes = samples->attributes;
    }
    for (const ph_branch *child = branch->first_child; child; child = child->next_sibling) {
        if (!child->removed)
            publish(trie, child, context);
    }
}

void ph_trie_publish(ph_trie *trie)
{
    for (const ph_branch *base = trie->root.first_child; base; base = base->next_sibling)
        publish(trie, base, PH_NONE);
}
