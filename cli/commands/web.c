#include "cli/args/arguments.h"
#include "cli/client/request.h"
#include "cli/files/source_tree.h"
#include "cli/gateway/desktop.h"
#include "cli/gateway/gateway.h"
#include "cli/output/message.h"
#include "command_list.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Prints a link, and returns whether it was used before the user ended the command. */
static bool offer_link(const ph_invocation *call, ph_gateway *gateway, bool is_first,
                       const sigset_t *signals)
{
    char *link = ph_gateway_new_link(gateway);
    ph_say(ph_option_value(call, "json") ? "{\"url\":\"%s\"}" : "%s", link);
    bool shown = ph_stdout_flush();
    char *file = shown && is_first ? ph_desktop_open(link) : NULL;
    int received = 0;
    if (shown)
        sigwait(signals, &received);
    if (file)
        unlink(file);
    free(file);
    free(link);
    return received == SIGUSR1;
}

static ph_exit serve(const ph_request *request, uint16_t port)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    ph_gateway *gateway = ph_gateway_start(request->call, &request->endpoint, port);
    if (!gateway)
        return PH_EXIT_FAILED;
    ph_complain("this link opens the page once; press Ctrl-C to stop serving the page");
    for (bool is_first = true; offer_link(request->call, gateway, is_first, &signals);
         is_first = false)
        ph_complain("the link has been used; here is one for another tab");
    ph_gateway_stop(gateway);
    return PH_EXIT_DONE;
}

static bool can_open_source(const ph_invocation *call)
{
    const char *directory = ph_option_value(call, "source");
    if (!directory)
        return true;
    ph_source_tree tree;
    bool opened = ph_source_tree_open(&tree, directory);
    ph_source_tree_close(&tree);
    return opened;
}

static ph_exit run(const ph_invocation *call)
{
    uint64_t port = 0;
    ph_exit status = ph_option_number(call, "port", 0, UINT16_MAX, &port);
    if (status != PH_EXIT_DONE)
        return status;
    if (!can_open_source(call))
        return PH_EXIT_FAILED;
    /* A missing daemon or right is better told here than in the browser. */
    json_object *profiles = NULL;
    ph_request request;
    status = ph_request_init(&request, call, &ph_route_list_profiles);
    if (status == PH_EXIT_DONE)
        status = ph_request_ask(&request, &profiles);
    json_object_put(profiles);
    if (status == PH_EXIT_DONE)
        status = serve(&request, (uint16_t)port);
    ph_request_clear(&request);
    return status;
}

static const ph_option options[] = {
    {"port", "N", .help = "Listen on this port of 127.0.0.1. By default any free port"},
    {"source", "DIR",
     .help = "Show each function's source from this tree, as `annotate` does. The daemon gets none "
             "of the source"},
    {0},
};

const ph_command ph_web_command = {
    .name = "web",
    .group = PH_GROUP_QUERY,
    .position = 130,
    .summary = "Browse the profiles in a web page, served on loopback",
    .details = "Prints a link that works once, and opens the link if there is a display. The page "
               "can only read, has your rights, and works until you end this command.",
    .route = &ph_route_list_profiles,
    .options = options,
    .run = run,
};
