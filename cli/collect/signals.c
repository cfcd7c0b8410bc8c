#include "cli/collect/signals.h"

#include "cli/convert/scratch.h"
#include "cli/convert/tool.h"
#include "cli/trace/watch.h"

#include <signal.h>

static void on_signal(int number)
{
    if (number == SIGINT && (ph_tool_interrupt() || ph_watch_interrupt()))
        return;
    ph_tool_terminate();
    ph_watch_terminate();
    ph_scratch_remove(PH_SCRATCH_FILES);
    signal(number, SIG_DFL);
    raise(number);
}

/* A signal that is ignored, as under nohup, stays so. */
static void handle_endings(void (*handler)(int))
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction old;
        if (sigaction(endings[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            signal(endings[i], handler);
    }
}

void ph_signals_catch(void)
{
    handle_endings(on_signal);
}

void ph_signals_release(void)
{
    handle_endings(SIG_DFL);
}
