#include "daemon/store/conversions.h"

#include "daemon/store/compress.h"
#include "daemon/store/sql.h"

#include <assert.h>

void conversion_clear(conversion *self)
{
    ph_buffer_clear(&self->profile);
    ph_buffer_clear(&self->warnings);
}

bool conversion_find(database *db, const conversion_key *key, conversion *out)
{
    SCOPED db_rows *row = db_query(db,
                                   "SELECT content, warnings FROM checked_conversions"
                                   " WHERE profile = ? AND sha256 = ? AND addresses = ? AND sound",
                                   key->profile, key->binary.sha256,
                                   db_blob(key->addresses_hash, sizeof key->addresses_hash));
    if (!db_next(row))
        return false;
    ph_cursor content = column_bytes(row, 0);
    if (ph_cursor_left(&content))
        store_decompress(db, &content, &out->profile, "a kept conversion");
    ph_put_string(&out->warnings, column_text(row, 1));
    db_check_decoded(db, out->warnings.failed ? PH_ENOMEM : PH_OK, "");
    return db_ok(db);
}

void conversion_pack(database *db, const conversion *plain, ph_buffer *out)
{
    if (plain->profile.size)
        store_compress(db, bytes_of(&plain->profile), out);
}

void conversion_keep(database *db, const conversion_key *key, const ph_buffer *packed,
                     const char *warnings)
{
    binary_info stored;
    if (!binaries_find(db, key->profile, key->binary.build_id, &stored) ||
        strcmp(stored.sha256, key->binary.sha256) != 0)
        return;
    db_run(db,
           "DELETE FROM conversions WHERE profile = ?1 AND sha256 = ?2 AND id NOT IN"
           " (SELECT id FROM checked_conversions WHERE profile = ?1 AND sha256 = ?2 AND sound"
           "  ORDER BY id DESC LIMIT ?3)",
           key->profile, key->binary.sha256, (int64_t)MAX_CONVERSIONS_OF_A_BINARY - 1);
    db_run(db,
           "REPLACE INTO conversions (profile, sha256, addresses, warnings, content)"
           " VALUES (?, ?, ?, ?, ?)",
           key->profile, key->binary.sha256,
           db_blob(key->addresses_hash, sizeof key->addresses_hash), warnings, packed);
}

void conversions_follow_binaries(database *db)
{
    static_assert(BINARY_STORED == 0, "the triggers spell the number");
#define DELETE_THEM                                                                                \
    " BEGIN DELETE FROM conversions WHERE profile = OLD.profile AND sha256 = OLD.sha256; END;"
    db_script(db, "CREATE TEMP TRIGGER binary_replaced AFTER UPDATE OF state ON binaries"
                  " WHEN OLD.state = 0 AND NEW.state != 0" DELETE_THEM
                  "CREATE TEMP TRIGGER binary_deleted AFTER DELETE ON binaries"
                  " WHEN OLD.state = 0" DELETE_THEM);
}
