/* merge_files.c: each thread reads a whole file, and only then adds it to the sum, so that a bad
 * file adds nothing. Files end in any order, and are reported in the inputs' order. */
#include "export/merge_files.h"

#include "base/error.h"
#include "formats/read.h"
#include "model/merge.h"
#include "model/shared_sum.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_THREADS = 256 };

typedef struct {
    bool has_ended;
    ph_status status;
    ph_error *why; /* of a bad input, until it is reported */
    ph_read_report report;
} outcome;

typedef struct merge merge;

typedef struct {
    merge *shared;
    pthread_t thread;
    ph_buffer content;
    ph_arena_pool pool;
    size_t input_bytes; /* in memory, of its last input */
    size_t sum_bytes;
} worker;

struct merge {
    const ph_merge_inputs *inputs;
    ph_shared_sum *sum;
    worker *workers; /* the first is the caller's thread */
    size_t max_workers;

    pthread_mutex_t lock; /* of all that follows */
    pthread_cond_t kind_changed;
    pthread_cond_t work_changed;
    size_t running;       /* workers */
    size_t allowed;       /* the workers from this one on take no input */
    size_t largest_input; /* in memory */
    size_t sum_bytes;
    outcome *outcomes;
    size_t started; /* inputs */
    size_t reported;
    ph_profile kind; /* has the flags and the number of records of the input that set the kind */
    ph_status status;
    ph_error error;
};

static size_t number_of(const worker *self)
{
    return (size_t)(self - self->shared->workers);
}

static bool has_work(const merge *m)
{
    return m->status == PH_OK && m->started < m->inputs->count;
}

/* Until the kind is set, an input waits for those before it, which may yet set it. */
static ph_status check_kind(merge *m, size_t input, const ph_profile *fragment, ph_error *why)
{
    pthread_mutex_lock(&m->lock);
    while (fragment->records && !m->kind.records && m->reported < input && m->status == PH_OK)
        pthread_cond_wait(&m->kind_changed, &m->lock);
    if (!m->kind.records && fragment->records) {
        m->kind = (ph_profile){.flags = fragment->flags, .records = fragment->records};
        pthread_cond_broadcast(&m->kind_changed);
    }
    ph_status status = ph_check_same_kind(&m->kind, fragment, why);
    pthread_mutex_unlock(&m->lock);
    return status;
}

/* Most names are in the sum already, and need neither a copy nor a check. */
static ph_status read_input(worker *self, bool borrows_names, ph_fragment *out, ph_error *why)
{
    merge *m = self->shared;
    const ph_read_options options = {m->inputs->limits, .pool = &self->pool,
                                     .borrows_names = borrows_names};
    ph_status status =
        ph_fragment_read_with(self->content.data, self->content.size, &options, out, why);
    if (status != PH_OK)
        return status;
    status = ph_shared_sum_look_up(m->sum, number_of(self), out->profile);
    if (status == PH_OK)
        return PH_OK;
    ph_profile_free(out->profile);
    if (status == PH_ENOMEM)
        return ph_fail_memory(why);
    return ph_fail(why, PH_EFORMAT, "a name is not printable");
}

static ph_status add_input(worker *self, size_t input, ph_read_report *report, ph_error *why)
{
    merge *m = self->shared;
    const ph_merge_inputs *inputs = m->inputs;
    ph_buffer *content = &self->content;
    uint64_t weight = 1;
    content->size = 0;
    ph_status status = inputs->load(inputs->closure, input, content, &weight, why);
    if (content->failed)
        return ph_fail_memory(why);
    if (status != PH_OK)
        return status;
    ph_fragment read;
    status = read_input(self, true, &read, why);
    if (status != PH_OK && status != PH_ENOMEM)
        status = read_input(self, false, &read, why);
    if (status != PH_OK)
        return status;

    self->input_bytes = content->size + ph_profile_bytes(read.profile);
    ph_profile_scale(read.profile, (ph_weight){weight, 1});
    *report = read.report;
    report->saturated = read.profile->saturated;
    status = check_kind(m, input, read.profile, why);
    if (status == PH_OK && !ph_shared_sum_add(m->sum, number_of(self), read.profile))
        status = ph_fail_memory(why);
    ph_profile_free(read.profile);
    return status;
}

static void report_in_order(merge *m)
{
    const ph_merge_inputs *inputs = m->inputs;
    for (; m->status == PH_OK && m->reported < m->started; m->reported++) {
        outcome *next = &m->outcomes[m->reported];
        if (!next->has_ended)
            break;
        if (next->status == PH_OK) {
            if (inputs->merged)
                inputs->merged(inputs->closure, m->reported, &next->report);
        } else if (!inputs->skip_bad ||
                   !inputs->skip_bad(inputs->closure, m->reported, next->status, next->why)) {
            m->status = next->status;
            m->error = *next->why;
        }
        free(next->why);
        next->why = NULL;
    }
}

static void end_input(merge *m, size_t input, ph_status status, const ph_error *why)
{
    outcome *ended = &m->outcomes[input];
    ended->has_ended = true;
    ended->status = status;
    if (status != PH_OK && status != PH_ENOMEM && (ended->why = malloc(sizeof *why)))
        *ended->why = *why;
    if (status != PH_OK && !ended->why && m->status == PH_OK)
        m->status = ph_fail_memory(&m->error);
    report_in_order(m);
    pthread_cond_broadcast(&m->kind_changed);
}

static void *work(void *closure);

/* One that cannot be started only makes the merge slower. */
static void allow_workers(merge *m, size_t count)
{
    count = count < m->max_workers ? count : m->max_workers;
    if (count > m->allowed)
        pthread_cond_broadcast(&m->work_changed);
    m->allowed = count;
    while (m->running < count && has_work(m)) {
        worker *next = &m->workers[m->running];
        next->shared = m;
        if (pthread_create(&next->thread, NULL, work, next) != 0)
            return;
        m->running++;
    }
}

/* Beyond the first few, workers may together hold half as much memory as the sum. */
static void fit_workers_to_memory(merge *m, worker *self)
{
    enum { ALWAYS_ALLOWED = 3, MIN_BUDGET = 16 << 20 };
    size_t sum_bytes = ph_shared_sum_bytes(m->sum, number_of(self));
    m->sum_bytes += sum_bytes - self->sum_bytes;
    self->sum_bytes = sum_bytes;
    m->largest_input = ph_count_max(m->largest_input, self->input_bytes);
    /* Each also has a page of the sum that it is filling. */
    size_t fit = ph_count_max(m->sum_bytes / 2, MIN_BUDGET) / (m->largest_input + PH_HUGE_PAGE);
    allow_workers(m, ph_count_max(fit, ALWAYS_ALLOWED));
}

static void release_memory(worker *self)
{
    ph_buffer_clear(&self->content);
    ph_arena_pool_clear(&self->pool);
}

static void *work(void *closure)
{
    worker *self = closure;
    merge *m = self->shared;
    pthread_mutex_lock(&m->lock);
    while (has_work(m)) {
        if (number_of(self) >= m->allowed) {
            release_memory(self);
            pthread_cond_wait(&m->work_changed, &m->lock);
            continue;
        }
        size_t input = m->started++;
        pthread_mutex_unlock(&m->lock);
        ph_error why;
        ph_status status = add_input(self, input, &m->outcomes[input].report, &why);
        pthread_mutex_lock(&m->lock);
        end_input(m, input, status, &why);
        fit_workers_to_memory(m, self);
    }
    pthread_cond_broadcast(&m->work_changed);
    pthread_mutex_unlock(&m->lock);
    release_memory(self);
    return NULL;
}

static void run(merge *m)
{
    m->workers[0].shared = m;
    m->running = 1;
    pthread_mutex_lock(&m->lock);
    allow_workers(m, 2); /* until the size of an input is known */
    pthread_mutex_unlock(&m->lock);
    work(&m->workers[0]);
    for (size_t i = 1; i < m->running; i++)
        pthread_join(m->workers[i].thread, NULL);
    for (size_t i = m->reported; i < m->started; i++)
        free(m->outcomes[i].why);
}

ph_status ph_merge_files(const ph_merge_inputs *inputs, ph_profile **out, ph_error *err)
{
    size_t threads = inputs->threads < inputs->count ? inputs->threads : inputs->count;
    threads = threads < MAX_THREADS ? ph_count_max(threads, 1) : MAX_THREADS;
    merge m = {.inputs = inputs,
               .sum = ph_shared_sum_new(threads),
               .workers = calloc(threads, sizeof *m.workers),
               .max_workers = threads,
               .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
               .kind_changed = PTHREAD_COND_INITIALIZER,
               .work_changed = PTHREAD_COND_INITIALIZER,
               .outcomes = calloc(inputs->count + 1, sizeof *m.outcomes)};
    if (m.sum && m.workers && m.outcomes)
        run(&m);
    else
        m.status = ph_fail_memory(&m.error);
    free(m.workers);
    free(m.outcomes);
    *out = m.sum ? ph_shared_sum_finish(m.sum) : NULL;
    if (m.status == PH_OK)
        return PH_OK;
    ph_profile_free(*out);
    *out = NULL;
    if (err)
        *err = m.error;
    return m.status;
}
