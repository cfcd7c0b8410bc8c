#include "daemon/runtime/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum { BURST_LINES = 10, BURST_SECONDS = 10 };

static bool to_journal;
static _Atomic log_level detail = LEVEL_INFO;

void log_start(void)
{
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat info;
    char ours[64];
    if (journal && fstat(STDERR_FILENO, &info) == 0) {
        snprintf(ours, sizeof ours, "%ju:%ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino);
        to_journal = strcmp(journal, ours) == 0;
    }
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
}

void log_set_level(log_level most_detail)
{
    detail = most_detail;
}

void log_at(log_level level, const char *format, ...)
{
    static const char *const priorities[] = {[LEVEL_ERROR] = SD_ERR,
                                             [LEVEL_WARNING] = SD_WARNING,
                                             [LEVEL_INFO] = SD_INFO,
                                             [LEVEL_DEBUG] = SD_DEBUG};
    if (level > detail)
        return;
    va_list args;
    va_start(args, format);
    flockfile(stderr);
    fputs(to_journal ? priorities[level] : "profhubd: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(args);
}

bool log_limit_admits(log_limit *limit)
{
    return ++limit->lines <= BURST_LINES;
}

void log_limit_tick(log_limit *limit, const char *what)
{
    if (++limit->second < BURST_SECONDS)
        return;
    if (limit->lines > BURST_LINES)
        log_at(LEVEL_WARNING, "%" PRIu64 " more %s were not logged", limit->lines - BURST_LINES,
               what);
    *limit = (log_limit){0};
}
