#include "support/web.h"

#include <signal.h>
#include <stdlib.h>

test_daemon *daemon_start_with_tcp(const char *more)
{
    temp_text("token", QUERY_TOKEN);
    return daemon_start(
        format("tcp:\n  listen: 127.0.0.1:0\n  tokens: [{file: token, rights: query}]\n%s", more));
}

process *web_start(const test_daemon *daemon, const char *const *options)
{
    unsetenv("DISPLAY");
    unsetenv("WAYLAND_DISPLAY");
    return process_start(cli_args(daemon, args_join(ARGS("web"), options)), blob_of(""));
}

const char *web_link(process *web, size_t turn)
{
    for (unsigned tries = 0;; wait_a_little(&tries, "a link")) {
        const char *line = process_out(web).data;
        for (size_t i = 0; strchr(line, '\n'); i++, line = strchr(line, '\n') + 1) {
            if (i == turn)
                return blob_copy(line, strcspn(line, "\n")).data;
        }
        if (!process_is_running(web))
            fail_test("profhub web has ended: %s", process_err(web).data);
    }
}

void web_stop(process *web)
{
    process_signal(web, SIGTERM);
    expect_count(process_wait(web).status, 0);
}
