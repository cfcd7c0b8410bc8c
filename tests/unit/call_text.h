/* call_text.h: a list of calls in the form that naive_inline_ranking() has. */
#ifndef TESTS_UNIT_CALL_TEXT_H
#define TESTS_UNIT_CALL_TEXT_H

#include "profiles.h"

/* Frees the list, and returns its text. */
static inline const char *take_call_text(ph_call_list *list)
{
    blob text;
    FILE *out = start_blob(&text);
    for (size_t i = 0; i < list->count; i++) {
        const ph_call *call = &list->items[i];
        fprintf(out, "%s\t%" PRIu32, call->caller, call->offset);
        if (call->discriminator)
            fprintf(out, ".%" PRIu32, call->discriminator);
        fprintf(out, "\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%d\n", call->callee,
                call->count, call->head_estimate, call->target_count, call->size, call->inlined);
    }
    finish_blob(out, &text);
    ph_call_list_free(list);
    return text.data;
}

static inline const char *ranking_text(const ph_profile *profile, const char *caller, size_t top)
{
    ph_call_list list;
    ph_error err = {0};
    cr_assert_eq(ph_candidates_rank(profile, caller, top, &list, &err), PH_OK, "%s", err.message);
    return take_call_text(&list);
}

#endif
