/* pprof_write.c: each line count as a stack. docs/reference/pprof-format.md has the rules.
 *
 * Messages that follow one another read as one, so each part goes out as a profile of its own.
 * Functions have their names' ranks as ids, and locations are numbered as they are first used. */
#include "formats/container/zlib_stream.h"
#include "formats/pprof/pprof.h"
#include "model/path.h"

#include <pprof.pb-c.h>
#include <stdlib.h>

enum { FLUSH_AT = 64 * 1024, MAPPING_ID = 1 };

enum {
    EMPTY_STRING,
    SAMPLES_STRING,
    COUNT_STRING,
    CPU_STRING,
    NANOSECONDS_STRING,
    FIRST_NAME_STRING
};

/* Go's compiler sees no call between two frames at one address. So that a function can call itself
 * from the line that it is sampled in, a place is one location as a leaf and another as a caller.
 */
typedef enum { AS_CALLER, AS_LEAF, ROLES } role;

typedef struct {
    uint32_t as[ROLES]; /* 0 until it is used */
} location_ids;

typedef struct {
    uint32_t name;
    uint32_t offset;
    bool inlined; /* into the frame after it */
} frame;

typedef struct {
    ph_writer *writer;
    ph_status status;
    ph_buffer plain;
    ph_buffer packed;
    ph_gzip *gzip;
    size_t sample_types; /* counts, and times unless they would overflow */

    /* A location is a frame, with the one that it is inlined into as its parent. */
    ph_contexts places;
    PH_ARRAY(location_ids) place_ids; /* by place */
    ph_id_list locations;             /* places, by id from 1 */
    PH_ARRAY(frame) frames;
    PH_ARRAY(uint64_t) stack;
    int64_t *lowest_offsets; /* by name id; at most 0 */
} encoder;

static bool allocated(encoder *e, bool success)
{
    if (!success && e->status == PH_OK)
        e->status = ph_fail_memory(e->writer->err);
    return e->status == PH_OK;
}

static void flush(encoder *e, bool is_last)
{
    if (e->status != PH_OK)
        return;
    ph_gzip_put(e->gzip, &e->packed, e->plain.data, e->plain.size, is_last);
    e->plain.size = 0;
    e->status = ph_writer_flush(e->writer, &e->packed);
}

static void put_part(encoder *e, const Pprof__Profile *part)
{
    if (allocated(e, ph_buffer_reserve(&e->plain, pprof__profile__get_packed_size(part))))
        e->plain.size += pprof__profile__pack(part, e->plain.data + e->plain.size);
    if (e->plain.size >= FLUSH_AT)
        flush(e, false);
}

/* Lines above a function's first have wrapped, at 2^16 or at 2^32. */
static int64_t signed_offset(uint32_t offset)
{
    return offset <= UINT16_MAX ? (int16_t)offset : (int32_t)offset;
}

static uint32_t place_of(encoder *e, uint32_t outer, frame at)
{
    uint32_t place = ph_contexts_intern(&e->places, outer, ph_location_at(at.offset, 0), at.name);
    if (!allocated(e, place != PH_NONE && (place < e->place_ids.count ||
                                           PH_PUSH(&e->place_ids, (location_ids){{0}}))))
        return PH_NONE;
    if (signed_offset(at.offset) < e->lowest_offsets[at.name])
        e->lowest_offsets[at.name] = signed_offset(at.offset);
    return place;
}

static void push_location(encoder *e, uint32_t place, role as)
{
    if (e->status != PH_OK)
        return;
    uint32_t *id = &e->place_ids.items[place].as[as];
    if (!*id && allocated(e, PH_PUSH(&e->locations, place)))
        *id = (uint32_t)e->locations.count;
    allocated(e, PH_PUSH(&e->stack, *id));
}

/* Leaves on the stack a gap for a callee, a gap for the node's own location, and the locations of
 * its callers. Returns the place that the node is inlined into, or PH_NONE. */
static uint32_t stack_callers(encoder *e, const ph_node *node)
{
    const ph_profile *profile = e->writer->profile;
    e->frames.count = e->stack.count = 0;
    ph_location site = 0;
    for (ph_path path = ph_path_to(node);; path = ph_path_caller(profile, path)) {
        const ph_node *instance = ph_path_node(profile, path);
        bool has_caller = ph_path_has_caller(profile, path);
        bool inlined = path.inlinee || (instance && instance->attributes & PH_WAS_INLINED);
        frame at = {ph_path_name(profile, path), ph_location_offset(site), inlined && has_caller};
        if (!allocated(e, PH_PUSH(&e->frames, at)) || !has_caller)
            break;
        site = path.inlinee ? path.inlinee->site : profile->contexts.items[path.context].site;
    }

    allocated(e, PH_PUSH(&e->stack, 0) && PH_PUSH(&e->stack, 0));
    uint32_t inlined_into = PH_NONE;
    for (size_t first = 0, last = 0; first < e->frames.count && e->status == PH_OK;
         first = ++last) {
        while (e->frames.items[last].inlined)
            last++;
        uint32_t place = PH_NONE;
        for (size_t i = last; i >= first && i > 0; i--)
            place = place_of(e, place, e->frames.items[i]);
        if (first == 0)
            inlined_into = place;
        else
            push_location(e, place, AS_CALLER);
    }
    return inlined_into;
}

static void fill_gap(encoder *e, size_t gap, uint32_t place, role as)
{
    push_location(e, place, as);
    if (e->status == PH_OK)
        e->stack.items[gap] = e->stack.items[--e->stack.count];
}

static void put_sample(encoder *e, size_t leaf, uint64_t count)
{
    int64_t values[] = {(int64_t)count, (int64_t)(count * PH_PPROF_COUNT_NANOSECONDS)};
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.n_location_id = e->stack.count - leaf;
    sample.location_id = e->stack.items + leaf;
    sample.n_value = e->sample_types;
    sample.value = values;
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.n_sample = 1;
    part.sample = (Pprof__Sample *[]){&sample};
    put_part(e, &part);
}

/* A call that has a context of its own shows in that context's stacks. */
static bool needs_stack(const ph_profile *profile, const ph_node *node, const ph_entry *target)
{
    uint32_t child =
        profile->flags & PH_CONTEXTS
            ? ph_contexts_find(&profile->contexts, node->context, target->location, target->name)
            : PH_NONE;
    return target->count && (child == PH_NONE || !profile->contexts.items[child].record);
}

static void put_line(encoder *e, const ph_node *node, uint32_t inlined_into, const ph_entry *line)
{
    enum { CALLEE_GAP, OWN_GAP };
    ph_writer *w = e->writer;
    const ph_entry *end = line + 1;
    while (end != ph_node_end(node) && end->kind == PH_TARGET)
        end++;
    if (!line->count && end == line + 1)
        return;
    frame own = {.name = node->name, .offset = ph_location_offset(line->location)};
    uint32_t place = place_of(e, inlined_into, own);

    uint64_t left = line->count;
    size_t base = ph_writer_sort_entries(w, line + 1, end, PH_TARGET);
    for (size_t i = base; i < w->sorted_entries.count && e->status == PH_OK; i++) {
        const ph_entry *target = w->sorted_entries.items[i];
        if (!needs_stack(w->profile, node, target))
            continue;
        fill_gap(e, OWN_GAP, place, AS_CALLER);
        fill_gap(e, CALLEE_GAP, place_of(e, PH_NONE, (frame){.name = target->name}), AS_LEAF);
        put_sample(e, CALLEE_GAP, target->count);
        left = ph_count_less(left, target->count);
    }
    w->sorted_entries.count = base;
    if (left)
        fill_gap(e, OWN_GAP, place, AS_LEAF);
    if (left && e->status == PH_OK)
        put_sample(e, OWN_GAP, left);
}

static void put_node(encoder *e, const ph_node *node)
{
    ph_writer *w = e->writer;
    uint32_t inlined_into = stack_callers(e, node);
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_LINE && e->status == PH_OK)
            put_line(e, node, inlined_into, entry);
    }
    size_t base = ph_writer_sort_entries(w, node->entries, ph_node_end(node), PH_INLINEE);
    for (size_t i = base; i < w->sorted_entries.count && e->status == PH_OK; i++)
        put_node(e, w->sorted_entries.items[i]->inlinee);
    w->sorted_entries.count = base;
}

/* The real one is not kept. Go takes 0 for none, and pprof no line below 1. */
static int64_t start_line_of(const encoder *e, uint32_t name)
{
    return 1 - e->lowest_offsets[name];
}

static void put_locations(encoder *e)
{
    PH_ARRAY(Pprof__Line) lines = {0};
    PH_ARRAY(Pprof__Line *) pointers = {0};
    for (size_t i = 0; i < e->locations.count && e->status == PH_OK; i++) {
        lines.count = pointers.count = 0;
        for (uint32_t at = e->locations.items[i]; at != PH_NONE; at = e->places.items[at].parent) {
            const ph_context *place = &e->places.items[at];
            Pprof__Line line = PPROF__LINE__INIT;
            line.function_id = (uint64_t)e->writer->name_ranks[place->name] + 1;
            line.line =
                start_line_of(e, place->name) + signed_offset(ph_location_offset(place->site));
            allocated(e, PH_PUSH(&lines, line));
        }
        for (size_t k = 0; k < lines.count; k++)
            allocated(e, PH_PUSH(&pointers, &lines.items[k]));
        Pprof__Location location = PPROF__LOCATION__INIT;
        location.id = location.address = i + 1;
        location.mapping_id = MAPPING_ID;
        location.n_line = pointers.count;
        location.line = pointers.items;
        Pprof__Profile part = PPROF__PROFILE__INIT;
        part.n_location = 1;
        part.location = (Pprof__Location *[]){&location};
        put_part(e, &part);
    }
    free(lines.items);
    free((void *)pointers.items);
}

static void put_functions(encoder *e)
{
    const ph_id_list *names = &e->writer->names;
    for (size_t rank = 0; rank < names->count && e->status == PH_OK; rank++) {
        Pprof__Function function = PPROF__FUNCTION__INIT;
        function.id = rank + 1;
        function.name = function.system_name = FIRST_NAME_STRING + rank;
        function.start_line = start_line_of(e, names->items[rank]);
        Pprof__Profile part = PPROF__PROFILE__INIT;
        part.n_function = 1;
        part.function = (Pprof__Function *[]){&function};
        put_part(e, &part);
    }
}

static void put_string(encoder *e, const char *text)
{
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.n_string_table = 1;
    part.string_table = &(ProtobufCBinaryData){strlen(text), (uint8_t *)text};
    put_part(e, &part);
}

static void put_strings(encoder *e)
{
    static const char *const fixed[] = {[EMPTY_STRING] = "",
                                        [SAMPLES_STRING] = "samples",
                                        [COUNT_STRING] = "count",
                                        [CPU_STRING] = "cpu",
                                        [NANOSECONDS_STRING] = "nanoseconds"};
    const ph_writer *w = e->writer;
    for (size_t i = 0; i < PH_LENGTH(fixed); i++)
        put_string(e, fixed[i]);
    for (size_t rank = 0; rank < w->names.count && e->status == PH_OK; rank++)
        put_string(e, w->profile->names.items[w->names.items[rank]].text);
}

/* The types are those of Go's own profiles, as pprof merges only files that agree in them. */
static void put_header(encoder *e)
{
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = SAMPLES_STRING;
    type.unit = COUNT_STRING;
    Pprof__ValueType time = PPROF__VALUE_TYPE__INIT;
    time.type = CPU_STRING;
    time.unit = NANOSECONDS_STRING;
    /* It keeps pprof from looking for a binary to take symbols from. */
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = MAPPING_ID;
    mapping.has_functions = mapping.has_line_numbers = mapping.has_inline_frames = true;
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.period_type = &time;
    part.period = PH_PPROF_COUNT_NANOSECONDS;
    part.n_sample_type = e->sample_types;
    part.sample_type = (Pprof__ValueType *[]){&type, &time};
    part.n_mapping = 1;
    part.mapping = (Pprof__Mapping *[]){&mapping};
    put_part(e, &part);
}

static uint64_t counts_in(const ph_node *node)
{
    uint64_t sum = 0;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind != PH_VTABLE)
            sum = ph_count_add(sum, entry->kind == PH_INLINEE ? counts_in(entry->inlinee)
                                                              : entry->count);
    }
    return sum;
}

ph_status ph_write_pprof(ph_writer *w)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < w->records.count; i++)
        sum = ph_count_add(sum, counts_in(ph_writer_record(w, i)));
    if (sum > INT64_MAX)
        return ph_fail(w->err, PH_EUNSUPPORTED,
                       "the pprof format cannot hold counts that add up to 2^63 or more: use "
                       "extbinary, or a workload weight below 1");

    encoder e = {.writer = w,
                 .gzip = ph_gzip_new(),
                 .sample_types = sum <= INT64_MAX / PH_PPROF_COUNT_NANOSECONDS ? 2 : 1,
                 .lowest_offsets = calloc(w->profile->names.count + 1, sizeof *e.lowest_offsets)};
    if (e.gzip && e.lowest_offsets) {
        put_header(&e);
        /* In this order neighbours share most of their stacks, which compresses well. */
        for (size_t i = 0; i < w->contexts.count && e.status == PH_OK; i++)
            put_node(&e, w->profile->contexts.items[w->contexts.items[i]].record);
        put_locations(&e);
        put_functions(&e);
        put_strings(&e);
        flush(&e, true);
    } else {
        e.status = ph_fail_memory(w->err);
    }
    ph_gzip_free(e.gzip);
    ph_buffer_clear(&e.plain);
    ph_buffer_clear(&e.packed);
    ph_contexts_clear(&e.places);
    free(e.place_ids.items);
    free(e.locations.items);
    free(e.frames.items);
    free(e.stack.items);
    free(e.lowest_offsets);
    return e.status;
}
