/* answer.h: the code of a route that needs only a profile, so that the client can run it too.
 *
 * Each file routes/ID.c defines `const route_answer ID_answer`, for an operationId of openapi.yaml.
 * The build lists them in PH_EACH_ANSWER(X), which applies X to each ID. */
#ifndef PH_ANSWERS_ANSWER_H
#define PH_ANSWERS_ANSWER_H

#include "answer_list.h"
#include "answers/query.h"

enum { DEFAULT_ROWS = 20 };

/* What the daemon should prepare, or may leave out. */
typedef struct {
    bool estimated_calls; /* from stored control-flow graphs */
    bool only_heads;      /* of the `function` parameters, and nothing else of the profile */
} answer_needs;

typedef struct {
    void (*run)(query *q);
    size_t default_top; /* 0 is all rows */
    answer_needs needs;

    /* May be NULL. Refuses parameters before the profile is loaded, and may change the needs. */
    bool (*check)(const parameter_list *given, answer_needs *needs, failure *why);
} route_answer;

#define DECLARE_ANSWER(id) extern const route_answer id##_answer;
PH_EACH_ANSWER(DECLARE_ANSWER)

#endif
