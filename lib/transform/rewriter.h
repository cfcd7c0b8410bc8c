/* rewriter.h: making a new profile out of another, under the same name ids.
 *
 * Running out of memory is remembered until ph_rewriter_finish(). Till then nodes may be NULL,
 * which every function here accepts. */
#ifndef PH_TRANSFORM_REWRITER_H
#define PH_TRANSFORM_REWRITER_H

#include "base/error.h"
#include "transform/transformed.h"

typedef struct {
    const ph_profile *source;
    ph_profile *profile;
    uint64_t left_out; /* samples whose checksum did not fit where they were to go */
    bool failed;
    bool has_distant_call;
} ph_rewriter;

/* Has the source's names and symbols, and no contexts. */
ph_rewriter ph_rewriter_start(const ph_profile *source, unsigned flags);

/* Makes the new profile the result, and frees the earlier one, which may be the source. */
ph_status ph_rewriter_finish(ph_rewriter *rewriter, ph_transformed *result, ph_error *err);

/* The id of a context, or PH_NONE once the rewriter has failed. */
uint32_t ph_rewriter_context(ph_rewriter *rewriter, uint32_t parent, ph_location site,
                             uint32_t name);

/* The record of a context, or the own record of a function, created if need be. */
ph_node *ph_rewriter_record(ph_rewriter *rewriter, uint32_t context);
ph_node *ph_rewriter_function(ph_rewriter *rewriter, uint32_t name);

/* A new inlinee without samples, which its parent must not have yet. */
ph_node *ph_rewriter_inlinee(ph_rewriter *rewriter, ph_node *parent, ph_location site,
                             uint32_t name);

/* Adds all samples of `from`. As in LLVM, a node without a checksum adopts the other's, any other
 * difference leaves `from` out, and only new inlinees get attributes. */
void ph_rewriter_add(ph_rewriter *rewriter, ph_node *into, const ph_node *from);

/* The same with the attributes, for an `into` that is new. */
void ph_rewriter_copy(ph_rewriter *rewriter, ph_node *into, const ph_node *from);

/* Adds the lines, call targets and vtable counts alone. */
void ph_rewriter_add_body(ph_rewriter *rewriter, ph_node *into, const ph_node *from);

/* Adds to the line at `site` and to its call target, but not to the total. */
void ph_rewriter_add_call(ph_rewriter *rewriter, ph_node *caller, ph_location site, uint32_t callee,
                          uint64_t count);

/* Makes a node and its inlinees fit for reading. */
void ph_rewriter_settle(ph_rewriter *rewriter, ph_node *node);

#endif
