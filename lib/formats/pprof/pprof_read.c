/* pprof_read.c: from the stacks of a CPU profile to contexts. docs/reference/pprof-format.md has
 * the rules. */
#include "formats/pprof/pprof.h"
#include "formats/pprof/pprof_file.h"

#include <strings.h>
#include <xxhash.h>

#define UNKNOWN_NAME "<unknown>"

/* One byte of a stack can stand for a long chain of inlined frames. Real files have under one frame
 * a byte. */
enum { FRAMES_PER_BYTE = 16, FRAMES_OF_ANY_FILE = 1 << 18 };

typedef struct {
    ph_pprof_file file;
    ph_profile *profile;
    size_t column;        /* of a sample's values */
    uint64_t nanoseconds; /* that 1 of that value stands for */
    uint64_t carried;     /* time that has not made a whole count yet */
    size_t frames_left;
    uint32_t unknown; /* the name for frames without one, once there is such a frame */
    bool has_symbols;
    bool has_start_lines;
} stack_reader;

static bool equals(const ph_pprof_string *string, const char *word)
{
    return string->length == strlen(word) && strncasecmp(string->text, word, string->length) == 0;
}

typedef struct {
    const ph_pprof_string *type;
    const ph_pprof_string *unit;
} value_type;

static bool next_type(ph_pprof_file *file, ph_cursor *span, unsigned number, value_type *out)
{
    const Pprof__ValueType *message = ph_pprof_next(file, span, number);
    return message && (out->type = ph_pprof_string_at(file, message->type)) &&
           (out->unit = ph_pprof_string_at(file, message->unit));
}

static bool refuse_type(ph_pprof_file *file, value_type found)
{
    return ph_pprof_fail(file, PH_EFORMAT,
                         "the pprof profile is not of CPU samples: it measures '%s' in '%s'",
                         ph_excerpt_of(found.type->text, found.type->length).text,
                         ph_excerpt_of(found.unit->text, found.unit->length).text);
}

static const Pprof__Sample *next_sample(stack_reader *r, ph_cursor *span)
{
    const Pprof__Sample *sample = ph_pprof_next(&r->file, span, PH_PPROF_SAMPLE);
    if (!sample)
        return NULL;
    size_t types = r->file.counts[PH_PPROF_SAMPLE_TYPE];
    if (sample->n_value != types)
        (void)ph_pprof_fail(&r->file, PH_EFORMAT, "a sample has %zu values for %zu sample types",
                            sample->n_value, types);
    else if (sample->value[r->column] < 0)
        (void)ph_pprof_fail(&r->file, PH_EFORMAT,
                            "a sample is negative, as in a difference of two profiles");
    return r->file.status == PH_OK ? sample : NULL;
}

/* The nanoseconds in its unit, or 0 if it is not CPU time. */
static uint64_t cpu_time_unit(value_type found)
{
    static const char *const units[] = {"nanoseconds", "microseconds", "milliseconds", "seconds"};
    uint64_t nanoseconds = 1;
    for (size_t i = 0; i < PH_LENGTH(units); i++, nanoseconds *= 1000) {
        if (equals(found.type, "cpu") && equals(found.unit, units[i]))
            return nanoseconds;
    }
    return 0;
}

/* Some writers put 0 or 1 where they do not know the period. */
static uint64_t plausible_period(const ph_pprof_file *file, uint64_t unit)
{
    enum { SHORTEST_PLAUSIBLE = 10 * 1000 };
    uint64_t period = ph_count_scale(file->period, (ph_weight){unit, 1});
    return period >= SHORTEST_PLAUSIBLE ? period : PH_PPROF_COUNT_NANOSECONDS;
}

static bool choose_column(stack_reader *r)
{
    ph_pprof_file *file = &r->file;
    size_t counts = SIZE_MAX;
    size_t times = SIZE_MAX;
    value_type found;
    value_type other = {0};
    ph_cursor span = file->spans[PH_PPROF_SAMPLE_TYPE];
    for (size_t i = 0; next_type(file, &span, PH_PPROF_SAMPLE_TYPE, &found); i++) {
        if (equals(found.type, "samples") && equals(found.unit, "count"))
            counts = i;
        else if (!cpu_time_unit(found))
            other = found;
        else if (times == SIZE_MAX) {
            times = i;
            r->nanoseconds = cpu_time_unit(found);
        }
    }
    /* Wall-clock profiles count samples too; the period tells what of. */
    uint64_t period_unit = 0;
    span = file->spans[PH_PPROF_PERIOD_TYPE];
    if (next_type(file, &span, PH_PPROF_PERIOD_TYPE, &found) && found.type->length &&
        counts != SIZE_MAX) {
        other = equals(found.type, "cpu") ? (value_type){0} : found;
        period_unit = cpu_time_unit(found);
    }
    if (file->status != PH_OK)
        return false;
    if (times == SIZE_MAX && other.type)
        return refuse_type(file, other);
    if (times == SIZE_MAX && counts == SIZE_MAX)
        return ph_pprof_fail(file, PH_EFORMAT,
                             "the pprof data is truncated or damaged: it has no sample type");
    /* Times come first: a merge of files with different periods declares only one of them. */
    r->column = times != SIZE_MAX ? times : counts;
    if (times == SIZE_MAX)
        r->nanoseconds = plausible_period(file, period_unit);
    return true;
}

/* What rounding leaves over goes to the next sample, so the file keeps its total time. */
static uint64_t count_of(stack_reader *r, uint64_t value)
{
    ph_uint128 time = (ph_uint128)value * r->nanoseconds + r->carried;
    ph_uint128 count = time / PH_PPROF_COUNT_NANOSECONDS;
    r->carried = (uint64_t)(time - count * PH_PPROF_COUNT_NANOSECONDS);
    return count > UINT64_MAX ? UINT64_MAX : (uint64_t)count;
}

/* A stack, as far as it has been followed from its root. */
typedef struct {
    uint64_t count;
    uint32_t context;
    ph_location site;
    size_t depth;
    bool is_unsymbolized; /* some frame lacks a symbol or a start line */
} stack_position;

static bool enter(stack_reader *r, stack_position *at, const ph_pprof_frame *frame)
{
    uint32_t name = frame->name;
    r->has_symbols |= name != PH_NONE;
    r->has_start_lines |= frame->has_start_line;
    at->is_unsymbolized |= !frame->has_start_line;
    if (name == PH_NONE && r->unknown == PH_NONE)
        r->unknown = ph_names_intern(&r->profile->names, UNKNOWN_NAME, strlen(UNKNOWN_NAME));
    if (name == PH_NONE && (name = r->unknown) == PH_NONE)
        return false;
    at->context = ph_contexts_intern(&r->profile->contexts, at->context, at->site, name);
    at->site = ph_location_at(frame->offset, 0);
    return at->context != PH_NONE;
}

/* `callees` is the number of the stack's locations that come after this one. */
static bool descend(stack_reader *r, stack_position *at, const ph_pprof_location *location,
                    size_t callees)
{
    at->depth += location->count;
    if (at->depth > r->file.reader->limits.max_depth)
        return ph_pprof_fail(&r->file, PH_ELIMIT, "the depth of a stack is over the limit of %zu",
                             r->file.reader->limits.max_depth);
    if (location->count > r->frames_left)
        return ph_pprof_fail(&r->file, PH_ELIMIT,
                             "the stacks are over the limit of %d frames for each byte of the file",
                             FRAMES_PER_BYTE);
    r->frames_left -= location->count;

    for (size_t i = location->count; i-- > 0;) {
        if (!enter(r, at, &location->frames[i]))
            return ph_pprof_fail_memory(&r->file);
        /* As Go's compiler does, weigh only the calls within the last two machine frames: those
         * further up may have been made just once. */
        bool inlined = i + 1 < location->count;
        if (callees > (inlined ? 1U : 0U))
            continue;
        ph_node *record = ph_record_variant(r->profile, at->context, 0);
        if (!record)
            return ph_pprof_fail_memory(&r->file);
        ph_profile_accumulate(r->profile, &record->head, at->count);
        record->attributes |= inlined ? PH_WAS_INLINED : 0U;
    }
    return true;
}

static bool add_stack(stack_reader *r, const Pprof__Sample *sample, uint64_t count)
{
    static const ph_pprof_frame no_frame = {.name = PH_NONE};
    static const ph_pprof_location nowhere = {.frames = &no_frame, .count = 1};
    ph_profile *profile = r->profile;
    stack_position at = {.count = count, .context = PH_NONE};
    if (!sample->n_location_id && !descend(r, &at, &nowhere, 0))
        return false;
    for (size_t i = sample->n_location_id; i-- > 0;) {
        const ph_pprof_location *location = ph_pprof_location_of(&r->file, sample->location_id[i]);
        if (!location || !descend(r, &at, location, i))
            return false;
    }
    if (at.is_unsymbolized)
        r->file.reader->report.unsymbolized_samples =
            ph_count_add(r->file.reader->report.unsymbolized_samples, count);

    ph_node *leaf = profile->contexts.items[at.context].record;
    ph_profile_accumulate(profile, &leaf->total, count);
    uint32_t hint = 0;
    ph_entry *line = ph_node_upsert(profile, leaf, (ph_entry){.location = at.site}, &hint);
    if (line)
        ph_profile_accumulate(profile, &line->count, count);
    /* Contexts without a record take no memory in the arena. */
    size_t held = r->file.tables.bytes + ph_contexts_bytes(&profile->contexts);
    profile->arena.hit_limit |= profile->arena.bytes + held > profile->arena.limit;
    return (line && !profile->arena.hit_limit) || ph_pprof_fail_memory(&r->file);
}

static bool read_samples(stack_reader *r)
{
    ph_cursor span = r->file.spans[PH_PPROF_SAMPLE];
    for (const Pprof__Sample *sample; (sample = next_sample(r, &span));) {
        uint64_t count = count_of(r, (uint64_t)sample->value[r->column]);
        if (count && !add_stack(r, sample, count))
            return false;
    }
    return r->file.status == PH_OK &&
           (ph_profile_settle(r->profile) == PH_OK || ph_pprof_fail_memory(&r->file));
}

static void check_symbols(stack_reader *r)
{
    if (!r->profile->records || r->has_start_lines)
        return;
    r->file.place = r->file.spans[r->has_symbols ? PH_PPROF_FUNCTION : PH_PPROF_SAMPLE].at;
    (void)ph_pprof_fail(&r->file, PH_EFORMAT, "the pprof profile has no %s",
                        r->has_symbols
                            ? "start lines of functions, from which offsets count: Go writes them "
                              "from version 1.20 on"
                            : "symbols: add them with `pprof -proto BINARY FILE`");
}

ph_status ph_read_pprof(ph_reader *reader, const void *data, size_t size)
{
    stack_reader r = {.file = {.reader = reader, .data = data, .size = size},
                      .profile = reader->profile,
                      .frames_left = FRAMES_OF_ANY_FILE + size * FRAMES_PER_BYTE,
                      .unknown = PH_NONE};
    /* Each file starts rounding elsewhere, or many short ones would all round the same way. */
    r.carried = XXH3_64bits(data, size) % PH_PPROF_COUNT_NANOSECONDS;
    r.profile->flags |= PH_CONTEXTS;
    if (ph_pprof_open(&r.file) && choose_column(&r) && read_samples(&r))
        check_symbols(&r);
    ph_pprof_close(&r.file);
    return r.file.status;
}
