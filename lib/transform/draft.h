/* draft.h: a profile that is being made out of another, under the same name ids.
 *
 * Running out of memory is remembered until ph_draft_finish(). Till then nodes may be NULL, which
 * every function here accepts. */
#ifndef PH_TRANSFORM_DRAFT_H
#define PH_TRANSFORM_DRAFT_H

#include "base/error.h"
#include "model/profile.h"

typedef struct {
    const ph_profile *source;
    ph_profile *profile;
    uint64_t left_out; /* samples whose checksum did not fit where they were to go */
    bool failed;
    bool has_distant_call;
} ph_draft;

/* Has the source's names and symbols, and no contexts. */
ph_draft ph_draft_start(const ph_profile *source, unsigned flags);

/* Replaces *profile, which it frees and which may be the source, and adds to *left_out. */
ph_status ph_draft_finish(ph_draft *draft, ph_profile **profile, uint64_t *left_out, ph_error *err);

/* The id of a context, or PH_NONE once the draft has failed. */
uint32_t ph_draft_context(ph_draft *draft, uint32_t parent, ph_location site, uint32_t name);

/* The record of a context, or the own record of a function, created if need be. */
ph_node *ph_draft_record(ph_draft *draft, uint32_t context);
ph_node *ph_draft_function(ph_draft *draft, uint32_t name);

/* A new inlinee without samples, which its parent must not have yet. */
ph_node *ph_draft_inlinee(ph_draft *draft, ph_node *parent, ph_location site, uint32_t name);

/* Adds all samples of `from`. As in LLVM, a node without a checksum adopts the other's, any other
 * difference leaves `from` out, and only new inlinees get attributes. */
void ph_draft_add(ph_draft *draft, ph_node *into, const ph_node *from);

/* The same with the attributes, for an `into` that is new. */
void ph_draft_copy(ph_draft *draft, ph_node *into, const ph_node *from);

/* Adds the lines, call targets and vtable counts alone. */
void ph_draft_add_body(ph_draft *draft, ph_node *into, const ph_node *from);

/* Adds to the line at `site` and to its call target, but not to the total. */
void ph_draft_add_call(ph_draft *draft, ph_node *caller, ph_location site, uint32_t callee,
                       uint64_t count);

/* Makes a node and its inlinees fit for reading. */
void ph_draft_settle(ph_draft *draft, ph_node *node);

#endif
