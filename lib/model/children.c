#include "model/children.h"

#include <stdlib.h>

bool *ph_contexts_in_use(const ph_contexts *contexts)
{
    bool *used = calloc(contexts->count + 1, sizeof *used);
    for (size_t i = contexts->count; used && i-- > 0;) {
        used[i] |= contexts->items[i].record != NULL;
        if (used[i] && contexts->items[i].parent != PH_NONE)
            used[contexts->items[i].parent] = true;
    }
    return used;
}

typedef struct {
    uint64_t key;
    ph_location site;
    uint32_t context;
} sibling;

static int compare_siblings(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sibling *a = left;
    const sibling *b = right;
    return a->key != b->key ? ph_compare(a->key, b->key) : ph_compare(a->site, b->site);
}

bool ph_children_list(const ph_profile *profile, ph_children *out)
{
    const ph_context *contexts = profile->contexts.items;
    size_t count = profile->contexts.count;
    *out = (ph_children){PH_NONE, malloc((count + 1) * sizeof(uint32_t)),
                         malloc((count + 1) * sizeof(uint32_t))};
    PH_ARRAY(sibling) all = {0};
    bool *used = ph_contexts_in_use(&profile->contexts);
    bool listed = used && out->first_child && out->next_sibling;
    for (uint32_t i = 0; listed && i < count; i++) {
        uint64_t key =
            ph_sibling_key(profile->names.items[contexts[i].name].guid, contexts[i].site);
        out->first_child[i] = PH_NONE;
        listed = !used[i] || PH_PUSH(&all, (sibling){key, contexts[i].site, i});
    }
    PH_SORT(&all, compare_siblings, NULL);
    for (size_t i = all.count; listed && i-- > 0;) {
        uint32_t context = all.items[i].context;
        uint32_t parent = contexts[context].parent;
        uint32_t *first = parent == PH_NONE ? &out->first_root : &out->first_child[parent];
        out->next_sibling[context] = *first;
        *first = context;
    }
    free(all.items);
    free(used);
    return listed;
}

void ph_children_clear(ph_children *children)
{
    free(children->first_child);
    free(children->next_sibling);
}
