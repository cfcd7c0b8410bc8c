/* A trace is a vtable entry, which alone may have any location and needs no line:
 *
 *   offset         (to - the page's first address) << 16 | (end - to + 1, or 0 without an end)
 *   discriminator  from - to + 2^31, or 0 from outside */
#include "addresses/records.h"

#include "model/profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAGE_BITS = 16, IN_PAGE = (1 << PAGE_BITS) - 1 };

#define NO_DISTANCE (UINT64_C(1) << 31)

static const char kind_letters[PH_TRACE_KINDS] = {'T', 'S', 'C'};

bool ph_has_address_names(const ph_names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        if (ph_is_address_name(&names->items[i]))
            return true;
    }
    return false;
}

bool ph_address_name_parse(const ph_name *name, ph_address_page *out)
{
    if (!ph_is_address_name(name))
        return false;
    const char *at = name->text + strlen(PH_ADDRESS_PREFIX);
    const char *letter = memchr(kind_letters, *at, PH_TRACE_KINDS);
    if (!letter || at[1] != ' ')
        return false;
    const char *id = at + 2;
    size_t digits = strcspn(id, " ");
    if (!id[digits] || !ph_is_build_id(id, digits))
        return false;
    char *end;
    uint64_t page = strtoull(id + digits + 1, &end, 16);
    *out = (ph_address_page){(ph_trace_kind)(letter - kind_letters), page << PAGE_BITS,
                             .binary = end + 1};
    memcpy(out->build_id, id, digits);
    return *end == ' ' && end[1] && strlen(end + 1) <= PH_MAX_BINARY_NAME;
}

static ph_location location_of(const ph_trace *trace)
{
    uint64_t length = trace->end ? trace->end - trace->to + 1 : 0;
    uint64_t distance = trace->from ? trace->from - trace->to + NO_DISTANCE : 0;
    return ph_location_at((uint32_t)((trace->to & IN_PAGE) << PAGE_BITS | length),
                          (uint32_t)distance);
}

static ph_trace trace_of(uint64_t first_address, const ph_entry *entry)
{
    uint64_t to = first_address + (ph_location_offset(entry->location) >> PAGE_BITS);
    uint64_t length = ph_location_offset(entry->location) & IN_PAGE;
    uint64_t distance = ph_location_discriminator(entry->location);
    return (ph_trace){distance ? to + distance - NO_DISTANCE : 0, to, length ? to + length - 1 : 0,
                      entry->count};
}

/* A range ends with the start of its last instruction, and this is a usual length of one. */
enum { INSTRUCTION_BYTES = 4 };

static uint64_t estimate(const ph_trace *trace)
{
    uint64_t bytes = trace->end ? trace->end - trace->to + INSTRUCTION_BYTES : 0;
    return ph_count_scale(trace->count, (ph_weight){bytes, 1});
}

static ph_node *new_page(ph_profile *profile, const ph_binary_addresses *binary, ph_trace_kind kind,
                         uint64_t page)
{
    char text[sizeof PH_ADDRESS_PREFIX + PH_MAX_BUILD_ID_DIGITS + PH_MAX_BINARY_NAME + 32];
    snprintf(text, sizeof text, PH_ADDRESS_PREFIX "%c %s %" PRIx64 " %s", kind_letters[kind],
             binary->build_id, page, binary->name);
    uint32_t name = ph_names_intern(&profile->names, text, strlen(text));
    uint32_t context =
        name == PH_NONE ? PH_NONE : ph_contexts_intern(&profile->contexts, PH_NONE, 0, name);
    return context == PH_NONE ? NULL : ph_node_new_record(profile, context);
}

static bool add_page(ph_profile *profile, const ph_binary_addresses *binary, ph_trace_kind kind,
                     const ph_trace *traces, size_t count)
{
    ph_node *record = new_page(profile, binary, kind, traces->to >> PAGE_BITS);
    if (!record || !ph_node_reserve(profile, record, count))
        return false;
    for (const ph_trace *trace = traces; trace < traces + count; trace++) {
        ph_node_append(profile, record,
                       (ph_entry){location_of(trace), record->name, PH_VTABLE, {trace->count}});
        if (kind != PH_CONVERTED_TRACES)
            ph_profile_accumulate(profile, &record->total, estimate(trace));
    }
    return ph_node_settle(profile, record) == PH_OK && ph_profile_adopt(profile, record) == PH_OK;
}

static bool add_pages(ph_profile *profile, const ph_binary_addresses *binary, ph_trace_kind kind)
{
    const ph_traces *traces = &binary->traces[kind];
    for (size_t first = 0, end = 0; first < traces->count; first = end) {
        while (end < traces->count &&
               traces->items[end].to >> PAGE_BITS == traces->items[first].to >> PAGE_BITS)
            end++;
        if (!add_page(profile, binary, kind, &traces->items[first], end - first))
            return false;
    }
    return true;
}

ph_status ph_addresses_to_records(const ph_addresses *addresses, ph_profile *profile)
{
    for (size_t i = 0; i < addresses->count; i++) {
        for (ph_trace_kind kind = 0; kind < PH_TRACE_KINDS; kind++) {
            if (!add_pages(profile, &addresses->items[i], kind))
                return PH_ENOMEM;
        }
    }
    return ph_profile_settle(profile);
}

ph_status ph_addresses_from_records(const ph_profile *profile, ph_addresses *addresses)
{
    for (size_t i = 0; i < profile->contexts.count; i++) {
        const ph_node *record = profile->contexts.items[i].record;
        ph_address_page page;
        if (!record || !ph_address_name_parse(&profile->names.items[record->name], &page))
            continue;
        ph_binary_addresses *binary = ph_addresses_binary(addresses, page.build_id, page.binary);
        if (!binary)
            return PH_ENOMEM;
        PH_EACH_ENTRY (entry, record) {
            if (entry->kind == PH_VTABLE &&
                !ph_traces_add(&binary->traces[page.kind], trace_of(page.first_address, entry)))
                return PH_ENOMEM;
        }
    }
    return PH_OK;
}

uint64_t ph_address_records_branches(const ph_profile *profile)
{
    uint64_t branches = 0;
    for (size_t i = 0; i < profile->contexts.count; i++) {
        const ph_node *record = profile->contexts.items[i].record;
        ph_address_page page;
        if (!record || !ph_address_name_parse(&profile->names.items[record->name], &page) ||
            page.kind != PH_TRACES)
            continue;
        PH_EACH_ENTRY (entry, record)
            branches = ph_count_add(branches, entry->count);
    }
    return branches;
}
