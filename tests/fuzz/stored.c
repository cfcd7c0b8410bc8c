/* stored.c: a journal entry, merged into a profile that has its names and contexts. */
#include "checks.h"
#include "targets.h"

#include "formats/delta/delta.h"
#include "tests/unit/samples.h"

#include <stdlib.h>

static void ignore_name(void *closure, uint32_t name, ph_entry_kind kind)
{
    (void)kind;
    (void)closure;
    (void)name;
}

static bool merge_delta(ph_profile *profile, const ph_id_map *map, ph_cursor ids, ph_cursor samples)
{
    ph_id_list names = {0};
    ph_delta_records records = {0};
    ph_status status = ph_read_delta_ids(ids, ph_cursor_left(&samples), &names, &records);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = ph_id_in(&map->names, names.items[i]);
    for (size_t i = 0; i < records.count && status == PH_OK; i++) {
        ph_delta_record record = records.items[i];
        ph_cursor variants = ph_cursor_over(samples.at, record.size);
        uint32_t context = ph_id_in(&map->contexts, record.context);
        bool can_be_walked = ph_variants_scan(variants, &(ph_record_scan){.name = ignore_name});
        status =
            context == PH_NONE ? PH_EFORMAT : ph_merge_variants(profile, context, &names, variants);
        CHECK(status != PH_OK || can_be_walked);
        samples.at += record.size;
    }
    CHECK(status == PH_OK || status == PH_EFORMAT);
    free(names.items);
    free(records.items);
    return status == PH_OK;
}

/* As folding does. */
static void check_stores_again(const ph_profile *profile, const ph_id_map *map)
{
    ph_buffer ids = {0}, first = {0}, second = {0};
    ph_delta_records records = {0};
    ph_put_delta_samples(&first, profile, &records);
    ph_put_delta_ids(&ids, map, &records);

    ph_profile *again = ph_profile_copy(profile);
    ph_profile_clear_records(again);
    again->flags = profile->flags;
    CHECK(merge_delta(again, map, ph_cursor_over(ids.data, ids.size),
                      ph_cursor_over(first.data, first.size)));
    ph_put_delta_samples(&second, again, &records);
    CHECK(same_bytes(&first, &second));

    ph_profile_free(again);
    free(records.items);
    ph_buffer_clear(&ids);
    ph_buffer_clear(&first);
    ph_buffer_clear(&second);
}

void fuzz_stored(ph_cursor input)
{
    uint64_t sample = ph_get_varint(&input);
    uint64_t ids_size = ph_get_varint(&input);
    if (sample >= PH_LENGTH(all_samples) || ids_size > ph_cursor_left(&input))
        return;
    ph_cursor ids = ph_cursor_over(input.at, ids_size);
    input.at += ids_size;

    ph_profile *profile = profile_from(all_samples[sample]);
    ph_id_map same_ids = {0};
    for (uint32_t id = 0; id < profile->names.count; id++)
        CHECK(PH_PUSH(&same_ids.names, id));
    for (uint32_t id = 0; id < profile->contexts.count; id++)
        CHECK(PH_PUSH(&same_ids.contexts, id));

    if (merge_delta(profile, &same_ids, ids, input)) {
        check_stores_again(profile, &same_ids);
        analyse(profile);
        ph_buffer exported = {0};
        put_profile(&exported, profile, PH_FORMAT_EXTBINARY, 0);
        put_profile(&exported, profile, PH_FORMAT_TEXT, 0);
        ph_buffer_clear(&exported);
    }
    ph_id_map_clear(&same_ids);
    ph_profile_free(profile);
}
