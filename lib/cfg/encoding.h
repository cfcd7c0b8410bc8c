/* encoding.h: graphs as bytes: what profhub-ir writes, and what the daemon takes and stores.
 *
 *   file  = magic {size graph}*          numbers are ULEB128, and strings end in NUL
 *   graph = name has-entry-count entry-count n scope*n n block*n
 *   scope = function place
 *   block = name terminator facts test constant header-weight n edge*n n point*n n call*n
 *   edge  = target weight use-rank unlikely
 *   point  = place line probe
 *   call  = callee has-place place is-indirect count
 *   place = scope offset discriminator */
#ifndef PH_CFG_ENCODING_H
#define PH_CFG_ENCODING_H

#include "base/bytes.h"
#include "base/error.h"
#include "cfg/cfg.h"

#define PH_CFG_MAGIC "profhub-cfg 1\n"

/* Appends one graph with its size. */
void ph_put_cfg(ph_buffer *file, const ph_cfg *cfg);

/* Steps through a file. Each function fails with PH_EFORMAT and the offset. */
typedef struct {
    const uint8_t *start;
    ph_cursor rest;
} ph_cfg_file;

ph_status ph_cfg_file_open(ph_cfg_file *file, const void *data, size_t size, ph_error *err);

/* Checks and decodes the next graph, whose own bytes it also gives. Clear *out either way. */
ph_status ph_cfg_file_next(ph_cfg_file *file, ph_cfg *out, ph_cursor *bytes, ph_error *err);

/* The same for one graph's own bytes. */
ph_status ph_cfg_decode(ph_cursor bytes, ph_cfg *out, ph_error *err);

#endif
