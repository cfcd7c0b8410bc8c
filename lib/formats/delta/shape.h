/* shape.h: records split into a shape, which many lists of records can share, and their counts.
 *
 *   records = {slot size variants}*      by ascending slot; see delta.h
 *
 * A shape is such a list without totals, heads, attributes and counts. The shape of a sum has every
 * line, call target and inlinee of the sum's parts. So each part is one bit for each of those that
 * it could have, and its own numbers. */
#ifndef PH_FORMATS_DELTA_SHAPE_H
#define PH_FORMATS_DELTA_SHAPE_H

#include "base/bytes.h"

/* All three append to their buffers, in which a lack of memory shows. They are false if an input is
 * malformed. */

bool ph_put_shape(ph_buffer *shape, ph_cursor records);

/* Also false unless the shape has each of the slots. A record that does not fit the shape in any
 * other way is kept as it is. */
bool ph_split_records(ph_buffer *bits, ph_buffer *numbers, ph_cursor shape, ph_cursor records);

/* Gives back the records that ph_split_records() was given. */
bool ph_join_records(ph_buffer *records, ph_cursor shape, ph_cursor bits, ph_cursor numbers);

#endif
