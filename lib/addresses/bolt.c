/* bolt.c: BOLT takes the ELF file's virtual addresses as they are, for programs, PIEs and shared
 * libraries with any image base, and 0 for a place outside the file. It finds returns itself. */
#include "addresses/bolt.h"

#include "base/count.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const ph_trace_kind branch_kinds[] = {PH_TRACES, PH_CONVERTED_TRACES};

uint64_t ph_bolt_branches(const ph_binary_addresses *binary)
{
    uint64_t sum = 0;
    for (size_t kind = 0; kind < PH_LENGTH(branch_kinds); kind++) {
        const ph_traces *traces = &binary->traces[branch_kinds[kind]];
        for (size_t i = 0; i < traces->count; i++)
            sum = ph_count_add(sum, traces->items[i].count);
    }
    return sum;
}

const ph_binary_addresses *ph_bolt_choose(const ph_addresses *addresses, const char *wanted,
                                          const char *build)
{
    const char *build_id = wanted ? wanted : build;
    const ph_binary_addresses *last = NULL;
    size_t candidates = 0;
    for (size_t i = 0; i < addresses->count; i++) {
        if (!ph_bolt_branches(&addresses->items[i]))
            continue;
        last = &addresses->items[i];
        if (build_id && strcmp(last->build_id, build_id) == 0)
            return last;
        candidates++;
    }
    return !wanted && candidates == 1 ? last : NULL;
}

static bool write_trace(const ph_trace *trace, ph_sink sink, void *closure)
{
    /* BOLT reads signed counts. */
    uint64_t count = trace->count < INT64_MAX ? trace->count : INT64_MAX;
    char line[96];
    /* To BOLT, an end of 0 is out of range. So the branch goes alone, with 0 mispredictions. */
    int length =
        trace->end
            ? snprintf(line, sizeof line, "T %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIu64 "\n",
                       trace->from, trace->to, trace->end, count)
            : snprintf(line, sizeof line, "B %" PRIx64 " %" PRIx64 " %" PRIu64 " 0\n", trace->from,
                       trace->to, count);
    return sink(closure, line, (size_t)length);
}

static bool add_branches(ph_traces *sum, const ph_binary_addresses *binary)
{
    for (size_t kind = 0; kind < PH_LENGTH(branch_kinds); kind++) {
        const ph_traces *traces = &binary->traces[branch_kinds[kind]];
        for (size_t i = 0; i < traces->count; i++) {
            if (!ph_traces_add(sum, traces->items[i]))
                return false;
        }
    }
    return true;
}

ph_status ph_bolt_write(const ph_binary_addresses *binary, ph_sink sink, void *closure)
{
    ph_addresses all = {0};
    ph_binary_addresses *sum = ph_addresses_binary(&all, binary->build_id, binary->name);
    ph_status status = sum && add_branches(&sum->traces[PH_TRACES], binary) ? PH_OK : PH_ENOMEM;
    if (status == PH_OK) {
        ph_addresses_sort(&all);
        const ph_traces *traces = &all.items[0].traces[PH_TRACES];
        for (size_t i = 0; i < traces->count && status == PH_OK; i++)
            status = write_trace(&traces->items[i], sink, closure) ? PH_OK : PH_EIO;
    }
    ph_addresses_clear(&all);
    return status;
}
