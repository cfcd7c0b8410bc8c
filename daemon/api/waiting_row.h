/* waiting_row.h: samples that wait for a binary, as `list` and `stats` show them. */
#ifndef PROFHUBD_API_WAITING_ROW_H
#define PROFHUBD_API_WAITING_ROW_H

#include "daemon/store/addresses.h"

/* A waiting_visitor for a JSON array. */
void append_waiting(void *array, const waiting_addresses *row);

#endif
