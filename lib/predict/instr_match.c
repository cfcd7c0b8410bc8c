#include "predict/instr_match.h"

#include "base/digest.h"

#include <stdlib.h>

/* What -funique-internal-linkage-names puts between a static function's name and its file's hash.
 */
#define UNIQUE ".__uniq."

static bool is_sole_record(const ph_instr_profile *instr, size_t at)
{
    const ph_instr_record *records = instr->records.items;
    return (at == 0 || strcmp(records[at - 1].name, records[at].name) != 0) &&
           (at + 1 == instr->records.count || strcmp(records[at + 1].name, records[at].name) != 0);
}

/* As LLVM does, this looks at the records and the paths to them, and not at inlinees. */
static bool has_unique_names(const ph_profile *samples)
{
    const ph_context *contexts = samples->contexts.items;
    for (uint32_t i = 0; i < samples->contexts.count; i++) {
        for (uint32_t at = contexts[i].record ? i : PH_NONE; at != PH_NONE;) {
            const char *name = samples->names.items[contexts[at].name].text;
            if (name && strstr(name, UNIQUE))
                return true;
            at = contexts[at].parent;
            if (at != PH_NONE && contexts[at].record)
                break;
        }
    }
    return samples->flags & PH_UNIQUE_HASHES;
}

/* What follows the file in "file.c;name", or NULL. The endings and their order are LLVM's. */
static const char *after_file(const char *name)
{
    static const char *const endings[] = {".cpp;", "cc;", ".c;", ".hpp;", ".h;"};
    for (size_t i = 0; i < PH_LENGTH(endings); i++) {
        const char *found = strcasestr(name, endings[i]);
        if (found)
            return found + strlen(endings[i]);
    }
    return NULL;
}

/* The file's MD5, as one number in decimal. */
static void put_unique_suffix(ph_buffer *out, const char *file, size_t length)
{
    uint8_t digest[MD5_DIGEST_SIZE];
    ph_md5_of(file, length, digest);
    ph_uint128 number = 0;
    for (size_t i = 0; i < sizeof digest; i++)
        number = number << 8 | digest[i];

    char digits[40];
    size_t at = sizeof digits;
    do {
        digits[--at] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    ph_put_string(out, UNIQUE);
    ph_put_bytes(out, digits + at, sizeof digits - at);
}

/* A static function's name as the samples would spell it; nothing for any other function. */
static void put_sampled_name(ph_buffer *out, const char *name, bool unique_samples)
{
    const char *bare = after_file(name);
    if (!bare || !*bare)
        return;
    const char *suffix = strstr(bare, UNIQUE);
    ph_put_bytes(out, bare, suffix && !unique_samples ? (size_t)(suffix - bare) : strlen(bare));
    if (!suffix && unique_samples)
        put_unique_suffix(out, name, (size_t)(bare - name) - 1);
}

/* By GUID, so that functions known only by their hashes are found too. */
static uint32_t find_name(const ph_profile *samples, const char *text, size_t length)
{
    return ph_names_find_guid(&samples->names, ph_guid_of(text, length));
}

static bool match_statics(const ph_profile *samples, const ph_instr_profile *instr,
                          uint32_t *owners)
{
    bool unique_samples = has_unique_names(samples);
    ph_buffer text = {0};
    for (uint32_t i = 0; i < instr->records.count && !text.failed; i++) {
        text.size = 0;
        if (is_sole_record(instr, i))
            put_sampled_name(&text, instr->records.items[i].name, unique_samples);
        uint32_t name = text.size ? find_name(samples, (char *)text.data, text.size) : PH_NONE;
        if (name != PH_NONE)
            owners[name] = owners[name] == PH_NONE ? i : PH_AMBIGUOUS;
    }
    bool done = !text.failed;
    ph_buffer_clear(&text);
    return done;
}

uint32_t *ph_instr_match(const ph_profile *samples, const ph_instr_profile *instr,
                         bool with_statics)
{
    uint32_t *owners = malloc((samples->names.count + 1) * sizeof *owners);
    if (!owners)
        return NULL;
    for (size_t i = 0; i <= samples->names.count; i++)
        owners[i] = PH_NONE;
    if (with_statics && !match_statics(samples, instr, owners)) {
        free(owners);
        return NULL;
    }
    /* Last, as an exact name wins. */
    for (uint32_t i = 0; i < instr->records.count; i++) {
        const char *text = instr->records.items[i].name;
        uint32_t name = find_name(samples, text, strlen(text));
        if (name != PH_NONE && is_sole_record(instr, i))
            owners[name] = i;
    }
    return owners;
}
