#include "query/flame.h"

#include "base/error.h"
#include "query/name_search.h"

#include <stdlib.h>

enum {
    ROOT = 0,
    FINEST = 5000, /* a frame below 1/FINEST of the picture is merged */
    MAX_NAME_BYTES = 4 << 20
};

/* All instances that have the same path of functions, whatever their call sites. */
typedef struct {
    ph_uint128 claim; /* the width that their totals ask for */
    ph_uint128 inlined_votes;
    ph_uint128 votes;
    uint64_t width;
    uint64_t matched;
    uint32_t first_child;
    uint32_t next_sibling;
    bool matches;
    bool is_within_match; /* it or one of its callers matches */
    bool is_always_drawn;
} branch;

typedef struct {
    const ph_profile *profile;
    ph_contexts paths;         /* without sites, under a nameless ROOT */
    PH_ARRAY(branch) branches; /* by the same ids */
} tree;

/* PH_NONE when out of memory. */
static uint32_t branch_for(tree *self, uint32_t parent, uint32_t name)
{
    uint32_t id = ph_contexts_intern(&self->paths, parent, 0, name);
    if (id != self->branches.count)
        return id;
    if (!PH_PUSH(&self->branches, (branch){.first_child = PH_NONE, .next_sibling = PH_NONE}))
        return PH_NONE;
    if (parent != PH_NONE) {
        self->branches.items[id].next_sibling = self->branches.items[parent].first_child;
        self->branches.items[parent].first_child = id;
    }
    return id;
}

static bool add_instance(tree *self, uint32_t id, const ph_node *node)
{
    branch *sum = &self->branches.items[id];
    /* One more, so that a context that only leads to others has a say. */
    ph_uint128 votes = (ph_uint128)node->total + 1;
    sum->votes += votes;
    if (node->parent || node->attributes & PH_WAS_INLINED)
        sum->inlined_votes += votes;
    sum->claim += node->total;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind != PH_INLINEE)
            continue;
        uint32_t child = branch_for(self, id, entry->name);
        if (child == PH_NONE || !add_instance(self, child, entry->inlinee))
            return false;
    }
    return true;
}

static bool add_records(tree *self)
{
    const ph_contexts *contexts = &self->profile->contexts;
    uint32_t *ids = calloc(contexts->count + 1, sizeof *ids);
    bool ok = ids && branch_for(self, PH_NONE, PH_NONE) == ROOT;
    for (size_t i = 0; ok && i < contexts->count; i++) {
        const ph_context *context = &contexts->items[i];
        const ph_node *record = ph_profile_record_in_turn(self->profile, i);
        ids[i] = branch_for(self, context->parent == PH_NONE ? ROOT : ids[context->parent],
                            context->name);
        ok = ids[i] != PH_NONE && (!record || add_instance(self, ids[i], record));
    }
    free(ids);
    return ok;
}

static int compare_names(const tree *self, uint32_t a, uint32_t b)
{
    const ph_name *names = self->profile->names.items;
    return ph_name_compare(&names[a], &names[b]);
}

/* Gives the children their claims or, if those do not fit, all of the parent in proportion. */
static void share_out(tree *self, uint32_t parent)
{
    branch *all = self->branches.items;
    const ph_context *paths = self->paths.items;
    ph_uint128 claimed = 0;
    uint32_t largest = all[parent].first_child;
    for (uint32_t id = largest; id != PH_NONE; id = all[id].next_sibling) {
        claimed += all[id].claim;
        all[id].width = (uint64_t)all[id].claim;
        if (all[id].claim > all[largest].claim ||
            (all[id].claim == all[largest].claim &&
             compare_names(self, paths[id].name, paths[largest].name) < 0))
            largest = id;
    }
    uint64_t available = all[parent].width;
    if (claimed <= available)
        return;

    unsigned shift = 0; /* keeps the product within 128 bits */
    while (claimed >> shift > UINT64_MAX)
        shift++;
    uint64_t left = available;
    for (uint32_t id = all[parent].first_child; id != PH_NONE; id = all[id].next_sibling) {
        all[id].width = (uint64_t)((all[id].claim >> shift) * available / (claimed >> shift));
        left -= all[id].width;
    }
    all[largest].width += left;
}

static void set_widths(tree *self)
{
    branch *all = self->branches.items;
    /* A total includes inlinees, but not the contexts below it. */
    for (size_t id = self->branches.count - 1; id > ROOT; id--) {
        uint32_t parent = self->paths.items[id].parent;
        if (parent == ROOT || self->profile->flags & PH_CONTEXTS)
            all[parent].claim += all[id].claim;
    }
    all[ROOT].width = all[ROOT].claim > UINT64_MAX ? UINT64_MAX : (uint64_t)all[ROOT].claim;
    for (uint32_t id = ROOT; id < self->branches.count; id++)
        share_out(self, id);
}

static bool mark_matches(tree *self, const char *search)
{
    const ph_names *names = &self->profile->names;
    const ph_context *paths = self->paths.items;
    branch *all = self->branches.items;
    struct {
        bool is_known;
        ph_name_match match;
    } *by_name = calloc(names->count + 1, sizeof *by_name);
    bool ok = by_name != NULL;
    for (size_t id = ROOT + 1; ok && id < self->branches.count; id++) {
        uint32_t name = paths[id].name;
        if (!by_name[name].is_known)
            ok = ph_name_search_one(&names->items[name], search, &by_name[name].match);
        by_name[name].is_known = true;
        all[id].matches = by_name[name].match != PH_MATCH_NONE;
        all[id].is_within_match = all[id].matches || all[paths[id].parent].is_within_match;
    }
    free(by_name);
    for (size_t id = self->branches.count - 1; id > ROOT; id--) {
        if (all[id].is_within_match)
            all[id].matched = all[id].width;
        all[paths[id].parent].matched += all[id].matched;
    }
    return ok;
}

typedef struct {
    ph_flame_frame frame;
    uint32_t branch; /* PH_NONE for a merged frame */
} pending_frame;

typedef struct {
    tree *tree;
    ph_flame *out;
    PH_ARRAY(pending_frame) stack;
    uint32_t top; /* the branch at the end of the path */
    uint32_t path_length;
    uint64_t resolution; /* a frame is shown if so many of it would fill the picture */
} layout;

static ph_flame_frame frame_of(const tree *self, uint32_t id, uint32_t depth)
{
    const branch *sum = &self->branches.items[id];
    return (ph_flame_frame){.samples = sum->width,
                            .matched = sum->matched,
                            .matches = sum->matches,
                            .name = self->paths.items[id].name,
                            .depth = depth,
                            .inlined = depth && sum->inlined_votes * 2 > sum->votes};
}

/* The stack gives them back in reverse. */
static int compare_last_first(const void *left, const void *right, void *closure)
{
    const ph_flame_frame *a = &((const pending_frame *)left)->frame;
    const ph_flame_frame *b = &((const pending_frame *)right)->frame;
    if (a->merged || b->merged)
        return ph_compare(b->merged, a->merged);
    return a->samples != b->samples ? ph_compare(a->samples, b->samples)
                                    : compare_names(closure, b->name, a->name);
}

/* Stacks the children of a branch, at `depth` and from `start`, and sets the parent's *own. */
static bool stack_children(layout *self, uint32_t parent, uint32_t depth, uint64_t start,
                           uint64_t *own)
{
    const branch *all = self->tree->branches.items;
    size_t first = self->stack.count;
    ph_flame_frame rest = {.name = PH_NONE, .depth = depth};
    for (uint32_t id = all[parent].first_child; id != PH_NONE; id = all[id].next_sibling) {
        if (!all[id].width)
            continue;
        bool is_narrow = (ph_uint128)all[id].width * self->resolution < all[self->top].width;
        if ((is_narrow && !(all[id].is_always_drawn && self->resolution)) ||
            depth - self->path_length >= PH_FLAME_MAX_LEVELS) {
            rest.matched += all[id].matched;
            rest.merged++;
            rest.self = rest.samples += all[id].width;
        } else if (!PH_PUSH(&self->stack, (pending_frame){frame_of(self->tree, id, depth), id})) {
            return false;
        }
    }
    if (rest.merged && !PH_PUSH(&self->stack, (pending_frame){rest, PH_NONE}))
        return false;

    *own = all[parent].width;
    if (self->stack.count > first)
        ph_sort(self->stack.items + first, self->stack.count - first, sizeof *self->stack.items,
                compare_last_first, self->tree);
    for (size_t i = self->stack.count; i > first; i--) {
        ph_flame_frame *child = &self->stack.items[i - 1].frame;
        child->start = start;
        start += child->samples;
        *own -= child->samples;
    }
    return true;
}

/* PH_ELIMIT if this resolution shows too much. */
static ph_status lay_out(layout *self)
{
    ph_flame *out = self->out;
    out->frames.count = self->path_length;
    self->stack.count = 0;
    uint64_t own;
    if (!stack_children(self, self->top, self->path_length, 0, &own))
        return PH_ENOMEM;
    if (self->path_length)
        out->frames.items[self->path_length - 1].self = own;

    size_t name_bytes = 0;
    while (self->stack.count) {
        pending_frame next = self->stack.items[--self->stack.count];
        ph_flame_frame *frame = &next.frame;
        if (!frame->merged) {
            name_bytes += self->tree->profile->names.items[frame->name].length;
            if (!stack_children(self, next.branch, frame->depth + 1, frame->start, &frame->self))
                return PH_ENOMEM;
        }
        if (!PH_PUSH(&out->frames, *frame))
            return PH_ENOMEM;
        if (self->resolution &&
            (out->frames.count > PH_FLAME_MAX_FRAMES || name_bytes > MAX_NAME_BYTES))
            return PH_ELIMIT;
    }
    return PH_OK;
}

static ph_status follow_path(layout *self, const ph_id_list *under, ph_error *err)
{
    const tree *source = self->tree;
    for (uint32_t depth = 0; depth < under->count; depth++) {
        self->top = ph_contexts_find(&source->paths, self->top, 0, under->items[depth]);
        if (self->top == PH_NONE || !source->branches.items[self->top].width) {
            char *name = ph_name_text(&source->profile->names.items[under->items[depth]]);
            if (!name)
                return PH_ENOMEM;
            ph_error_set(err, "'%s' has no samples %s", PH_SHOW(name),
                         depth ? "directly under the frame before it" : "as a top-level function");
            free(name);
            return PH_ENOTFOUND;
        }
        if (!PH_PUSH(&self->out->frames, frame_of(source, self->top, depth)))
            return PH_ENOMEM;
    }
    return PH_OK;
}

static int compare_widest_first(const void *left, const void *right, void *closure)
{
    const tree *self = closure;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = ph_compare(self->branches.items[b].width, self->branches.items[a].width);
    return order ? order
                 : compare_names(self, self->paths.items[a].name, self->paths.items[b].name);
}

/* Moves these children of the path's end to a branch of their own, which becomes its end. That
 * branch is not in `paths`. */
static bool open_merged_frame(layout *self, const uint32_t *children, size_t count)
{
    branch *all = self->tree->branches.items;
    branch group = {.first_child = PH_NONE, .next_sibling = PH_NONE};
    for (size_t i = 0; i < count; i++) {
        group.width += all[children[i]].width;
        group.matched += all[children[i]].matched;
        all[children[i]].next_sibling = group.first_child;
        group.first_child = children[i];
    }
    self->top = (uint32_t)self->tree->branches.count;
    ph_flame_frame frame = {
        .name = PH_NONE, .depth = (uint32_t)self->out->frames.count, .merged = (uint32_t)count};
    return PH_PUSH(&self->tree->branches, group) && PH_PUSH(&self->out->frames, frame);
}

/* The widest are always drawn, so that opening one merged frame after another reaches them all. */
static ph_status choose_first_row(layout *self, uint64_t narrowest, ph_error *err)
{
    branch *all = self->tree->branches.items;
    ph_id_list row = {0};
    bool ok = true;
    for (uint32_t id = all[self->top].first_child; ok && id != PH_NONE; id = all[id].next_sibling)
        ok = !all[id].width || PH_PUSH(&row, id);
    PH_SORT(&row, compare_widest_first, self->tree);
    size_t first = narrowest && narrowest < row.count ? row.count - narrowest : 0;
    for (size_t i = first; i < row.count && i < first + PH_FLAME_FIRST_ROW; i++)
        all[row.items[i]].is_always_drawn = true;
    if (ok && narrowest && row.count)
        ok = open_merged_frame(self, row.items + first, row.count - first);
    free(row.items);
    if (ok && narrowest && !row.count)
        return ph_fail(err, PH_ENOTFOUND, "there are no frames below this path");
    return ok ? PH_OK : PH_ENOMEM;
}

static void narrow_path_to_its_end(layout *self)
{
    const branch *end = &self->tree->branches.items[self->top];
    for (; self->path_length < self->out->frames.count; self->path_length++) {
        self->out->frames.items[self->path_length].samples = end->width;
        self->out->frames.items[self->path_length].matched = end->matched;
    }
}

static ph_status lay_out_within_limits(layout *self)
{
    ph_status status;
    narrow_path_to_its_end(self);
    while ((status = lay_out(self)) == PH_ELIMIT)
        self->resolution = self->resolution * 3 / 4;
    return status;
}

ph_status ph_flame_build(const ph_profile *profile, const ph_flame_options *options, ph_flame *out,
                         ph_error *err)
{
    *out = (ph_flame){0};
    tree whole = {.profile = profile};
    layout picture = {.tree = &whole, .out = out, .top = ROOT, .resolution = FINEST};
    ph_status status = PH_ENOMEM;
    if (add_records(&whole)) {
        set_widths(&whole);
        out->total_samples = whole.branches.items[ROOT].width;
        if (!options->search || mark_matches(&whole, options->search))
            status = follow_path(&picture, &options->under, err);
    }
    if (status == PH_OK)
        status = choose_first_row(&picture, options->narrowest, err);
    if (status == PH_OK)
        status = lay_out_within_limits(&picture);
    free(picture.stack.items);
    free(whole.branches.items);
    ph_contexts_clear(&whole.paths);
    if (status == PH_ENOMEM)
        return ph_fail_memory(err);
    return status;
}
