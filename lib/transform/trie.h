/* trie.h: the pre-inliner's tree of contexts, in which calls that are not inlined move to the top.
 *
 * Samples stay those of the rewriter's source until something is merged into them. Running out of
 * memory fails the rewriter. */
#ifndef PH_TRANSFORM_TRIE_H
#define PH_TRANSFORM_TRIE_H

#include "transform/rewriter.h"

typedef struct ph_trie_node ph_trie_node;

typedef struct ph_trie_samples {
    const ph_node *sampled;
    ph_node *sum; /* NULL until others are merged in */
    ph_trie_node *node;
    struct ph_trie_samples *next_of_function; /* breadth-first, as they were at the start */
    uint32_t attributes;
    bool inlined;
    bool merged; /* into another */
} ph_trie_samples;

struct ph_trie_node {
    ph_trie_node *parent;
    ph_trie_node *first_child;
    ph_trie_node *next_sibling;
    ph_trie_samples *samples; /* or NULL */
    ph_location site;
    uint32_t name;
    bool removed;
    bool unsorted; /* its children */
};

typedef struct {
    ph_rewriter *rewriter;
    ph_rewriter sums;
    ph_arena arena;
    ph_trie_node root;
    ph_trie_samples **of_function; /* by name id */
    PH_ARRAY(ph_trie_node *) nodes;
    ph_index index; /* into `nodes`, by parent, site and name */
    PH_ARRAY(ph_trie_node *) sorting;
} ph_trie;

/* Clear the trie even if the rewriter fails. It must stay where it is. */
void ph_trie_build(ph_trie *trie, ph_rewriter *rewriter);
void ph_trie_clear(ph_trie *trie);

/* Returns the first child. The rest follow by next_sibling, in LLVM's order. */
ph_trie_node *ph_trie_children(ph_trie *trie, ph_trie_node *parent);

const ph_node *ph_trie_counts(ph_trie *trie, ph_trie_samples *samples);

/* Merges the function's contexts that are not inlined into its base. Returns that, or NULL. */
ph_trie_node *ph_trie_promote(ph_trie *trie, uint32_t name);

/* Gives the rewriter the bases and what is inlined. */
void ph_trie_copy_out(ph_trie *trie);

#endif
