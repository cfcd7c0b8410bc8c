#include "export/merge_files.h"

#include "base/error.h"
#include "formats/read.h"
#include "model/merge.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    const ph_merge_inputs *inputs;
    ph_profile *sum;
    pthread_mutex_t lock;
    pthread_cond_t turn_ended;
    size_t started;
    size_t ended;
    ph_status status;
    ph_error error;
} merge;

static void add_in_turn(merge *m, size_t input, ph_status status, ph_fragment *read, ph_error *why)
{
    const ph_merge_inputs *inputs = m->inputs;
    if (status == PH_OK)
        status = ph_profile_merge_without_undo(m->sum, read->profile, why);
    if (status == PH_OK && inputs->merged)
        inputs->merged(inputs->closure, input, &read->report);
    if (status == PH_OK || (status != PH_ENOMEM && inputs->skip_bad &&
                            inputs->skip_bad(inputs->closure, input, status, why)))
        return;
    m->status = status;
    m->error = *why;
}

static void *work(void *closure)
{
    merge *m = closure;
    const ph_merge_inputs *inputs = m->inputs;
    ph_buffer content = {0};
    pthread_mutex_lock(&m->lock);
    while (m->status == PH_OK && m->started < inputs->count) {
        size_t input = m->started++;
        pthread_mutex_unlock(&m->lock);
        ph_error why;
        ph_fragment read = {0};
        uint64_t weight = 1;
        content.size = 0;
        ph_status status = inputs->load(inputs->closure, input, &content, &weight, &why);
        if (content.failed)
            status = ph_fail_memory(&why);
        if (status == PH_OK)
            status = ph_fragment_read(content.data, content.size, inputs->limits, &read, &why);
        if (status == PH_OK) {
            ph_profile_scale(read.profile, (ph_weight){weight, 1});
            read.report.saturated = read.profile->saturated;
        }
        pthread_mutex_lock(&m->lock);
        while (m->ended != input)
            pthread_cond_wait(&m->turn_ended, &m->lock);
        if (m->status == PH_OK)
            add_in_turn(m, input, status, &read, &why);
        ph_profile_free(read.profile);
        m->ended++;
        pthread_cond_broadcast(&m->turn_ended);
    }
    pthread_mutex_unlock(&m->lock);
    ph_buffer_clear(&content);
    return NULL;
}

ph_status ph_merge_files(const ph_merge_inputs *inputs, ph_profile **out, ph_error *err)
{
    *out = NULL;
    merge m = {inputs, ph_profile_new(), PTHREAD_MUTEX_INITIALIZER,
               .turn_ended = PTHREAD_COND_INITIALIZER};
    if (!m.sum)
        return ph_fail_memory(err);
    pthread_t threads[3];
    size_t count = 0;
    while (count < PH_LENGTH(threads) && count + 1 < inputs->threads &&
           pthread_create(&threads[count], NULL, work, &m) == 0)
        count++;
    work(&m);
    while (count > 0)
        pthread_join(threads[--count], NULL);
    if (m.status == PH_OK) {
        *out = m.sum;
        return PH_OK;
    }
    ph_profile_free(m.sum);
    if (err)
        *err = m.error;
    return m.status;
}
