#include "source/symbols.h"

#include "base/digest.h"

#include <stdio.h>

static const char UNIQUE_MARK[] = ".__uniq.";

/* Where an Itanium symbol has the function's own name, after the name's length; or NULL. */
static const char *find_mangled(const char *symbol, const char *name, const char *length)
{
    size_t digits = strlen(length), letters = strlen(name);
    const char *start = symbol + strlen("_Z"), *found = NULL;
    start += *start == 'L';
    for (const char *at = start; (at = strstr(at, length)); at++) {
        if (strncmp(at + digits, name, letters) != 0)
            continue;
        if (at == start)
            return at + digits;
        /* The last part of a nested name comes before its end, template arguments or ABI tag. */
        char next = at[digits + letters];
        if (next != 'E' && next != 'I' && next != 'B')
            continue;
        if (found)
            return NULL;
        found = at + digits;
    }
    return found;
}

bool ph_put_renamed_symbol(ph_buffer *out, const char *symbol, const char *old_name,
                           ph_word new_name)
{
    size_t letters = strlen(old_name);
    const char *name = symbol;
    if (strncmp(symbol, "_Z", 2) == 0) {
        char length[24];
        snprintf(length, sizeof length, "%zu", letters);
        name = find_mangled(symbol, old_name, length);
        if (!name)
            return false;
        ph_put_bytes(out, symbol, (size_t)(name - symbol) - strlen(length));
        ph_put_decimal(out, new_name.length);
    } else if (strcspn(symbol, ".") != letters || strncmp(symbol, old_name, letters) != 0) {
        return false;
    }
    ph_put_bytes(out, new_name.text, new_name.length);
    ph_put_string(out, name + letters);
    return true;
}

typedef struct {
    char digits[40];
} unique_hash;

/* The MD5 of the joined parts, as one big-endian number in decimal. */
static unique_hash hash_of(const char *directory, const char *separator, const char *path)
{
    struct md5_ctx md5;
    uint8_t number[MD5_DIGEST_SIZE];
    md5_init(&md5);
    md5_update(&md5, strlen(directory), (const uint8_t *)directory);
    md5_update(&md5, strlen(separator), (const uint8_t *)separator);
    md5_update(&md5, strlen(path), (const uint8_t *)path);
    md5_digest(PH_DIGEST_ARGUMENTS(&md5, MD5_DIGEST_SIZE, number));

    unique_hash hash = {0};
    size_t start = sizeof hash.digits - 1;
    for (bool more = true; more;) {
        unsigned rest = 0;
        more = false;
        for (size_t i = 0; i < sizeof number; i++) {
            rest = rest << 8 | number[i];
            number[i] = (uint8_t)(rest / 10);
            rest %= 10;
            more |= number[i] != 0;
        }
        hash.digits[--start] = (char)('0' + rest);
    }
    memmove(hash.digits, hash.digits + start, sizeof hash.digits - start);
    return hash;
}

static bool find_new_hash(ph_word old, const char *root, const char *old_path, const char *new_path,
                          unique_hash *out)
{
    const char *const directories[] = {"", ".", "..", "../..", "../../..", root ? root : ""};
    for (;;) {
        for (size_t i = 0; i < PH_LENGTH(directories); i++) {
            const char *separator = *directories[i] ? "/" : "";
            unique_hash hash = hash_of(directories[i], separator, old_path);
            if (ph_word_equals(old, ph_word_of(hash.digits))) {
                *out = hash_of(directories[i], separator, new_path);
                return true;
            }
        }
        /* The compiler may have run in a directory that both files are in. */
        size_t length = strcspn(old_path, "/");
        if (!old_path[length] || strncmp(old_path, new_path, length + 1) != 0)
            return false;
        old_path += length + 1;
        new_path += length + 1;
    }
}

static bool is_header(const char *path)
{
    const char *dot = strrchr(path, '.');
    return !dot || (dot[1] != 'c' && dot[1] != 'C');
}

void ph_move_unique_suffix(ph_buffer *symbol, const char *root, const char *old_path,
                           const char *new_path)
{
    const char *text = (const char *)symbol->data;
    const char *mark = symbol->failed ? NULL : strstr(text, UNIQUE_MARK);
    /* A function that moved to a header most likely stays in its compile unit. */
    if (!mark || is_header(new_path))
        return;
    ph_word old = {.text = mark + strlen(UNIQUE_MARK)};
    old.length = strspn(old.text, "0123456789");
    unique_hash hash;
    if (!find_new_hash(old, root, old_path, new_path, &hash))
        return;
    ph_buffer moved = {0};
    ph_put_bytes(&moved, text, (size_t)(old.text - text));
    ph_put_string(&moved, hash.digits);
    ph_put_bytes(&moved, old.text + old.length, strlen(old.text + old.length) + 1);
    ph_buffer_clear(symbol);
    *symbol = moved;
}
