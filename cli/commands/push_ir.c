#include "cli/client/request.h"
#include "cli/files/ir_file.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "command_list.h"
#include "common/memory.h"

typedef struct {
    ph_buffer body;
    bool has_debug_info; /* the file at hand */
} collection;

static void collect(void *closure, const ph_cfg *cfg, ph_cursor bytes)
{
    collection *all = closure;
    all->has_debug_info |= cfg->scopes.count > 0;
    ph_put_bytes(&all->body, bytes.at, ph_cursor_left(&bytes));
}

/* Goes on past a bad file, to name them all. */
static bool read_files(const ph_invocation *call, collection *all)
{
    bool good = true;
    ph_put_string(&all->body, PH_CFG_MAGIC);
    for (size_t i = 1; i < call->operands.count; i++) {
        all->has_debug_info = false;
        size_t before = all->body.size;
        bool read = ph_ir_file_read(call->operands.items[i], collect, all);
        bool lacks_debug_info = read && all->body.size > before && !all->has_debug_info;
        if (lacks_debug_info)
            ph_complain("%s: the file has no debug information, so samples cannot be mapped to its "
                        "blocks: compile with -g -fdebug-info-for-profiling",
                        call->operands.items[i]);
        good &= read && !lacks_debug_info;
    }
    must(!all->body.failed);
    return good;
}

static ph_exit run(const ph_invocation *call)
{
    collection all = {0};
    json_object *reply = NULL;
    ph_request request;
    ph_exit status = ph_request_init(&request, call, &ph_route_push_ir);
    if (status == PH_EXIT_DONE && !read_files(call, &all))
        status = PH_EXIT_FAILED;
    if (status == PH_EXIT_DONE) {
        ph_request_add_arguments(&request, NULL);
        ph_request_set_body(&request, &all.body, NULL);
        status = ph_request_fetch(&request, &reply);
    }
    if (reply)
        ph_say("%s: stored %s for build %s; %s of them with samples.",
               ph_member_text(reply, "profile"),
               ph_count_label(ph_member_count(reply, "functions"), "function").text,
               ph_member_text(reply, "build"), ph_member_text(reply, "sampled_functions"));
    json_object_put(reply);
    ph_buffer_clear(&all.body);
    ph_request_clear(&request);
    return status;
}

const ph_command ph_push_ir_command = {
    .name = "push-ir",
    .group = PH_GROUP_ADD,
    .position = 30,
    .operands = "PROFILE FILE...",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .summary = "Store the control-flow graphs of a build's .ll or .bc files",
    .details =
        "Push the build's samples first. The files need debug information. Either all files are "
        "stored or none. A function that was pushed before is replaced.",
    .route = &ph_route_push_ir,
    .run = run,
};
