#include "daemon/ingest/writer.h"

#include "daemon/ingest/push.h"

/* After a fold has failed, as on a full disk. */
enum { FOLD_RETRY_MILLISECONDS = 10000 };

static void publish(writer *self)
{
    self->unfolded_bytes = self->store.committed.unfolded_bytes;
    self->seq = self->store.committed.seq;
}

static void commit_batch(writer *self, job *first)
{
    uint64_t started = uv_hrtime();
    appender run = {0};
    ingested batch = {0};
    store_begin(&self->store);
    for (job *item = first; item; item = item->next)
        commit_push(CONTAINER_OF(item, request, job), &self->store, &run, &batch);
    appender_finish(&self->store, &run);

    failure why;
    bool committed = store_commit(&self->store, &why);
    publish(self);
    if (committed)
        stats_note_commit(self->stats, batch, started);
    /* Refusals and repeats too may rest on something that was just rolled back. */
    for (job *item = first; item; item = item->next) {
        if (!committed)
            CONTAINER_OF(item, request, job)->why = why;
        item->run = request_finish;
    }
    mailbox_post_all(self->replies, first);
}

static uint64_t milliseconds_now(void)
{
    return uv_hrtime() / 1000000;
}

static void write_until_closed(void *argument)
{
    writer *self = argument;
    const config *settings = self->settings;
    uint64_t last_push = milliseconds_now();
    uint64_t fold_retry = 0;
    for (;;) {
        uint64_t unfolded = self->store.committed.unfolded_bytes;
        bool overdue = unfolded > settings->journal.max_unfolded;
        uint64_t fold_at =
            ph_count_max(overdue ? 0 : last_push + settings->journal.fold_after, fold_retry);
        if (unfolded && milliseconds_now() >= fold_at) {
            failure why;
            if (!store_fold_step(&self->store, settings->journal.keep, &why)) {
                log_line("cannot fold the journal: %s", why.error.message);
                fold_at = fold_retry = milliseconds_now() + FOLD_RETRY_MILLISECONDS;
            }
            publish(self);
        }
        store_checkpoint(&self->store);

        uint64_t now = milliseconds_now();
        int64_t patience = !unfolded ? WAIT_FOREVER : fold_at > now ? (int64_t)(fold_at - now) : 0;
        job *batch;
        if (!queue_take_all(&self->queue, patience, &batch))
            return;
        if (batch) {
            commit_batch(self, batch);
            last_push = milliseconds_now();
        }
    }
}

void writer_start(writer *self, const config *settings, stats *counters, mailbox *replies)
{
    self->settings = settings;
    self->stats = counters;
    self->replies = replies;
    publish(self);
    queue_init(&self->queue);
    start_thread(&self->thread, write_until_closed, self);
}

void writer_stop(writer *self)
{
    queue_close(&self->queue);
    uv_thread_join(&self->thread);
    queue_destroy(&self->queue);
}
