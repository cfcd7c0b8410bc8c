/* counts.c: what follows from the blocks' frequencies. */
#include "cfg/frequency.h"

#include <string.h>

double ph_frequency_relative(const uint64_t *frequencies, uint32_t block)
{
    return frequencies[0] ? (double)frequencies[block] / (double)frequencies[0] : 0;
}

uint64_t ph_block_count(const uint64_t *frequencies, uint32_t block, uint64_t entry_count)
{
    if (!frequencies[0])
        return 0;
    return ph_count_scale(entry_count, (ph_weight){frequencies[block], frequencies[0]});
}

void ph_frequency_set(uint64_t *frequencies, uint32_t block, uint64_t frequency,
                      const uint32_t *others, size_t other_count)
{
    uint64_t before = frequencies[block];
    for (size_t i = 0; before && i < other_count; i++) {
        ph_uint128 scaled = (ph_uint128)frequencies[others[i]] * frequency / before;
        frequencies[others[i]] = scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
    }
    frequencies[block] = frequency;
}

double ph_spill_weight(const uint64_t *frequencies, uint32_t block, bool is_def, bool is_use)
{
    return (is_def + is_use) * ph_frequency_relative(frequencies, block);
}

double ph_coalescing_benefit(const uint64_t *frequencies, uint32_t block)
{
    return ph_frequency_relative(frequencies, block);
}

static bool add_calls(ph_callee_counts *out, ph_index *by_name, const char *callee, uint64_t count)
{
    ph_index_search search = {.hash = ph_hash_bytes(callee, strlen(callee))};
    for (uint32_t id; (id = ph_index_next(by_name, &search)) < out->count;) {
        if (strcmp(out->items[id].callee, callee) == 0) {
            out->items[id].count = ph_count_add(out->items[id].count, count);
            return true;
        }
    }
    return ph_index_add(by_name, search.hash, (uint32_t)out->count) &&
           PH_PUSH(out, (ph_callee_count){callee, count});
}

bool ph_callee_counts_sum(const ph_cfg *cfg, const uint64_t *frequencies, uint64_t entry_count,
                          ph_callee_counts *out)
{
    ph_index by_name = {0};
    bool going = true;
    for (uint32_t block = 0; going && block < cfg->blocks.count; block++) {
        ph_run calls = cfg->blocks.items[block].calls;
        uint64_t runs = ph_block_count(frequencies, block, entry_count);
        for (uint32_t i = 0; going && i < calls.count; i++) {
            const ph_cfg_call *call = &cfg->calls.items[calls.first + i];
            uint64_t count = call->is_indirect ? call->count : runs;
            going = !count || add_calls(out, &by_name, call->callee, count);
        }
    }
    ph_index_clear(&by_name);
    return going;
}
