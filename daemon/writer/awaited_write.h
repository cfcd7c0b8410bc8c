/* awaited_write.h: a write_job that another thread waits for. */
#ifndef PROFHUBD_WRITER_AWAITED_WRITE_H
#define PROFHUBD_WRITER_AWAITED_WRITE_H

#include "daemon/writer/writer.h"

/* Set job.apply, which may refuse by setting `why`, and zero the rest. */
typedef struct {
    write_job job;
    uv_sem_t done;
    failure why;
} awaited_write;

/* The last two return whether it was done and committed. */
void awaited_write_start(writer *store_writer, awaited_write *task);
bool awaited_write_finish(awaited_write *task, failure *why);
bool awaited_write_run(writer *store_writer, awaited_write *task, failure *why);

#endif
