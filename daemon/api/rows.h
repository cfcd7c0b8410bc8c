/* rows.h: a JSON reply whose long arrays are encoded, and sent, one row at a time.
 *
 * The bytes are those of the whole tree. A reply of under a mebibyte is sent whole at the end, so
 * a failure until then keeps its status; a later one cuts the transfer. */
#ifndef PROFHUBD_API_ROWS_H
#define PROFHUBD_API_ROWS_H

#include "base/bytes.h"
#include "daemon/api/demangled.h"
#include "daemon/http/request.h"

/* Set the first field, and zero the rest. */
typedef struct row_writer {
    request *req;
    bool holds_back;    /* send nothing for now, as a transaction is open */
    json_object *array; /* that the last row belongs to; NULL before the first */
    json_object *row;   /* that is being filled */
    ph_buffer unsent;
    glossary demangled;
    bool lacks_memory;
    bool is_sending;
    bool is_abandoned;
} row_writer;

/* In place of append_object(array), where the array is the last member of `reply` so far. Earlier
 * rows and members are encoded and freed by this, so they must be complete. From here on, the
 * functions of json.h survive a lack of memory: what they return may be NULL, and is only for them.
 */
json_object *rows_append(row_writer *self, json_object *reply, json_object *array);

/* Sends the rest of `reply`, unless the request has failed or has another reply. Always call it. */
void rows_finish(row_writer *self, json_object *reply);

#endif
