/* log.h: the daemon's lines on standard error. Any thread may call these.
 *
 * In systemd's journal each line carries its priority. */
#ifndef PROFHUBD_RUNTIME_LOG_H
#define PROFHUBD_RUNTIME_LOG_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { LEVEL_ERROR, LEVEL_WARNING, LEVEL_INFO, LEVEL_DEBUG } log_level;

/* Before any other thread runs. */
void log_start(void);

void log_set_level(log_level most_detail);

void log_at(log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define log_line(...) log_at(LEVEL_ERROR, __VA_ARGS__)

/* Lets ten lines through in ten seconds. It belongs to one thread, and starts zeroed. */
typedef struct {
    uint64_t second;
    uint64_t lines;
} log_limit;

bool log_limit_admits(log_limit *limit);

/* Call once a second: says in due course how many lines were held back. */
void log_limit_tick(log_limit *limit, const char *what);

#endif
