/* main.c: profhub, the client of profhubd. */
#include "cli/args/arguments.h"
#include "cli/args/help.h"
#include "cli/local/operand.h"
#include "cli/output/message.h"
#include "command_list.h"

#include <fcntl.h>
#include <unistd.h>

/* A socket must not take the number of a closed standard stream, and with it our output. The
 * stand-in is opened the wrong way round, so that using it still fails. */
static void occupy_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

static ph_exit dispatch(const ph_command *const *commands, const ph_invocation *call)
{
    bool wants_help = ph_option_value(call, "help");
    if (ph_option_value(call, "version")) {
        puts("profhub " PROFHUB_VERSION);
        return PH_EXIT_DONE;
    }
    if (!call->command) {
        ph_help_overview(wants_help ? stdout : stderr, commands);
        return wants_help ? PH_EXIT_DONE : PH_EXIT_USAGE;
    }
    if (!wants_help)
        return call->command->reads_files ? ph_run_on_profile_or_file(call)
                                          : call->command->run(call);
    ph_help_command(stdout, call->command);
    return PH_EXIT_DONE;
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    const ph_command *commands[] = {PH_COMMANDS, NULL};
    ph_commands_sort(commands);
    ph_invocation call;
    ph_exit status = ph_arguments_parse(commands, argc, argv, &call);
    if (status == PH_EXIT_DONE)
        status = dispatch(commands, &call);
    ph_invocation_clear(&call);
    if (!ph_stdout_finish() && status == PH_EXIT_DONE)
        status = PH_EXIT_FAILED;
    return (int)status;
}
