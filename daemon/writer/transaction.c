/* transaction.c: running the jobs of one commit so that each can be undone alone. */
#include "daemon/writer/writer.h"

static write_job *task_of(job *item)
{
    return CONTAINER_OF(item, write_job, job);
}

/* Applies the jobs before `end` under one savepoint. If that is undone, each is applied alone. */
static void apply_together(job *first, const job *end, transaction *batch)
{
    const transaction before = *batch;
    savepoint start = store_save(batch->store);
    for (job *item = first; item != end; item = item->next) {
        task_of(item)->apply(task_of(item), batch);
        task_of(item)->undone.code = FAIL_NONE;
    }
    appender_finish(batch->store, &batch->run);
    if (store_release(batch->store, start, &task_of(first)->undone))
        return;
    batch->totals = before.totals;
    batch->results.count = before.results.count;
    batch->disk_full = before.disk_full;
    for (job *item = first; first->next != end && item != end; item = item->next)
        apply_together(item, item->next, batch);
}

void transaction_apply(transaction *batch, job *first)
{
    for (job *end; first; first = end) {
        end = first->next;
        while (end && task_of(first)->may_repeat && task_of(end)->may_repeat)
            end = end->next;
        apply_together(first, end, batch);
    }
}
