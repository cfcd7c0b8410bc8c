/* flame.h: the tree of contexts and inlinees, as the frames of a flame graph.
 *
 * Widths come from totals. A record adds its total to its frame and to those of its callers. An
 * inlinee takes its total out of its caller's, and where inlinees claim more than the caller has,
 * they shrink in proportion. So the top-level frames add up to the totals of the records in use,
 * and each frame to its `self` and its children. */
#ifndef PH_QUERY_FLAME_H
#define PH_QUERY_FLAME_H

#include "model/merge.h"

enum {
    PH_FLAME_MAX_FRAMES = 5000,
    PH_FLAME_FIRST_ROW = 100, /* so many frames right below the path are drawn, however narrow */
    PH_FLAME_MAX_LEVELS = 256 /* of named frames below the path */
};

typedef struct {
    uint64_t start;
    uint64_t samples; /* never 0 */
    uint64_t self;
    uint64_t matched; /* its samples whose path has a name that the search finds, drawn or not */
    uint32_t name;    /* PH_NONE for a merged frame */
    uint32_t depth;
    uint32_t merged; /* how many siblings it stands for, or 0 */
    bool inlined;    /* by most of its samples, where call sites differ */
    bool matches;    /* the search finds its own name */
} ph_flame_frame;

typedef struct {
    uint64_t total_samples; /* of the whole profile, whatever the path */
    /* In preorder. Siblings go widest first and then by name, with the merged frame last. */
    PH_ARRAY(ph_flame_frame) frames;
} ph_flame;

typedef struct {
    ph_id_list under;   /* a path of name ids from the top; may be empty */
    uint64_t narrowest; /* if not 0, the path goes on into a merged frame of so many children */
    const char *search; /* as in name_search.h, or NULL */
} ph_flame_options;

/* The frames of the path come first, as wide as the last of them, and then that one's subtree.
 * PH_ENOTFOUND if the path has no samples. Either way, the caller frees out->frames.items. */
ph_status ph_flame_build(const ph_profile *profile, const ph_flame_options *options, ph_flame *out,
                         ph_error *err);

#endif
