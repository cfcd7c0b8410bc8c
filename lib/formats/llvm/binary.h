/* binary.h: the constants of LLVM's raw binary and extbinary formats.
 *
 * Numbers are ULEB128 and `ix` indexes the name table:
 *
 *   function = head body
 *   body     = ix total  n {offset disc count m {ix count}*m}*n  n {offset disc body}*n
 *              [n {offset disc m {ix count}*m}*n]                   only with PH_SUMMARY_VTABLES
 *   raw      = magic version summary names function*
 *   ext      = magic version, then in 8-byte numbers: n {type flags offset size}*n; the sections */
#ifndef PH_FORMATS_LLVM_BINARY_H
#define PH_FORMATS_LLVM_BINARY_H

#include <stdint.h>

/* "SPROF42" and a byte for the encoding. */
#define PH_MAGIC_BASE UINT64_C(0x5350524f46343200)

enum { PH_ENCODING_COMPACT = 2, PH_ENCODING_EXT = 4, PH_ENCODING_RAW = 0xff };
enum { PH_BINARY_VERSION = 103 };

typedef enum {
    PH_SECTION_SUMMARY = 1,
    PH_SECTION_NAMES = 2,
    PH_SECTION_SYMBOLS = 3,
    PH_SECTION_OFFSETS = 4,
    PH_SECTION_METADATA = 5,
    PH_SECTION_CONTEXTS = 6,
    PH_SECTION_PROFILES = 32
} ph_section_type;

/* The low 32 flag bits, which any section may have. */
enum { PH_SECTION_COMPRESSED = 1, PH_SECTION_FLAT = 2 };

/* The high 32, by section. */
enum {
    PH_SUMMARY_PARTIAL = 1,
    PH_SUMMARY_CONTEXTS = 2,
    PH_SUMMARY_FS = 4,
    PH_SUMMARY_PREINLINED = 0x10,
    PH_SUMMARY_VTABLES = 0x20
};
enum { PH_NAMES_MD5 = 1, PH_NAMES_FIXED = 2, PH_NAMES_UNIQUE = 4 };
enum { PH_OFFSETS_ORDERED = 1 };
enum { PH_METADATA_CHECKSUMS = 1, PH_METADATA_ATTRIBUTES = 2 };

#endif
