#include "cli/converter/confine.h"

#include "base/count.h"
#include "cli/output/message.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* A few MiB, or terabytes under a sanitizer. */
static uint64_t address_space_in_use(void)
{
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    bool was_read = file && fgets(pages, sizeof pages, file);
    if (file)
        fclose(file);
    return was_read ? (uint64_t)strtoull(pages, NULL, 10) * (uint64_t)getpagesize() : 0;
}

/* A lower limit that the daemon already has stays. */
static bool lower_limit(int resource, uint64_t soft, uint64_t hard)
{
    struct rlimit old;
    return getrlimit((__rlimit_resource_t)resource, &old) == 0 &&
           setrlimit((__rlimit_resource_t)resource,
                     &(struct rlimit){soft < old.rlim_cur ? soft : old.rlim_cur,
                                      hard < old.rlim_max ? hard : old.rlim_max}) == 0;
}

/* Where CPU or memory is short, the daemon comes first. Neither step is needed for safety. */
static void yield_to_daemon(void)
{
    enum { NICENESS = 10 };
    setpriority(PRIO_PROCESS, 0, NICENESS);
    FILE *file = fopen("/proc/self/oom_score_adj", "we");
    if (file) {
        fputs("1000", file);
        fclose(file);
    }
}

bool ph_confine_resources(uint64_t memory, uint64_t cpu_seconds)
{
    enum { OPEN_FILES = 1024 };
    yield_to_daemon();
    uint64_t space = ph_count_add(address_space_in_use(), memory);
    bool confined = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && lower_limit(RLIMIT_CORE, 0, 0) &&
                    lower_limit(RLIMIT_CPU, cpu_seconds, cpu_seconds + 1) &&
                    lower_limit(RLIMIT_FSIZE, memory, memory) &&
                    lower_limit(RLIMIT_NOFILE, OPEN_FILES, OPEN_FILES) &&
                    lower_limit(RLIMIT_AS, space, space);
    if (!confined)
        ph_complain("cannot set the converter's limits: %s; allow the daemon to call setrlimit and "
                    "prlimit64",
                    strerror(errno));
    return confined;
}
