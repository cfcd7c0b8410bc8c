/* file.h: an output file that is replaced whole or not at all.
 *
 * The bytes go to a temporary file beside it, which is removed if a signal ends the program; so
 * only one may be open at a time. What cannot be replaced, such as standard output, a FIFO or a
 * device, is written directly. Each function reports its own failure. */
#ifndef PH_CLI_OUTPUT_FILE_H
#define PH_CLI_OUTPUT_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    int fd;
    bool is_stdout;
    uint64_t size;
    char *target; /* the name with its links followed; NULL when writing directly */
} ph_file;

/* "-" is standard output. Even after a failure, the caller ends with ph_file_close(). */
bool ph_file_open(ph_file *file, const char *name);

bool ph_file_write(ph_file *file, const void *data, size_t size);

/* Syncs the bytes and puts them in place. */
bool ph_file_commit(ph_file *file);

/* Discards whatever was not committed. */
void ph_file_close(ph_file *file);

#endif
