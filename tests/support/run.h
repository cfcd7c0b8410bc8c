/* run.h: running other programs. None outlives the thread that started it. */
#ifndef TESTS_SUPPORT_RUN_H
#define TESTS_SUPPORT_RUN_H

#include "support/scope.h"

#include <stdbool.h>
#include <sys/types.h>

#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Joins two lists that end with NULL. `second` may be NULL. */
const char *const *args_join(const char *const *first, const char *const *second);

/* A list that outlasts its block. */
#define ARGS_KEPT(...) args_join(ARGS(__VA_ARGS__), NULL)

typedef struct {
    int status; /* the exit status, or 128 plus the signal */
    const char *out;
    size_t out_size;
    const char *err;
} run_result;

/* argv[0] is looked up in PATH. A sanitizer's report on stderr fails the test. */
run_result run(const char *const *argv);
run_result run_with_input(const char *const *argv, blob input);

/* Fails the test unless the status is 0. */
run_result run_ok(const char *const *argv);

typedef struct process process;

process *process_start(const char *const *argv, blob input);
pid_t process_id(const process *child);
bool process_is_running(process *child);
void process_signal(process *child, int signal_number);

/* What it has written so far. */
blob process_out(const process *child);
blob process_err(const process *child);

/* Fails the test if the program does not end within the patience. */
run_result process_wait(process *child);

/* Only a hang takes this long, even under a sanitizer on a busy machine. */
enum { PATIENCE_SECONDS = 120 };

/* For polling: `for (unsigned tries = 0; !done(); wait_a_little(&tries, "what"))`.
 * Fails the test when the patience runs out. */
void wait_a_little(unsigned *tries, const char *awaited);

void sleep_ms(unsigned milliseconds);

#endif
