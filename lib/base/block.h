/* block.h: looking at sixteen bytes of text at once. A result has bit i set if byte i matches. */
#ifndef PH_BASE_BLOCK_H
#define PH_BASE_BLOCK_H

#include "base/bytes.h"

#include <endian.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { PH_BLOCK_SIZE = 16 };

/* The compiler turns comparisons of these into the machine's vector instructions, if it has any. */
typedef uint8_t ph_block __attribute__((vector_size(PH_BLOCK_SIZE)));

PH_INLINE ph_block ph_block_at(const char *text)
{
    ph_block block;
    memcpy(&block, text, sizeof block);
    return block;
}

/* Both gather the top bit of each byte. */
PH_INLINE unsigned ph_block_bits_portable(ph_block block)
{
    const uint64_t top_bits = 0x8080808080808080U;
    const uint64_t into_top_byte = 0x0002040810204081U;
    uint64_t halves[2];
    memcpy(halves, &block, sizeof halves);
    return (unsigned)((le64toh(halves[0]) & top_bits) * into_top_byte >> 56 |
                      (le64toh(halves[1]) & top_bits) * into_top_byte >> 56 << 8);
}

PH_INLINE unsigned ph_block_bits(ph_block block)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)block);
#else
    return ph_block_bits_portable(block);
#endif
}

PH_INLINE unsigned ph_block_equal(ph_block block, uint8_t byte)
{
    return ph_block_bits((ph_block)(block == byte));
}

/* The bytes that are below `low` or above `high`. */
PH_INLINE unsigned ph_block_outside(ph_block block, uint8_t low, uint8_t high)
{
    /* SSE2 compares only signed bytes, so the range is moved to the bottom of those. */
    typedef int8_t signed_block __attribute__((vector_size(PH_BLOCK_SIZE)));
    signed_block moved = (signed_block)(block + (uint8_t)(0x80 - low));
    return ph_block_bits((ph_block)(moved > (int8_t)(high - low - 0x80)));
}

/* The place of the first bit, or PH_BLOCK_SIZE. */
PH_INLINE unsigned ph_block_first(unsigned bits)
{
    return (unsigned)__builtin_ctz(bits | 1U << PH_BLOCK_SIZE);
}

#endif
