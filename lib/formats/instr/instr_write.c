/* instr_write.c: an instrumentation profile as text. The comments in it are llvm-profdata's, so
 * that the two programs' files can be compared. */
#include "formats/instr/instr.h"

#include <stdio.h>

static void put_number(ph_buffer *out, const char *before, uint64_t number)
{
    ph_put_string(out, before);
    ph_put_decimal(out, number);
    ph_put_string(out, "\n");
}

static void put_headers(ph_buffer *out, unsigned flags)
{
    if (flags & PH_INSTR_CS_IR)
        ph_put_string(out, "# CSIR level Instrumentation Flag\n:csir\n");
    else if (flags & PH_INSTR_IR)
        ph_put_string(out, "# IR level Instrumentation Flag\n:ir\n");
    if (flags & PH_INSTR_ENTRY_FIRST)
        ph_put_string(out, "# Always instrument the function entry block\n:entry_first\n");
    if (flags & PH_INSTR_LOOP_ENTRIES)
        ph_put_string(out, "# Always instrument the loop entry blocks\n:instrument_loop_entries\n");
    if (flags & PH_INSTR_BYTE_COVERAGE)
        ph_put_string(out, "# Instrument block coverage\n:single_byte_coverage\n");
}

static void put_traces(ph_buffer *out, const ph_instr_profile *profile)
{
    ph_put_string(out, ":temporal_prof_traces\n");
    put_number(out, "# Num Temporal Profile Traces:\n", profile->traces.count);
    put_number(out, "# Temporal Profile Trace Stream Size:\n", profile->trace_stream_size);
    for (size_t i = 0; i < profile->traces.count; i++) {
        put_number(out, "# Weight:\n", profile->traces.items[i].weight);
        ph_put_string(out, profile->traces.items[i].functions);
        ph_put_string(out, "\n");
    }
    ph_put_string(out, "\n");
}

static void put_bitmap(ph_buffer *out, const ph_instr_record *record)
{
    put_number(out, "# Num Bitmap Bytes:\n$", record->bitmap_size);
    ph_put_string(out, "# Bitmap Byte Values:\n");
    for (size_t i = 0; i < record->bitmap_size; i++) {
        char line[sizeof "0xff\n"];
        snprintf(line, sizeof line, "0x%x\n", record->bitmap[i]);
        ph_put_string(out, line);
    }
    ph_put_string(out, "\n");
}

static void put_site(ph_buffer *out, const ph_instr_site *site)
{
    put_number(out, "", site->count);
    for (size_t i = 0; i < site->count; i++) {
        const ph_instr_value *value = &site->values[i];
        if (value->name)
            ph_put_string(out, value->name);
        else
            ph_put_decimal(out, value->value);
        put_number(out, ":", value->count);
    }
}

static void put_value_profile(ph_buffer *out, const ph_instr_record *record)
{
    static const char *const comments[PH_VALUE_KINDS] = {
        [PH_VALUE_CALL_TARGET] = "# ValueKind = IPVK_IndirectCallTarget:\n",
        [PH_VALUE_MEMORY_SIZE] = "# ValueKind = IPVK_MemOPSize:\n",
        [PH_VALUE_VTABLE] = "# ValueKind = IPVK_VTableTarget:\n",
    };
    size_t kinds = 0;
    for (size_t kind = 0; kind < PH_VALUE_KINDS; kind++)
        kinds += record->site_counts[kind] > 0;
    if (kinds)
        put_number(out, "# Num Value Kinds:\n", kinds);
    for (size_t kind = 0; kind < PH_VALUE_KINDS; kind++) {
        if (!record->site_counts[kind])
            continue;
        put_number(out, comments[kind], kind);
        put_number(out, "# NumValueSites:\n", record->site_counts[kind]);
        for (size_t i = 0; i < record->site_counts[kind]; i++)
            put_site(out, &record->sites[kind][i]);
    }
}

static void put_record(ph_buffer *out, const ph_instr_record *record)
{
    ph_put_string(out, record->name);
    put_number(out, "\n# Func Hash:\n", record->hash);
    put_number(out, "# Num Counters:\n", record->counter_count);
    ph_put_string(out, "# Counter Values:\n");
    for (size_t i = 0; i < record->counter_count; i++)
        put_number(out, "", record->counters[i]);
    if (record->bitmap_size)
        put_bitmap(out, record);
    put_value_profile(out, record);
    ph_put_string(out, "\n");
}

void ph_instr_write(const ph_instr_profile *profile, ph_buffer *out)
{
    put_headers(out, profile->flags);
    if (profile->flags & PH_INSTR_TRACES)
        put_traces(out, profile);
    for (size_t i = 0; i < profile->records.count; i++)
        put_record(out, &profile->records.items[i]);
}
