#include "cli/loader/loader.h"

#include <zstd.h>
#include <zstd_errors.h>

/* clang-format off */
PH_FORWARD(size_t, ZSTD_compress,
           (void *dst, size_t dstCapacity, const void *src, size_t srcSize, int compressionLevel),
           (dst, dstCapacity, src, srcSize, compressionLevel))
PH_FORWARD(size_t, ZSTD_decompress,
           (void *dst, size_t dstCapacity, const void *src, size_t compressedSize),
           (dst, dstCapacity, src, compressedSize))
PH_FORWARD(size_t, ZSTD_compressBound, (size_t srcSize), (srcSize))
PH_FORWARD(unsigned, ZSTD_isError, (size_t code), (code))
PH_FORWARD(ZSTD_ErrorCode, ZSTD_getErrorCode, (size_t functionResult), (functionResult))
/* clang-format on */
