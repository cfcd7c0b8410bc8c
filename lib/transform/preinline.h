/* preinline.h: llvm-profgen's pre-inliner, with a function's body lines as its size. */
#ifndef PH_TRANSFORM_PREINLINE_H
#define PH_TRANSFORM_PREINLINE_H

#include "transform/rewriter.h"

/* Set the first two fields, and zero the rest. */
typedef struct {
    uint32_t function; /* list only the decisions in this one, unless it is PH_NONE */
    size_t top;        /* 0 lists all */
    PH_ARRAY(ph_preinline_decision) listed;
    uint64_t decisions; /* these two count past `top` */
    uint64_t inlined;
} ph_decision_log;

/* Fills `log` or, if that is NULL, the rewriter. The rewriter's source has contexts. */
void ph_preinline(ph_rewriter *rewriter, const ph_transform_options *options,
                  const ph_summary *summary, ph_decision_log *log);

#endif
