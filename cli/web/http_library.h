/* http_library.h: libmicrohttpd, loaded on demand. Linking it would slow every command's start. */
#ifndef PH_CLI_WEB_HTTP_LIBRARY_H
#define PH_CLI_WEB_HTTP_LIBRARY_H

#include <microhttpd.h>
#include <stdbool.h>

/* clang-format off */
#define PH_HTTP_FUNCTIONS(X) \
    X(start_daemon) X(stop_daemon) X(get_daemon_info) X(lookup_connection_value) \
    X(create_response_from_buffer) X(create_response_from_callback) X(add_response_header) \
    X(queue_response) X(destroy_response)
/* clang-format on */

#define PH_HTTP_MEMBER(name) __typeof__(MHD_##name) *(name);
typedef struct {
    PH_HTTP_FUNCTIONS(PH_HTTP_MEMBER)
} ph_http_library;

/* mhd.start_daemon is MHD_start_daemon, and so on, once the library is loaded. */
extern ph_http_library mhd;

/* Reports a failure. */
bool ph_http_library_load(void);

#endif
