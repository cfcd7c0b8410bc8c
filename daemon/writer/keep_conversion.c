#include "daemon/writer/keep_conversion.h"

#include "daemon/runtime/log.h"
#include "daemon/store/disk_space.h"
#include "daemon/writer/awaited_write.h"

typedef struct {
    awaited_write write;
    const conversion_key *key;
    const ph_buffer *packed;
    const char *warnings;
} keep_job;

static void apply(write_job *task, transaction *batch)
{
    keep_job *self = CONTAINER_OF(task, keep_job, write.job);
    if (store_reserve_space(batch->store, self->packed->size, &self->write.why))
        conversion_keep(&batch->store->db, self->key, self->packed, self->warnings);
}

void writer_keep_conversion(void *owner, const conversion_key *key, const ph_buffer *packed,
                            const char *warnings)
{
    keep_job self = {{.job.apply = apply}, key, packed, warnings};
    failure why;
    if (!awaited_write_run(owner, &self.write, &why))
        log_at(LEVEL_WARNING, "cannot keep the conversion for %s of %s: %s", key->binary.name,
               key->profile, why.error.message);
}
