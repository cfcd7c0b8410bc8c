#include "daemon/writer/keep_conversion.h"

#include "daemon/store/disk_space.h"
#include "daemon/writer/writer.h"

typedef struct {
    write_job job;
    const conversion_key *key;
    const ph_buffer *packed;
    const char *warnings;
    failure why;
    uv_sem_t done;
} keep_job;

static void apply(write_job *task, transaction *batch)
{
    keep_job *self = CONTAINER_OF(task, keep_job, job);
    if (store_reserve_space(batch->store, self->packed->size, &self->why))
        conversion_keep(&batch->store->db, self->key, self->packed, self->warnings);
}

static void finish(write_job *task, const failure *commit_failure)
{
    keep_job *self = CONTAINER_OF(task, keep_job, job);
    if (commit_failure)
        self->why = *commit_failure;
    uv_sem_post(&self->done);
}

void writer_keep_conversion(void *owner, const conversion_key *key, const ph_buffer *packed,
                            const char *warnings)
{
    keep_job self = {{.apply = apply, .finish = finish}, key, packed, .warnings = warnings};
    must(uv_sem_init(&self.done, 0) == 0);
    writer_submit(owner, &self.job);
    uv_sem_wait(&self.done);
    uv_sem_destroy(&self.done);
    if (self.why.code)
        log_at(LEVEL_WARNING, "cannot keep the conversion for %s of %s: %s", key->binary.name,
               key->profile, self.why.error.message);
}
