/* head.c: how often a function or context was entered. */
#include "base/error.h"
#include "model/estimate.h"
#include "query/subject.h"

#include <stdlib.h>

const char *ph_basis_name(ph_basis basis)
{
    static const char *const names[] = {[PH_BASIS_NONE] = "none",
                                        [PH_BASIS_HEAD] = "head",
                                        [PH_BASIS_BODY] = "body",
                                        [PH_BASIS_INLINEES] = "inlinees",
                                        [PH_BASIS_FLOOR] = "floor"};
    return (size_t)basis < PH_LENGTH(names) ? names[basis] : NULL;
}

ph_status ph_head_find(const ph_profile *profile, const char *subject, ph_head *out, ph_error *err)
{
    *out = (ph_head){0};
    ph_subject found;
    ph_status status = ph_subject_find(profile, subject, &found, err);
    if (status != PH_OK)
        return status;

    const ph_node *node = found.is_path ? ph_path_node(profile, found.path)
                                        : ph_profile_own_record(profile, found.name);
    out->guid = profile->names.items[found.name].guid;
    out->context = found.is_path ? ph_path_text(profile, found.path)
                                 : ph_name_text(&profile->names.items[found.name]);
    if (!out->context)
        return ph_fail_memory(err);
    if (node) {
        out->has_record = true;
        out->head_samples = node->head;
        out->head_estimate = ph_head_estimate(profile, node, &out->basis);
        out->total_samples = node->total;
        out->max_count = ph_max_count_inside(node);
    }
    for (node = ph_instance_first(profile, found.name); node;
         node = ph_instance_next(profile, node)) {
        out->all_contexts.instances++;
        out->all_contexts.head_estimate =
            ph_count_add(out->all_contexts.head_estimate, ph_head_estimate(profile, node, NULL));
        out->all_contexts.total_samples =
            ph_count_add(out->all_contexts.total_samples, node->total);
    }
    return PH_OK;
}

void ph_head_free(ph_head *head)
{
    free(head->context);
    *head = (ph_head){0};
}
