#include "cli/client/query.h"

#include "base/count.h"
#include "cli/args/arguments.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "cli/output/selection.h"
#include "common/memory.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The most rows that the table may have, or 0 to leave --top to the daemon. */
static uint64_t row_limit(const ph_invocation *call, const ph_query *query)
{
    const char *given = ph_option_value(call, "top");
    uint64_t top = query->default_top;
    if (ph_option_value(call, "json") || (given && !ph_count_parse(given, strlen(given), &top)))
        return 0;
    return top < INT32_MAX ? top : 0;
}

static void add_parameters(ph_request *request, uint64_t limit)
{
    ph_request_add_arguments(request, limit ? "top" : NULL);
    if (limit) {
        /* The extra row tells a list that was cut from one that just fits. */
        char *one_more = ph_sprintf("%" PRIu64, limit + 1);
        ph_request_add(request, "top", one_more);
        free(one_more);
    }
}

static void print_answer(json_object *reply, const ph_query *query, uint64_t limit)
{
    size_t rows = ph_member_length(reply, query->rows);
    bool cut = limit && rows > limit;
    ph_reply_show_selection(reply);
    putchar('\n');
    query->print(reply, cut ? limit : rows);
    if (cut)
        ph_say("The list is cut at %" PRIu64 "; --top 0 shows all.", limit);
}

static ph_exit fetch(const ph_invocation *call, uint64_t limit, json_object **reply)
{
    ph_request request;
    *reply = NULL;
    ph_exit status = ph_request_init(&request, call, call->command->route);
    if (status == PH_EXIT_DONE) {
        add_parameters(&request, limit);
        status = ph_request_fetch(&request, reply);
    }
    ph_locations_follow(*reply);
    ph_request_clear(&request);
    return status;
}

ph_exit ph_query_run(const ph_invocation *call, const ph_query *query)
{
    assert(ph_route_parameter(call->command->route, "top"));
    uint64_t limit = row_limit(call, query);
    json_object *reply;
    ph_exit status = fetch(call, limit, &reply);
    if (reply)
        print_answer(reply, query, limit);
    json_object_put(reply);
    return status;
}

ph_exit ph_query_fetch(const ph_invocation *call, json_object **reply)
{
    return fetch(call, 0, reply);
}
