/* operand.c: any text without a slash may name a profile, so the daemon's profile always comes
 * first. A build script often runs beside a program or a folder of its profile's name, and must
 * then fail if the profile is missing. So those are never read in its place. */
#include "cli/local/operand.h"

#include "cli/args/arguments.h"
#include "cli/client/request.h"
#include "cli/local/respond.h"
#include "cli/output/message.h"
#include "common/memory.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const ph_option *option_for_a_store(const ph_invocation *call)
{
    for (size_t i = 0; i < call->settings.count; i++) {
        const ph_option *option = call->settings.items[i].option;
        if (ph_option_is_in(option, "selection") || ph_option_is_in(option, "base") ||
            strcmp(option->name, "source") == 0)
            return option;
    }
    return NULL;
}

static ph_exit run_on_files(const ph_invocation *call)
{
    const ph_option *refused = option_for_a_store(call);
    if (refused)
        return ph_wrong_usage(call, "--%s is only for a profile in the daemon, not for the file %s",
                              refused->name, call->operands.items[0]);
    ph_invocation local = *call;
    local.respond = ph_respond_from_files;
    return call->command->run(&local);
}

static bool is_program(const char *path, const struct stat *info)
{
    if (!S_ISREG(info->st_mode))
        return false;
    char magic[SELFMAG];
    FILE *file = fopen(path, "rbe");
    bool is_elf = file && fread(magic, SELFMAG, 1, file) && memcmp(magic, ELFMAG, SELFMAG) == 0;
    if (file)
        fclose(file);
    return is_elf || info->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
}

typedef enum { DAEMON_DECIDES, DAEMON_IS_DOWN, NO_DAEMON, NO_PROFILE } probe_result;

/* A daemon that the user has named, or whose socket is there, may well have the profile. */
static bool expects_daemon(const ph_endpoint *endpoint)
{
    return !endpoint->is_default || access(endpoint->name, F_OK) == 0 || errno != ENOENT;
}

/* Prints nothing. */
static probe_result probe_profile(const ph_invocation *call)
{
    ph_invocation probe = {.command = call->command, .operands = call->operands};
    for (size_t i = 0; i < call->settings.count; i++) {
        if (strcmp(call->settings.items[i].option->name, "json") != 0)
            PH_APPEND(&probe.settings, call->settings.items[i]);
    }
    ph_buffer complaint = {0}, reply = {0};
    ph_buffer *outer = ph_complaints_divert(&complaint);
    ph_request request;
    probe_result result = DAEMON_DECIDES;
    if (ph_request_init(&request, &probe, &ph_route_list_builds) == PH_EXIT_DONE) {
        request.accepted_refusal = "unknown_profile";
        if (ph_request_stream(&request, ph_collect, &reply, NULL) == PH_EXIT_DONE && !reply.size)
            result = NO_PROFILE;
        else if (request.is_unreachable)
            result = expects_daemon(&request.endpoint) ? DAEMON_IS_DOWN : NO_DAEMON;
    }
    ph_complaints_divert(outer);
    ph_request_clear(&request);
    ph_buffer_clear(&reply);
    ph_buffer_clear(&complaint);
    free(probe.settings.items);
    return result;
}

/* For a name that is also that of a file or directory here. */
static ph_exit run_on_either(const ph_invocation *call, bool looks_like_a_file)
{
    const char *name = call->operands.items[0];
    bool names_a_daemon = ph_option_value(call, "socket") || ph_option_value(call, "url");
    bool may_read = looks_like_a_file && !names_a_daemon && !option_for_a_store(call);
    probe_result found = may_read ? probe_profile(call) : DAEMON_DECIDES;
    if (found == NO_DAEMON || found == NO_PROFILE) {
        ph_complain("reading %s as a file, since %s", name,
                    found == NO_DAEMON ? "no daemon is running"
                                       : "the daemon has no profile of that name");
        return run_on_files(call);
    }
    ph_exit status = call->command->run(call);
    if (status == PH_EXIT_FAILED && (may_read ? found : probe_profile(call)) != DAEMON_DECIDES)
        ph_complain("to read %s from the disk instead, add --file", name);
    return status;
}

ph_exit ph_run_on_profile_or_file(const ph_invocation *call)
{
    const char *name = call->operands.items[0];
    if (ph_option_value(call, "file"))
        return run_on_files(call);
    struct stat info;
    bool exists = stat(name, &info) == 0;
    if (strchr(name, '/'))
        return exists ? run_on_files(call)
                      : ph_wrong_usage(call, "%s: %s; and a profile's name cannot hold a slash",
                                       name, strerror(errno));
    if (strcmp(name, "-") == 0)
        return run_on_either(call, true);
    if (!exists || is_program(name, &info))
        return call->command->run(call);
    return run_on_either(call, S_ISREG(info.st_mode) && strchr(name, '.'));
}
