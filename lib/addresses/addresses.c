#include "addresses/addresses.h"

#include "base/count.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_RANGE = 0xfffe };

static ph_trace without_faults(ph_trace trace)
{
    if (trace.end < trace.to || trace.end - trace.to > LONGEST_RANGE)
        trace.end = 0;
    if ((trace.from > trace.to ? trace.from - trace.to : trace.to - trace.from) > INT32_MAX)
        trace.from = 0;
    return trace;
}

bool ph_traces_add(ph_traces *traces, ph_trace trace)
{
    if (!trace.to || !trace.count)
        return true;
    trace = without_faults(trace);
    ph_index_search search = {.hash = ph_hash_pair(trace.from, trace.to ^ trace.end << 32)};
    for (uint32_t id; (id = ph_index_next(&traces->index, &search)) != PH_NONE;) {
        ph_trace *known = &traces->items[id];
        if (known->from == trace.from && known->to == trace.to && known->end == trace.end) {
            known->count = ph_count_add(known->count, trace.count);
            return true;
        }
    }
    return PH_RESERVE(traces, traces->count + 1) &&
           ph_index_add(&traces->index, search.hash, (uint32_t)traces->count) &&
           PH_PUSH(traces, trace);
}

static ph_binary_addresses *find_or_add(ph_addresses *addresses, const char *build_id)
{
    ph_index_search search = {.hash = ph_hash_bytes(build_id, strlen(build_id))};
    for (uint32_t id; (id = ph_index_next(&addresses->index, &search)) != PH_NONE;) {
        if (strcmp(addresses->items[id].build_id, build_id) == 0)
            return &addresses->items[id];
    }
    char *copy = strdup(build_id);
    if (!copy || !PH_RESERVE(addresses, addresses->count + 1) ||
        !ph_index_add(&addresses->index, search.hash, (uint32_t)addresses->count)) {
        free(copy);
        return NULL;
    }
    addresses->items[addresses->count] = (ph_binary_addresses){.build_id = copy};
    return &addresses->items[addresses->count++];
}

ph_binary_addresses *ph_addresses_binary(ph_addresses *addresses, const char *build_id,
                                         const char *name)
{
    ph_binary_addresses *binary = find_or_add(addresses, build_id);
    if (!binary || (binary->name && strcmp(binary->name, name) <= 0))
        return binary;
    free(binary->name);
    binary->name = strdup(name);
    return binary->name ? binary : NULL;
}

static int compare_traces(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_trace *a = left;
    const ph_trace *b = right;
    if (a->to != b->to)
        return ph_compare(a->to, b->to);
    return a->end != b->end ? ph_compare(a->end, b->end) : ph_compare(a->from, b->from);
}

static int compare_binaries(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_binary_addresses *a = left;
    const ph_binary_addresses *b = right;
    return strcmp(a->build_id, b->build_id);
}

void ph_addresses_sort(ph_addresses *addresses)
{
    PH_SORT(addresses, compare_binaries, NULL);
    ph_index_clear(&addresses->index);
    for (size_t i = 0; i < addresses->count; i++) {
        for (size_t kind = 0; kind < PH_TRACE_KINDS; kind++) {
            ph_traces *traces = &addresses->items[i].traces[kind];
            PH_SORT(traces, compare_traces, NULL);
            ph_index_clear(&traces->index);
        }
    }
}

void ph_addresses_clear(ph_addresses *addresses)
{
    for (size_t i = 0; i < addresses->count; i++) {
        ph_binary_addresses *binary = &addresses->items[i];
        free(binary->build_id);
        free(binary->name);
        for (size_t kind = 0; kind < PH_TRACE_KINDS; kind++) {
            free(binary->traces[kind].items);
            ph_index_clear(&binary->traces[kind].index);
        }
    }
    free(addresses->items);
    ph_index_clear(&addresses->index);
    *addresses = (ph_addresses){0};
}

bool ph_is_build_id(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (!(text[i] >= '0' && text[i] <= '9') && !(text[i] >= 'a' && text[i] <= 'f'))
            return false;
    }
    return length && length % 2 == 0 && length <= PH_MAX_BUILD_ID_DIGITS;
}
