/* fit.c: only writing a profile tells its size, so this bisects. */
#include "export/fit.h"

#include "formats/shared/writer.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    ph_profile *profile;
    ph_format format;
    unsigned options;
    ph_writer order;
    uint64_t size;
    uint64_t limit;
} fitter;

static bool count_bytes(void *closure, const void *data, size_t size)
{
    (void)data;
    fitter *f = closure;
    f->size += size;
    return f->size <= f->limit;
}

static void keep_first(fitter *f, size_t count)
{
    assert(count <= f->order.records.count);
    ph_profile *profile = f->profile;
    while (profile->records > count)
        ph_profile_hide_record(profile, f->order.records.items[profile->records - 1]->context);
    while (profile->records < count)
        ph_profile_show_record(profile, (ph_node *)f->order.records.items[profile->records]);
}

/* PH_EIO if the file is over the limit. */
static ph_status measure(fitter *f, size_t count)
{
    keep_first(f, count);
    f->size = 0;
    return ph_profile_write(f->profile, f->format, f->options, count_bytes, f, f->order.err);
}

/* An inlined context is no use without its callers, which so move up to just before it. */
static bool put_callers_first(fitter *f)
{
    const ph_context *contexts = f->profile->contexts.items;
    size_t count = f->order.records.count;
    const ph_node **sorted = (const ph_node **)calloc(count + 1, sizeof *sorted);
    bool *placed = calloc(f->profile->contexts.count + 1, sizeof *placed);
    bool allocated = sorted && placed;
    for (size_t i = 0, end = 0; allocated && i < count; i++) {
        uint32_t context = f->order.records.items[i]->context;
        for (uint32_t at = context; at != PH_NONE && !placed[at]; at = contexts[at].parent)
            end += contexts[at].record != NULL;
        size_t place = end;
        for (uint32_t at = context; at != PH_NONE && !placed[at]; at = contexts[at].parent) {
            placed[at] = true;
            if (contexts[at].record)
                sorted[--place] = contexts[at].record;
        }
    }
    for (size_t i = 0; allocated && i < count; i++)
        f->order.records.items[i] = sorted[i];
    free((void *)sorted);
    free(placed);
    return allocated;
}

static ph_status keep_what_fits(fitter *f)
{
    size_t all = f->order.records.count;
    size_t fits = all ? 1 : 0;
    uint64_t limit = f->limit;
    f->limit = UINT64_MAX;
    ph_status status = measure(f, fits);
    if (status == PH_OK && f->size > limit)
        return ph_fail(f->order.err, PH_EUNSUPPORTED,
                       "the file needs %" PRIu64
                       " bytes at least, with the hottest record%s: raise --max-size",
                       f->size, f->options & PH_WRITE_SYMBOL_LIST ? " and the symbol list" : "");
    f->limit = limit;
    for (size_t count = all, too_many = all + 1; status == PH_OK && count > fits;
         count = fits + (too_many - fits) / 2) {
        status = measure(f, count);
        *(status == PH_OK ? &fits : &too_many) = count;
        status = status == PH_EIO ? PH_OK : status;
    }
    keep_first(f, fits);
    return status;
}

ph_status ph_fit_to_size(ph_transformed *result, ph_format format, unsigned write_options,
                         uint64_t max_size, ph_error *err)
{
    ph_status status = ph_transformed_own(result, err);
    if (status != PH_OK)
        return status;
    ph_profile *profile = result->owned;
    size_t records = profile->records;
    uint64_t samples = ph_profile_samples(profile);
    fitter f = {profile, format, write_options, {.profile = profile, .err = err}, 0, max_size};
    status = ph_writer_prepare(&f.order);
    if (status == PH_OK && profile->flags & PH_PREINLINED && !put_callers_first(&f))
        status = ph_fail_memory(err);
    if (status == PH_OK)
        status = keep_what_fits(&f);
    result->report.may_drop_records = true;
    ph_transformed_note_dropped(result, records, samples);
    ph_writer_release(&f.order);
    return status;
}
