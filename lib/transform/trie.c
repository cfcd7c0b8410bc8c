#include "transform/trie.h"

#include "model/children.h"

#include <stdlib.h>

static void *allocate(ph_trie *trie, size_t size)
{
    void *memory = ph_arena_alloc(&trie->arena, size);
    trie->rewriter->failed |= !memory;
    return memory ? memset(memory, 0, size) : NULL;
}

static uint32_t hash_of(const ph_trie_node *parent, ph_location site, uint32_t name)
{
    return ph_hash_pair((uintptr_t)parent, site * 1000003 + name);
}

static ph_trie_node *find_child(const ph_trie *trie, const ph_trie_node *parent, ph_location site,
                                uint32_t name)
{
    ph_index_search search = {.hash = hash_of(parent, site, name)};
    for (uint32_t id; (id = ph_index_next(&trie->index, &search)) != PH_NONE;) {
        ph_trie_node *child = trie->nodes.items[id];
        if (child->parent == parent && child->site == site && child->name == name &&
            !child->removed)
            return child;
    }
    return NULL;
}

static void attach(ph_trie *trie, ph_trie_node *parent, ph_location site, ph_trie_node *child)
{
    child->parent = parent;
    child->site = site;
    child->next_sibling = parent->first_child;
    parent->first_child = child;
    parent->unsorted = true;
    if (child->samples)
        child->samples->node = child;
    trie->rewriter->failed |= !PH_PUSH(&trie->nodes, child) ||
                              !ph_index_add(&trie->index, hash_of(parent, site, child->name),
                                            (uint32_t)trie->nodes.count - 1);
}

static ph_trie_node *add_child(ph_trie *trie, ph_trie_node *parent, ph_location site, uint32_t name,
                               ph_trie_samples *samples)
{
    ph_trie_node *child = allocate(trie, sizeof *child);
    if (child) {
        *child = (ph_trie_node){.name = name, .samples = samples};
        attach(trie, parent, site, child);
    }
    return child;
}

static void add_contexts(ph_trie *trie, const ph_children *children)
{
    const ph_context *contexts = trie->rewriter->source->contexts.items;
    PH_ARRAY(uint32_t) added = {0}; /* the context of each nodes node */
    for (size_t at = 0; at <= added.count && !trie->rewriter->failed; at++) {
        ph_trie_node *parent = at ? trie->nodes.items[at - 1] : &trie->root;
        uint32_t id = at ? children->first_child[added.items[at - 1]] : children->first_root;
        for (; id != PH_NONE && !trie->rewriter->failed; id = children->next_sibling[id]) {
            const ph_node *record = contexts[id].record;
            ph_trie_samples *samples = record ? allocate(trie, sizeof *samples) : NULL;
            if (samples)
                *samples = (ph_trie_samples){.sampled = record, .attributes = record->attributes};
            add_child(trie, parent, contexts[id].site, contexts[id].name, samples);
            trie->rewriter->failed |= !PH_PUSH(&added, id);
        }
    }
    free(added.items);
}

void ph_trie_build(ph_trie *trie, ph_rewriter *rewriter)
{
    const ph_profile *source = rewriter->source;
    *trie = (ph_trie){.rewriter = rewriter,
                      .sums = ph_rewriter_start(source, source->flags),
                      .of_function = (ph_trie_samples **)calloc(source->names.count + 1,
                                                                sizeof *trie->of_function)};
    ph_children children;
    rewriter->failed |=
        !ph_children_list(source, &children) || !trie->of_function || trie->sums.failed;
    add_contexts(trie, &children);
    ph_children_clear(&children);
    for (size_t i = trie->nodes.count; i-- > 0 && !rewriter->failed;) {
        ph_trie_node *node = trie->nodes.items[i];
        if (node->samples) {
            node->samples->next_of_function = trie->of_function[node->name];
            trie->of_function[node->name] = node->samples;
        }
    }
}

void ph_trie_clear(ph_trie *trie)
{
    trie->rewriter->failed |= trie->sums.failed;
    trie->rewriter->left_out += trie->sums.left_out;
    ph_profile_free(trie->sums.profile);
    ph_arena_clear(&trie->arena);
    ph_index_clear(&trie->index);
    free((void *)trie->of_function);
    free((void *)trie->nodes.items);
    free((void *)trie->sorting.items);
}

static int compare_nodes(const void *left, const void *right, void *names)
{
    const ph_trie_node *a = *(ph_trie_node *const *)left;
    const ph_trie_node *b = *(ph_trie_node *const *)right;
    const ph_name *items = names;
    int order = ph_compare(ph_sibling_key(items[a->name].guid, a->site),
                           ph_sibling_key(items[b->name].guid, b->site));
    return order ? order : ph_compare(a->site, b->site);
}

ph_trie_node *ph_trie_children(ph_trie *trie, ph_trie_node *parent)
{
    if (!parent->unsorted)
        return parent->first_child;
    trie->sorting.count = 0;
    for (ph_trie_node *child = parent->first_child; child; child = child->next_sibling)
        trie->rewriter->failed |= !child->removed && !PH_PUSH(&trie->sorting, child);
    PH_SORT(&trie->sorting, compare_nodes, trie->rewriter->source->names.items);
    parent->first_child = NULL;
    parent->unsorted = false;
    for (size_t i = trie->sorting.count; i-- > 0;) {
        trie->sorting.items[i]->next_sibling = parent->first_child;
        parent->first_child = trie->sorting.items[i];
    }
    return parent->first_child;
}

const ph_node *ph_trie_counts(ph_trie *trie, ph_trie_samples *samples)
{
    ph_rewriter_settle(&trie->sums, samples->sum);
    return samples->sum ? samples->sum : samples->sampled;
}

static void merge_samples(ph_trie *trie, ph_trie_samples *from, ph_trie_node *to)
{
    ph_trie_samples *into = to->samples;
    if (!into) {
        to->samples = from;
        from->node = to;
        return;
    }
    if (!into->sum) {
        into->sum = allocate(trie, sizeof *into->sum);
        if (into->sum)
            into->sum->name = to->name;
        ph_rewriter_add(&trie->sums, into->sum, into->sampled);
    }
    ph_rewriter_add(&trie->sums, into->sum, ph_trie_counts(trie, from));
    into->attributes |= from->attributes & PH_SHOULD_INLINE;
    from->merged = true;
}

/* The copy takes over the samples, but the original still leads to them. */
static ph_trie_node *copy_subtree(ph_trie *trie, const ph_trie_node *from, ph_trie_node *parent,
                                  ph_location site)
{
    ph_trie_node *copy = add_child(trie, parent, site, from->name, from->samples);
    for (const ph_trie_node *child = from->first_child; child && copy;
         child = child->next_sibling) {
        if (!child->removed)
            copy_subtree(trie, child, copy, child->site);
    }
    return copy;
}

/* A new node takes over the children, as `from` is still in its parent's list. */
static ph_trie_node *move_subtree(ph_trie *trie, ph_trie_node *from, ph_trie_node *parent,
                                  ph_location site)
{
    ph_trie_node *moved = add_child(trie, parent, site, from->name, from->samples);
    for (ph_trie_node *child = from->first_child, *next; child && moved; child = next) {
        next = child->next_sibling;
        if (!child->removed)
            attach(trie, moved, child->site, child);
    }
    from->first_child = NULL;
    return moved;
}

/* In a recursive context, `from` lies below its own destination. LLVM then merges some of the
 * subtree into parts of it that are about to go, and so does this, to give the same profile. */
static ph_trie_node *merge_subtree(ph_trie *trie, ph_trie_node *from, ph_trie_node *parent,
                                   ph_location site, bool recursive)
{
    ph_trie_node *to = find_child(trie, parent, site, from->name);
    if (!to)
        return recursive ? copy_subtree(trie, from, parent, site)
                         : move_subtree(trie, from, parent, site);
    if (from->samples)
        merge_samples(trie, from->samples, to);
    for (ph_trie_node *child = ph_trie_children(trie, from); child && !trie->rewriter->failed;
         child = child->next_sibling) {
        merge_subtree(trie, child, to, child->site, recursive);
        ph_trie_children(trie, from);
    }
    for (ph_trie_node *child = from->first_child; child; child = child->next_sibling)
        child->removed = true;
    from->first_child = NULL;
    return to;
}

ph_trie_node *ph_trie_promote(ph_trie *trie, uint32_t name)
{
    ph_trie_node *base = find_child(trie, &trie->root, 0, name);
    for (ph_trie_samples *samples = trie->of_function[name]; samples && !trie->rewriter->failed;
         samples = samples->next_of_function) {
        ph_trie_node *from = samples->node;
        if (samples->inlined || samples->merged || from == base)
            continue;
        const ph_trie_node *top = from;
        while (top->parent != &trie->root)
            top = top->parent;
        base = merge_subtree(trie, from, &trie->root, 0, top == base);
        from->removed = from->parent->unsorted = true;
    }
    return base && base->samples ? base : NULL;
}

static void copy_out(ph_trie *trie, const ph_trie_node *node, uint32_t parent)
{
    uint32_t context = ph_rewriter_context(trie->rewriter, parent, node->site, node->name);
    ph_trie_samples *samples = node->samples;
    if (samples && (parent == PH_NONE || samples->inlined)) {
        ph_node *record = ph_rewriter_record(trie->rewriter, context);
        ph_rewriter_add(trie->rewriter, record, ph_trie_counts(trie, samples));
        if (record)
            record->attributes = samples->attributes;
    }
    for (const ph_trie_node *child = node->first_child; child; child = child->next_sibling) {
        if (!child->removed)
            copy_out(trie, child, context);
    }
}

void ph_trie_copy_out(ph_trie *trie)
{
    for (const ph_trie_node *base = trie->root.first_child; base; base = base->next_sibling)
        copy_out(trie, base, PH_NONE);
}
