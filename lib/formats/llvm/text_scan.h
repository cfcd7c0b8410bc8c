/* text_scan.h: the numbers of a line in their usual spelling, found a block at a time.
 *
 * Nothing predicts the lengths of its numbers, so there is no
 * branch on those. Whatever is not found here is left to the general code of text_read.c. */
#ifndef PH_FORMATS_LLVM_TEXT_SCAN_H
#define PH_FORMATS_LLVM_TEXT_SCAN_H

#include "base/block.h"
#include "model/location.h"

/* So many bytes must be readable after a line's indentation. */
enum { PH_SCAN_REACH = 3 * PH_BLOCK_SIZE };

typedef struct {
    ph_location location;
    uint64_t count;
    const char *end; /* of the count */
} ph_scanned_line;

/* Of eight bytes of text in little-endian order, each a digit or 0. */
PH_INLINE uint32_t ph_value_of_digits(uint64_t word)
{
    word &= 0x0f0f0f0f0f0f0f0fU;
    word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ffU;
    word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffffU;
    return (uint32_t)((word * (UINT64_C(10000) << 32 | 1)) >> 32);
}

/* Of the PH_BLOCK_SIZE bytes before `end`: how many digits they end in, if one to eight, or else 0.
 */
PH_INLINE unsigned ph_scan_last_number(const char *end, uint64_t *out)
{
    unsigned stops = ph_block_outside(ph_block_at(end - PH_BLOCK_SIZE), '0', '9');
    unsigned digits = (unsigned)__builtin_clz(stops << PH_BLOCK_SIZE | 1);
    if (digits - 1 >= 8)
        return 0;
    uint64_t word;
    memcpy(&word, end - sizeof word, sizeof word);
    *out = ph_value_of_digits(le64toh(word) & UINT64_MAX << (64 - 8 * digits));
    return digits;
}

/* Skips some bytes, and then moves past a number of one to eight digits. `stops` has a bit for each
 * byte from *at on that is no digit. */
PH_INLINE bool ph_scan_number(const char **at, uint32_t *stops, size_t skipped, uint32_t *out)
{
    uint32_t later = *stops >> skipped;
    unsigned digits = ph_block_first(later);
    if (digits - 1 >= 8)
        return false;
    uint64_t word;
    memcpy(&word, *at + skipped, sizeof word);
    *out = ph_value_of_digits(le64toh(word) << (64 - 8 * digits));
    *at += skipped + digits;
    *stops = later >> digits;
    return true;
}

PH_INLINE bool ph_scan_indentation(const char *line, size_t depth)
{
    for (; depth > PH_BLOCK_SIZE; depth -= PH_BLOCK_SIZE, line += PH_BLOCK_SIZE) {
        if (ph_block_outside(ph_block_at(line), ' ', ' '))
            return false;
    }
    return ph_block_first(~ph_block_equal(ph_block_at(line), ' ')) == depth;
}

/* Takes "OFFSET[.DISC]: COUNT", with numbers of up to eight digits. */
PH_INLINE bool ph_scan_line(const char *at, ph_scanned_line *out)
{
    uint32_t stops = ph_block_outside(ph_block_at(at), '0', '9') |
                     ph_block_outside(ph_block_at(at + PH_BLOCK_SIZE), '0', '9') << PH_BLOCK_SIZE;
    uint32_t offset;
    uint32_t discriminator = 0;
    uint32_t count;
    if (!ph_scan_number(&at, &stops, 0, &offset) || offset > PH_MAX_LINE_OFFSET ||
        (*at == '.' && !ph_scan_number(&at, &stops, strlen("."), &discriminator)) ||
        memcmp(at, ": ", 2) != 0 || !ph_scan_number(&at, &stops, strlen(": "), &count))
        return false;
    *out = (ph_scanned_line){ph_location_at(offset, discriminator), count, at};
    return true;
}

#endif
