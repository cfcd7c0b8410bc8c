/* app.h: what the transport needs of the code that answers requests. It calls these on the loop. */
#ifndef PROFHUBD_HTTP_APP_H
#define PROFHUBD_HTTP_APP_H

#include "daemon/http/request.h"

typedef struct {
    const ph_route *const *routes;
    size_t route_count;
    /* A request has its route and rights, but not yet its body. May refuse by setting `why`. */
    void (*begin)(void *closure, request *req);
    /* The body has come. Returns true with a reply or `why` set; or hands the request on, to end
     * with request_finish(), and returns false. */
    bool (*dispatch)(void *closure, request *req);
    /* Of every request, also one that never began. `started` is a reading of uv_hrtime(). */
    void (*note_reply)(void *closure, const request *req, failure_code code, uint64_t started);
    /* Frees req->context, if that was set. */
    void (*release)(request *req);
    void *closure;
    /* Answered even at the limit of connections. Ends with NULL, or is NULL. */
    const ph_route *const *monitoring_routes;
    /* These two may be NULL. Once a second, while a request that was handed on has no client. */
    void (*abandon)(request *req);
    /* Whether requests wait for memory that slow clients' replies may be holding. */
    bool (*is_short_of_memory)(void *closure);
} http_app;

#endif
