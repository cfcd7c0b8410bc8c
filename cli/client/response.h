/* response.h: reading the bytes of an HTTP response into a transfer, with http-parser. */
#ifndef PH_CLI_CLIENT_RESPONSE_H
#define PH_CLI_CLIENT_RESPONSE_H

#include "cli/client/transfer.h"

#include <http_parser.h>

typedef struct {
    ph_transfer *transfer;
    http_parser parser;
    ph_buffer name; /* of the header that is being read */
    ph_buffer value;
    bool has_value;
    bool may_continue; /* 100 Continue has come */
    bool is_complete;
    bool keeps_connection;
} ph_response;

/* The response is zeroed, or was used before. */
void ph_response_start(ph_response *response, ph_transfer *transfer);
void ph_response_clear(ph_response *response);

/* A size of 0 is the end of the stream. Returns whether the transfer has ended, with its result. */
bool ph_response_read(ph_response *response, const char *data, size_t size);

#endif
