/* fragments.c: who pushed which file, and when. */
#include "daemon/api/endpoint.h"
#include "daemon/api/fragment_list.h"

static void handle(api_call *call)
{
    request *req = call->req;
    fragment_filter filter = {0};
    fragment_list list = {request_number(req, "top", DEFAULT_ROWS),
                          .by_size = request_switch(req, "largest")};
    json_object *reply = new_object();
    db_begin_reading(call->db);
    if (fragment_filter_read(req, call->db, &filter)) {
        fragment_filter_visit(&filter, call->db, fragment_list_offer, &list);
        put_count(reply, "seq", catalog_seq(call->db));
        put_count(reply, "unlisted", filter.unlisted);
    }
    row_writer rows = {.req = req};
    if (db_finish(call->db, &req->why) && !req->why.code)
        put_fragment_list(reply, req, &list, &rows);
    rows_finish(&rows, reply);
    json_object_put(reply);
    fragment_list_clear(&list);
    plan_clear(&filter.plan);
}

const endpoint fragments_endpoint = {.handle = handle};
