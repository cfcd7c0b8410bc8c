#include "formats/read_encoded.h"

#include "formats/shared/reader.h"

#include <stdlib.h>

static void add_records(ph_encoded_samples *samples, const ph_profile *profile)
{
    samples->total = ph_count_add(samples->total, ph_profile_samples(profile));
    samples->lines = ph_count_add(
        samples->lines, ph_put_delta_samples(&samples->bytes, profile, &samples->records));
}

ph_encoded_samples ph_encode_samples(ph_profile *profile)
{
    enum { TYPICAL_SHRINKING = 12 };
    ph_encoded_samples samples = {0};
    ph_buffer_reserve(&samples.bytes, profile->arena.bytes / TYPICAL_SHRINKING);
    add_records(&samples, profile);
    ph_profile_clear_records(profile);
    return samples;
}

void ph_encoded_samples_clear(ph_encoded_samples *samples)
{
    ph_buffer_clear(&samples->bytes);
    free(samples->records.items);
    *samples = (ph_encoded_samples){0};
}

typedef struct {
    size_t start;
    uint32_t size; /* 0 without a record */
} place;

typedef struct {
    ph_record_sink sink; /* first, as take_records() gets only this */
    ph_encoded_samples samples;
    PH_ARRAY(place) places; /* in the samples, by context */
    bool saw_repeat;
} encoder;

static bool take_records(ph_record_sink *sink, const ph_profile *profile)
{
    encoder *self = (encoder *)sink;
    ph_delta_records *records = &self->samples.records;
    size_t start = self->samples.bytes.size;
    records->count = 0;
    add_records(&self->samples, profile);
    if (self->samples.bytes.failed || !PH_RESERVE(&self->places, profile->contexts.count))
        return false;
    while (self->places.count < profile->contexts.count)
        self->places.items[self->places.count++] = (place){0};
    for (size_t i = 0; i < records->count; start += records->items[i++].size) {
        place *own = &self->places.items[records->items[i].context];
        self->saw_repeat |= own->size != 0;
        *own = (place){start, records->items[i].size};
    }
    return !self->saw_repeat;
}

/* A delta has its records in the order of their contexts, and a file may not. */
static ph_encoded_samples put_in_order(const encoder *self)
{
    ph_encoded_samples sorted = {.total = self->samples.total, .lines = self->samples.lines};
    ph_buffer_reserve(&sorted.bytes, self->samples.bytes.size);
    for (uint32_t context = 0; context < self->places.count; context++) {
        place found = self->places.items[context];
        ph_put_bytes(&sorted.bytes, self->samples.bytes.data + found.start, found.size);
        if (found.size && !PH_PUSH(&sorted.records, (ph_delta_record){context, found.size}))
            sorted.bytes.failed = true;
    }
    return sorted;
}

static ph_status finish(encoder *self, ph_fragment *read, ph_encoded_samples *samples,
                        ph_error *err)
{
    bool is_whole = !self->places.count;
    if (is_whole || take_records(&self->sink, read->profile)) {
        *samples = is_whole ? ph_encode_samples(read->profile) : put_in_order(self);
        read->report.is_empty = !samples->total;
        if (!is_whole)
            ph_profile_clear_records(read->profile);
        if (!samples->bytes.failed)
            return PH_OK;
    }
    ph_encoded_samples_clear(samples);
    ph_profile_free(read->profile);
    read->profile = NULL;
    return ph_fail_memory(err);
}

ph_status ph_fragment_read_encoded(const void *data, size_t size, const ph_limits *limits,
                                   ph_fragment *out, ph_encoded_samples *samples, ph_error *err)
{
    *samples = (ph_encoded_samples){0};
    encoder early = {.sink = {take_records}};
    const ph_read_options options = {limits, .takes_addresses = true, .sink = &early.sink};
    ph_status status = ph_fragment_read_with(data, size, &options, out, err);
    if (status == PH_OK)
        status = finish(&early, out, samples, err);
    ph_encoded_samples_clear(&early.samples);
    free(early.places.items);
    if (!early.saw_repeat)
        return status;

    /* The two records of a context must be added up before either is encoded. */
    status = ph_fragment_read_with_addresses(data, size, limits, out, err);
    return status == PH_OK ? finish(&(encoder){0}, out, samples, err) : status;
}
