/* nest.c: from contexts to nested inlinees. */
#include "model/children.h"
#include "transform/steps.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    ph_rewriter *rewriter;
    ph_children children;
} nester;

/* Takes a call that is now inlined off its line, and returns how many samples that was. */
static uint64_t take_call(ph_node *caller, const ph_context *callee, bool *removed)
{
    const ph_entry *found = ph_node_find(caller, callee->site, PH_LINE, 0);
    if (!found || removed[found - caller->entries])
        return 0;
    ph_entry *line = &caller->entries[found - caller->entries];
    const ph_entry *target = ph_node_find(caller, callee->site, PH_TARGET, callee->name);
    uint64_t taken = target ? line->count - ph_count_less(line->count, target->count) : 0;
    if (target)
        removed[target - caller->entries] = true;
    line->count -= taken;
    /* LLVM drops a line that is left at 0, and its other targets with it. */
    const ph_entry *end = caller->entries + caller->sorted;
    for (const ph_entry *entry = line;
         !line->count && entry < end && entry->location == line->location &&
         entry->kind <= PH_TARGET;
         entry++)
        removed[entry - caller->entries] = true;
    return taken;
}

static void nest_orphans(nester *n, uint32_t first);

/* Fills a new node with a context's samples, and with its callees as inlinees. */
static void nest_into(nester *n, ph_node *node, uint32_t context)
{
    ph_rewriter *rewriter = n->rewriter;
    const ph_context *contexts = rewriter->source->contexts.items;
    ph_rewriter_copy(rewriter, node, contexts[context].record);
    uint32_t child = n->children.first_child[context];
    if (!node || rewriter->failed || child == PH_NONE)
        return;
    uint32_t body = node->count;
    bool *removed = calloc(body + 1, sizeof *removed);
    rewriter->failed |= !removed;
    for (; child != PH_NONE && !rewriter->failed; child = n->children.next_sibling[child]) {
        if (!contexts[child].record) {
            nest_orphans(n, n->children.first_child[child]);
            continue;
        }
        ph_node *inlinee =
            ph_rewriter_inlinee(rewriter, node, contexts[child].site, contexts[child].name);
        nest_into(n, inlinee, child);
        if (!inlinee || rewriter->failed)
            break;
        inlinee->head = 0;
        node->sorted = body;
        node->total = ph_count_less(ph_count_add(node->total, inlinee->total),
                                    take_call(node, &contexts[child], removed));
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; removed && i < node->count; i++) {
        if (i >= body || !removed[i])
            node->entries[kept++] = node->entries[i];
    }
    node->count = kept;
    node->sorted = 0;
    rewriter->failed |= ph_node_settle(rewriter->profile, node) != PH_OK;
    free(removed);
}

/* Contexts whose caller has no record to be inlined into go to the top level. */
static void nest_orphans(nester *n, uint32_t first)
{
    ph_rewriter *rewriter = n->rewriter;
    for (uint32_t id = first; id != PH_NONE && !rewriter->failed;
         id = n->children.next_sibling[id]) {
        const ph_context *orphan = &rewriter->source->contexts.items[id];
        if (!orphan->record) {
            nest_orphans(n, n->children.first_child[id]);
            continue;
        }
        uint32_t top = ph_rewriter_context(rewriter, PH_NONE, 0, orphan->name);
        ph_node *node = rewriter->failed ? NULL : ph_node_new_record(rewriter->profile, top);
        rewriter->failed |= !node;
        nest_into(n, node, id);
        if (rewriter->failed)
            return;
        if (rewriter->profile->contexts.items[top].record) {
            ph_rewriter_add(rewriter, ph_rewriter_record(rewriter, top), node);
            ph_node_discard(node);
        } else {
            rewriter->failed = ph_profile_adopt(rewriter->profile, node) != PH_OK;
        }
    }
}

void ph_nest(ph_rewriter *rewriter)
{
    assert(rewriter->source->flags & PH_CONTEXTS);
    nester n = {.rewriter = rewriter};
    rewriter->failed |= !ph_children_list(rewriter->source, &n.children);
    nest_orphans(&n, n.children.first_root);
    ph_children_clear(&n.children);
}
