/* line.h: from a line offset in a profile to the line of a source file. */
#ifndef PH_SOURCE_LINE_H
#define PH_SOURCE_LINE_H

#include <stdint.h>

/* Profilers wrap an offset at 2^16, and LLVM wraps that of a call site at 2^32. So a large offset
 * is negative, unless the function is that long. Returns 0 for code that the compiler gave no line.
 * Any other result may be outside the function, and even below 0. */
static inline int64_t ph_line_at_offset(uint32_t first_line, uint32_t last_line, uint32_t offset)
{
    if ((int64_t)first_line + offset <= last_line)
        return (int64_t)first_line + offset;
    if (offset > UINT16_MAX)
        return (int64_t)first_line + (int32_t)offset;
    return (uint16_t)(first_line + offset) ? (int64_t)first_line + (int16_t)offset : 0;
}

#endif
