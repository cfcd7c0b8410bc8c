#include "cli/loader/loader.h"

#include <zlib.h>

/* clang-format off */
PH_FORWARD(int, deflate, (z_streamp strm, int flush), (strm, flush))
PH_FORWARD(int, deflateEnd, (z_streamp strm), (strm))
PH_FORWARD(int, inflate, (z_streamp strm, int flush), (strm, flush))
PH_FORWARD(int, inflateEnd, (z_streamp strm), (strm))
PH_FORWARD(int, inflateReset, (z_streamp strm), (strm))
PH_FORWARD(int, compress2,
           (Bytef *dest, uLongf *destLen, const Bytef *source, uLong sourceLen, int level),
           (dest, destLen, source, sourceLen, level))
PH_FORWARD(uLong, compressBound, (uLong sourceLen), (sourceLen))
PH_FORWARD(uLong, crc32_z, (uLong crc, const Bytef *buf, z_size_t len), (crc, buf, len))
PH_FORWARD(int, deflateInit2_,
           (z_streamp strm, int level, int method, int windowBits, int memLevel, int strategy,
            const char *version, int stream_size),
           (strm, level, method, windowBits, memLevel, strategy, version, stream_size))
PH_FORWARD(int, inflateInit2_,
           (z_streamp strm, int windowBits, const char *version, int stream_size),
           (strm, windowBits, version, stream_size))
/* clang-format on */
