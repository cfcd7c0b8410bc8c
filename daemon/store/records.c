#include "daemon/store/records.h"

#include "daemon/store/checksum.h"
#include "daemon/store/load.h"
#include "daemon/store/schema.h"
#include "formats/delta/delta.h"

/* Leaves the nodes good for encoding only. */
static void give_stored_names(ph_node *first, const ph_id_list *to_stored)
{
    for (ph_node *version = first; version; version = version->next_variant) {
        for (uint32_t i = 0; i < version->count; i++) {
            ph_entry *entry = &version->entries[i];
            entry->name = entry->kind == PH_LINE ? 0 : to_stored->items[entry->name];
            if (entry->kind == PH_INLINEE)
                give_stored_names(entry->inlinee, to_stored);
        }
    }
}

void store_add_records(database *db, int64_t window, dictionary *ids)
{
    ph_buffer encoded = {0};
    for (uint32_t i = 0; i < ids->profile->contexts.count && db_ok(db); i++) {
        const ph_context *context = &ids->profile->contexts.items[i];
        uint32_t stored = ids->to_stored.contexts.items[i];
        if (!context->record)
            continue;
        load_record(db, window, stored, ids->profile, &ids->stored);
        if (!db_ok(db))
            break;
        encoded.size = 0;
        give_stored_names(context->record, &ids->to_stored.names);
        ph_put_variants(&encoded, context->record);
        int64_t key = record_key(window, stored);
        db_run(db, "REPLACE INTO records VALUES (?, ?, ?)", key,
               checksum_of(key, encoded.data, encoded.size), &encoded);
    }
    ph_buffer_clear(&encoded);
    ph_profile_clear_records(ids->profile);
}
