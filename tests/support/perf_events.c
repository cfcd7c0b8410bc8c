#include "support/perf_events.h"

#include "support/files.h"

#include <criterion/criterion.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's refusal is a skip even in CI, where no package could mend it. */
void require_sampling(void)
{
    struct perf_event_attr timer = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof timer,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = 1000000,
                                    .sample_type = PERF_SAMPLE_IP,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    int event = (int)syscall(SYS_perf_event_open, &timer, 0, -1, -1, 0UL);
    if (event < 0)
        cr_skip_test("perf may not sample here");
    close(event);
    require_tool("perf");
    /* Like any other user, root then spares perf the kernel's symbols, which are half its work. */
    prctl(PR_CAPBSET_DROP, CAP_SYSLOG);
}

void require_tracer(void)
{
    if (!PROFHUB_TRACER)
        cr_skip_test("the tracer is not built");
}
