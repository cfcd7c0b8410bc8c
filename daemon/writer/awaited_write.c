#include "daemon/writer/awaited_write.h"

static void wake_waiter(write_job *self, const failure *commit_failure)
{
    awaited_write *task = CONTAINER_OF(self, awaited_write, job);
    if (commit_failure)
        task->why = *commit_failure;
    uv_sem_post(&task->done);
}

void awaited_write_start(writer *store_writer, awaited_write *task)
{
    must(uv_sem_init(&task->done, 0) == 0);
    task->job.finish = wake_waiter;
    writer_submit(store_writer, &task->job);
}

bool awaited_write_finish(awaited_write *task, failure *why)
{
    uv_sem_wait(&task->done);
    uv_sem_destroy(&task->done);
    if (task->why.code)
        *why = task->why;
    return !task->why.code;
}

bool awaited_write_run(writer *store_writer, awaited_write *task, failure *why)
{
    awaited_write_start(store_writer, task);
    return awaited_write_finish(task, why);
}
