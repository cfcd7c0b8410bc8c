#include "cli/push/sender.h"

#include "cli/args/arguments.h"
#include "cli/output/message.h"
#include "common/memory.h"
#include "proto/whole_delta.h"

#include <stdlib.h>
#include <sys/utsname.h>

ph_exit ph_sender_check(const ph_invocation *call)
{
    const char *given = ph_option_value(call, "sender");
    const char *expected = given ? ph_check_label(given) : NULL;
    return expected ? ph_wrong_usage(call, "--sender must be %s", expected) : PH_EXIT_DONE;
}

char *ph_sender_of(const ph_invocation *call)
{
    const char *given = ph_option_value(call, "sender");
    if (given)
        return must_have(strdup(given));
    struct utsname host;
    bool is_named = uname(&host) == 0 && !ph_check_label(host.nodename);
    return must_have(strdup(is_named ? host.nodename : "unknown"));
}

void ph_request_add_push_arguments(ph_request *request)
{
    char *sender = ph_sender_of(request->call);
    ph_request_add_arguments(request, "sender");
    ph_request_add(request, "sender", sender);
    free(sender);
}

char *ph_fragment_name(const char *path)
{
    enum { KEPT_BYTES = 240 };
    char *name = ph_printable(strcmp(path, "-") == 0 ? "standard input" : path);
    if (!ph_check_label(name) || strlen(name) < KEPT_BYTES)
        return name;
    const char *end = name + strlen(name) - KEPT_BYTES;
    while (((unsigned char)*end & 0xc0) == 0x80) /* inside a character */
        end++;
    char *shortened = ph_sprintf("...%s", end);
    free(name);
    return shortened;
}
