/* retract.c: taking back fragments, or saying which would be taken back.
 *
 * A reader finds the fragments, as that may read the whole list. The writer gets their addresses.
 */
#include "daemon/store/upkeep/retract.h"
#include "common/memory.h"
#include "daemon/api/endpoint.h"
#include "daemon/api/fleet_reach.h"
#include "daemon/api/fragment_list.h"
#include "daemon/api/selection.h"
#include "daemon/store/uncounted.h"
#include "daemon/store/upkeep/admit.h"
#include "daemon/store/upkeep/fleet_commands.h"
#include "daemon/writer/writer.h"

#include <stdlib.h>

enum { ID_DIGITS = 16 };

typedef struct {
    const request *req;
    PH_ARRAY(uint64_t) missing_ids; /* that the request names, and that are yet to be found */
    bool is_by_id;
    fragment_filter filter;
    fragment_addresses addresses; /* which point into the filter's plan */
    fragment_list shown;
    uint64_t samples;
    uint64_t too_old;
    char *first_too_old; /* in words */
    const window_info *its_window;
} retraction;

static void clear_retraction(void *state)
{
    retraction *self = state;
    free(self->missing_ids.items);
    plan_clear(&self->filter.plan);
    free(self->addresses.items);
    fragment_list_clear(&self->shown);
    free(self->first_too_old);
}

/* False if the id was not among the missing ones. */
static bool cross_off(retraction *self, uint64_t id)
{
    for (size_t i = 0; i < self->missing_ids.count; i++) {
        if (self->missing_ids.items[i] == id) {
            self->missing_ids.items[i] = self->missing_ids.items[--self->missing_ids.count];
            return true;
        }
    }
    return false;
}

static bool read_ids(request *req, retraction *self)
{
    size_t position = 0;
    for (const char *given; (given = request_next_value(req, "fragment", &position));) {
        if (strspn(given, "0123456789abcdefABCDEF") != ID_DIGITS || given[ID_DIGITS])
            return request_accept(req, "fragment", given,
                                  "an id of 16 hexadecimal digits, as 'profhub fragments' shows");
        uint64_t id = strtoull(given, NULL, 16);
        cross_off(self, id);
        PH_APPEND(&self->missing_ids, id);
    }
    self->is_by_id = self->missing_ids.count;
    return self->is_by_id != (request_parameter(req, "sender") != NULL) ||
           fail(&req->why, FAIL_BAD_PARAMETER,
                "retract needs either --fragment ID or --sender NAME; 'profhub fragments' lists "
                "both");
}

static bool take_if_wanted(void *closure, const window_info *window, const fragment_row *row)
{
    retraction *self = closure;
    if (self->is_by_id && !cross_off(self, row->origin.id))
        return true;
    PH_APPEND(&self->addresses,
              (fragment_address){row->origin.id, window->build->name, window->workload,
                                 window->method, .hour = fragment_hour(window, row)});
    fragment_list_offer(&self->shown, window, row);
    self->samples = ph_count_add(self->samples, row->samples);
    if (!fragment_is_retractable(self->req, window, row) && !self->too_old++) {
        self->first_too_old = fragment_in_words(row);
        self->its_window = window;
    }
    return !self->is_by_id || self->missing_ids.count;
}

static bool refuse_too_old(request *req, const retraction *self)
{
    char *advice = drop_advice(req->profile, self->its_window);
    char *others = ph_sprintf(" (too old: %" PRIu64 " of the %zu fragments%s)", self->too_old,
                              self->addresses.count,
                              self->is_by_id ? "" : "; --since selects only the later ones");
    fail(&req->why, FAIL_TOO_OLD,
         "nothing was retracted%s: %s was pushed longer ago than history.retract_for allows. %s",
         self->addresses.count > 1 ? others : "", self->first_too_old, advice);
    free(others);
    free(advice);
    return false;
}

static bool find_fragments(request *req, database *db, retraction *self)
{
    if (!fragment_filter_read(req, db, &self->filter) ||
        (request_switch(req, "yes") && !names_exact_builds(req, &self->filter.plan.catalog)))
        return false;
    fragment_filter_visit(&self->filter, db, take_if_wanted, self);
    bool is_narrowed = self->filter.plan.windows.count < self->filter.plan.catalog.windows.count;
    const char *where = is_narrowed ? "the selection" : "the profile";
    if (self->missing_ids.count)
        return fail(&req->why, FAIL_UNKNOWN_FRAGMENT,
                    "nothing was retracted: %s has no fragment " FRAGMENT_ID
                    "; 'profhub fragments' lists those that it has",
                    where, self->missing_ids.items[0]);
    if (!self->addresses.count)
        return fail(&req->why, FAIL_UNKNOWN_FRAGMENT,
                    "nothing was retracted: %s has no fragment from the sender '%s'; 'profhub "
                    "fragments' lists the senders",
                    where, self->filter.sender);
    return !self->too_old || refuse_too_old(req, self);
}

/* In that build, or with NULL in the whole profile. */
static uint64_t fragments_left(const retraction *self, const char *build)
{
    const catalog *known = &self->filter.plan.catalog;
    uint64_t left = 0;
    for (size_t i = 0; i < known->windows.count; i++) {
        const window_info *window = &known->windows.items[i];
        left += !build || strcmp(window->build->name, build) == 0 ? window->fragments : 0;
    }
    for (size_t i = 0; i < self->addresses.count; i++)
        left -= left && (!build || strcmp(self->addresses.items[i].build, build) == 0);
    return left;
}

static bool ends_pin(const retraction *self)
{
    const char *pinned = self->filter.plan.catalog.pinned;
    bool takes_some = false;
    for (size_t i = 0; pinned && i < self->addresses.count; i++)
        takes_some |= strcmp(self->addresses.items[i].build, pinned) == 0;
    return pinned && !fragments_left(self, takes_some ? pinned : NULL);
}

static void reply_with(request *req, retraction *self, uint64_t seq, bool retracted)
{
    json_object *reply = new_object();
    put_count(reply, "seq", seq);
    put_fragment_list(reply, req, &self->shown, NULL);
    put_count(reply, "samples", self->samples);
    put_count(reply, "fragments_left", fragments_left(self, NULL));
    put_bool(reply, "ends_pin", ends_pin(self));
    put_bool(reply, "retracted", retracted);
    put_reach(reply, req);
    request_reply(req, reply);
}

/* Another request, or upkeep, may have come between the reader and the writer. */
static bool are_all_still_there(request *req, database *db, fragment_addresses *list)
{
    fragments_locate(db, req->profile, list);
    for (size_t i = 0; i < list->count; i++) {
        const fragment_address *fragment = &list->items[i];
        bool is_sealed = fragment->state == FRAGMENT_SEALED;
        if (fragment->state != FRAGMENT_RETRACTABLE)
            return fail(&req->why, is_sealed ? FAIL_TOO_OLD : FAIL_UNKNOWN_FRAGMENT,
                        "nothing was retracted: fragment " FRAGMENT_ID
                        " has just %s; run the command again",
                        fragment->id, is_sealed ? "passed history.retract_for" : "been removed");
    }
    return true;
}

static void send_retraction(const request *req, const retraction *self, store *target,
                            ph_fleet_command *command)
{
    for (size_t i = 0; i < self->addresses.count; i++)
        PH_APPEND(&command->retracted, self->addresses.items[i].id);
    /* A forwarder cannot know whether other hosts still have samples of the pinned build. */
    if (reach_of(req) == REACH_REPLICAS && ends_pin(self))
        command_change_pin(&target->db, command, NULL, req->received_ms);
    store_send_command(target, command, req->received);
}

static void commit_retraction(api_call *call, transaction *batch)
{
    request *req = call->req;
    retraction *self = call->state;
    store *target = batch->store;
    if (!are_all_still_there(req, &target->db, &self->addresses))
        return;
    ph_fleet_command command = {.profile = req->profile};
    for (size_t i = 0; i < self->addresses.count; i++)
        uncounted_remove_copies_of_fragment(&target->db, req->profile, self->addresses.items[i].id,
                                            &command.retracted);
    store_retract_fragments(target, req->profile, &self->addresses);
    if (reach_of(req) != REACH_LOCAL)
        send_retraction(req, self, target, &command);
    ph_fleet_command_clear(&command);
    store_review_uncounted(target, req->profile, req->received);
    batch->removes = true;
    reply_with(req, self, target->state.seq, true);
}

static void handle(api_call *call)
{
    request *req = call->req;
    retraction *self = call->state;
    *self = (retraction){req, .shown.limit = DEFAULT_ROWS};
    if (!read_ids(req, self))
        return;
    db_begin_reading(call->db);
    bool found = find_fragments(req, call->db, self);
    if (request_switch(req, "yes"))
        call->commit = commit_retraction;
    else if (found)
        reply_with(req, self, catalog_seq(call->db), false);
    db_finish(call->db, &req->why);
}

const endpoint retract_endpoint = {
    .handle = handle, .state_size = sizeof(retraction), .clear_state = clear_retraction};
