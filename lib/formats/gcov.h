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
 * A position is offset << 16 | discriminator. A string is its size and its bytes with a NUL; the
 * size is in bytes in version 2, and otherwise in words, with padding. Compilers skip the lengths
 * of sections, so writers leave anything there. */
#ifndef PH_FORMATS_GCOV_H
#define PH_FORMATS_GCOV_H

#define PH_GCOV_MAGIC "adcg"

#define PH_GCOV_NAMES 0xaa000000U
#define PH_GCOV_FUNCTIONS 0xac000000U
#define PH_GCOV_MODULES 0xae000000U
#define PH_GCOV_WORKING_SET 0xaf000000U

enum {
    PH_GCOV_VERSION_LLVM = 0x3430372a,
    PH_GCOV_WORD = 4,
    PH_GCOV_CALL_TARGET = 7,
    PH_GCOV_WORKING_SET_STEPS = 128,
    PH_GCOV_WORKING_SET_WORDS = 3 * PH_GCOV_WORKING_SET_STEPS
};

#endif
