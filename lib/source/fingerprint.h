/* fingerprint.h: a hash for each line of a source file, by which two versions of the file can be
 * compared without the text of the older one. Stores keep these hashes, so they must not change. */
#ifndef PH_SOURCE_FINGERPRINT_H
#define PH_SOURCE_FINGERPRINT_H

#include "model/merge.h"

enum { PH_BLANK_LINE = 0 }; /* also a line of only comments */

/* Appends one hash for each line, of its tokens without white space and comments. CRLF and a byte
 * order mark change nothing. `path` gives the language: Rust for ".rs", Go for ".go", and otherwise
 * C or C++. False when out of memory. */
bool ph_fingerprint_lines(const char *path, const char *text, size_t size, ph_id_list *out);

/* The tokens that were hashed, with a line feed after each line. */
typedef struct {
    ph_buffer text;
    ph_buffer bare; /* the same, with every byte of a string or character literal as '"' */
} ph_source_code;

/* The same as ph_fingerprint_lines(), and fills in a zeroed `code`, which the caller clears. */
bool ph_fingerprint_code(const char *path, const char *text, size_t size, ph_id_list *out,
                         ph_source_code *code);

/* The hash of one line of ph_source_code's text, without its line feed. */
uint32_t ph_fingerprint_of(const uint8_t *tokens, size_t size);

/* Whether the byte can be part of an identifier or a number. */
static inline bool ph_is_word_byte(int c)
{
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '$' || c >= 0x80;
}

#endif
