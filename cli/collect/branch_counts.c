#include "cli/collect/branch_counts.h"

#include "base/count.h"
#include "common/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

void ph_pair_counts_add(ph_pair_counts *counts, ph_address_pair pair)
{
    ph_index_search search = {.hash = ph_hash_pair(pair.from, pair.to)};
    for (uint32_t id; (id = ph_index_next(&counts->index, &search)) != PH_NONE;) {
        ph_address_pair *known = &counts->pairs.items[id];
        if (known->from == pair.from && known->to == pair.to) {
            known->count += pair.count;
            return;
        }
    }
    must(ph_index_add(&counts->index, search.hash, (uint32_t)counts->pairs.count));
    PH_APPEND(&counts->pairs, pair);
}

static void write_pairs(const ph_pair_counts *counts, const char *between, double scale, FILE *file)
{
    fprintf(file, "%zu\n", counts->pairs.count);
    for (size_t i = 0; i < counts->pairs.count; i++) {
        const ph_address_pair *pair = &counts->pairs.items[i];
        fprintf(file, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", pair->from, between, pair->to,
                ph_count_max((uint64_t)llround((double)pair->count * scale), 1));
    }
}

void ph_branch_counts_write(const ph_branch_counts *counts, double scale, FILE *file)
{
    write_pairs(&counts->ranges, "-", scale, file);
    write_pairs(&counts->branches, "->", scale, file);
}

void ph_branch_counts_clear(ph_branch_counts *counts)
{
    free(counts->ranges.pairs.items);
    ph_index_clear(&counts->ranges.index);
    free(counts->branches.pairs.items);
    ph_index_clear(&counts->branches.index);
}
