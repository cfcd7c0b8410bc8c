/* link_order.h: lld's ordering files. */
#ifndef PH_PREDICT_LINK_ORDER_H
#define PH_PREDICT_LINK_ORDER_H

#include "predict/build_file.h"

typedef enum { PH_ORDER_SYMBOLS, PH_ORDER_CALL_GRAPH } ph_order_format;

/* Writes the symbols with samples, or the calls between symbols, largest count first. An inline
 * instance has no symbol: its samples and calls are those of the function that contains it.
 * PH_EUNSUPPORTED, for a file without lines, comes before the first piece. */
ph_status ph_link_order_write(const ph_profile *profile, ph_order_format format,
                              ph_build_file *file, ph_error *err);

#endif
