/* trie.h: the pre-inliner's tree of contexts, in which calls that are not inlined move to the top.
 *
 * Samples stay those of the draft's source until something is merged into them. Running out of
 * memory fails the draft. */
#ifndef PH_TRANSFORM_TRIE_H
#define PH_TRANSFORM_TRIE_H

#include "transform/draft.h"

typedef struct ph_branch ph_branch;

typedef struct ph_branch_samples {
    const ph_node *sampled;
    ph_node *sum; /* NULL until others are merged in */
    ph_branch *branch;
    struct ph_branch_samples *next_of_function; /* breadth-first, as they were at the start */
    uint32_t attributes;
    bool inlined;
    bool merged; /* into another */
} ph_branch_samples;

struct ph_branch {
    ph_branch *parent;
    ph_branch *first_child;
    ph_branch *next_sibling;
    ph_branch_samples *samples; /* or NULL */
    ph_location site;
    uint32_t name;
    bool removed;
    bool unsorted; /* its children */
};

typedef struct {
    ph_draft *draft;
    ph_draft sums;
    ph_arena arena;
    ph_branch root;
    ph_branch_samples **of_function; /* by name id */
    PH_ARRAY(ph_branch *) filed;
    ph_index index; /* into `filed`, by parent, site and name */
    PH_ARRAY(ph_branch *) sorting;
} ph_trie;

/* Clear the trie even if the draft fails. It must stay where it is. */
void ph_trie_build(ph_trie *trie, ph_draft *draft);
void ph_trie_clear(ph_trie *trie);

/* Returns the first child. The rest follow by next_sibling, in LLVM's order. */
ph_branch *ph_trie_children(ph_trie *trie, ph_branch *parent);

const ph_node *ph_trie_counts(ph_trie *trie, ph_branch_samples *samples);

/* Merges the function's contexts that are not inlined into its base. Returns that, or NULL. */
ph_branch *ph_trie_promote(ph_trie *trie, uint32_t name);

/* Gives the draft the bases and what is inlined. */
void ph_trie_publish(ph_trie *trie);

#endif
