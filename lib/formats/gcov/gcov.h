/* clang-format off */
/* gcov.h: GCC's AutoFDO format, in little-endian words (w) of 32 bits and counts (q) of 64.
 *
 *   w magic, w version, w 0
 *   w NAMES,       w length, w n, n strings
 *   w FUNCTIONS,   w length, w n, n times {q head, body}
 *   w MODULES,     w length, w 0
 *   w WORKING_SET, w length, 128 times {w lines, q smallest count}
 *
 *   body:    w name, w lines, w inlinees, the lines, the inlinees
 *   line:    w position, w targets, q count, for each target {w 7, q name, q count}
 *   inlinee: w position, body
 *
 * Version 3 has more:
 *
 *   before NAMES:     w SUMMARY, q total, q largest count, q largest head, q counts, q functions,
 *                     q n, n times {w cutoff, q smallest count, q counts}
 *   before the names: w n, n strings, which are source files
 *   after each name:  w source file, or -1
 *   after each head:  q timestamp
 *
 * A position is offset << 16 | discriminator. A string is its size and its bytes with a NUL; the
 * size is in bytes in versions 2 and 3, else in words, with padding. Compilers skip the lengths
 * of sections, so writers leave anything there. */
/* clang-format on */
#ifndef PH_FORMATS_GCOV_GCOV_H
#define PH_FORMATS_GCOV_GCOV_H

#include "formats/shared/reader.h"
#include "formats/shared/writer.h"

#define PH_GCOV_MAGIC "adcg"

#define PH_GCOV_SUMMARY 0xa8000000U
#define PH_GCOV_NAMES 0xaa000000U
#define PH_GCOV_FUNCTIONS 0xac000000U
#define PH_GCOV_MODULES 0xae000000U
#define PH_GCOV_WORKING_SET 0xaf000000U

#define PH_GCOV_NO_FILE 0xffffffffU

enum {
    PH_GCOV_VERSION_LLVM = 0x3430372a,
    PH_GCOV_WORD = 4,
    PH_GCOV_CALL_TARGET = 7,
    PH_GCOV_WORKING_SET_STEPS = 128,
    PH_GCOV_WORKING_SET_WORDS = 3 * PH_GCOV_WORKING_SET_STEPS
};

/* What the size of a string counts. */
static inline size_t ph_gcov_string_unit(uint32_t version)
{
    return version == 2 || version == 3 ? 1 : PH_GCOV_WORD;
}

/* What gcov alone loses. */
enum {
    PH_LOST_TOTALS = PH_FIRST_FORMAT_LOSS,            /* that are not the sum of their lines */
    PH_LOST_HUGE_COUNTS = PH_FIRST_FORMAT_LOSS << 1,  /* capped at INT64_MAX */
    PH_LOST_ZERO_HEADS = PH_FIRST_FORMAT_LOSS << 2,   /* replaced by estimates */
    PH_LOST_SUFFIXES = PH_FIRST_FORMAT_LOSS << 3,     /* written, but GCC confuses the names */
    PH_LOST_INLINEE_SITES = PH_FIRST_FORMAT_LOSS << 4 /* written, but GCC 12 ignores them */
};

bool ph_is_gcov(const void *data, size_t size);
ph_status ph_read_gcov(ph_reader *reader, const void *data, size_t size);
ph_status ph_write_gcov(ph_writer *writer);

#endif
