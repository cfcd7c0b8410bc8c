#include "crafted.h"

#include <endian.h>
#include <zlib.h>

enum { TABLE_START = 18, ROW_BYTES = 32 };

static void put_u64(FILE *out, uint64_t value)
{
    uint64_t little = htole64(value);
    fwrite(&little, sizeof little, 1, out);
}

static void put_varint(FILE *out, uint64_t value)
{
    for (; value > 0x7f; value >>= 7)
        fputc((int)(value & 0x7f) | 0x80, out);
    fputc((int)value, out);
}

static void put_blob(FILE *out, blob bytes)
{
    if (bytes.size)
        fwrite(bytes.data, 1, bytes.size, out);
}

blob craft_extbinary(const crafted_section *sections)
{
    size_t count = 0;
    while (sections[count].type)
        count++;

    blob file;
    FILE *out = start_blob(&file);
    put_blob(out, BYTES(EXT_MAGIC, 103));
    put_u64(out, count);
    size_t offset = table_position(count, ROW_TYPE);
    for (size_t i = 0; i < count; i++) {
        put_u64(out, sections[i].type);
        put_u64(out, sections[i].flags);
        put_u64(out, offset);
        put_u64(out, sections[i].content.size);
        offset += sections[i].content.size;
    }
    for (size_t i = 0; i < count; i++)
        put_blob(out, sections[i].content);
    finish_blob(out, &file);
    return file;
}

size_t table_position(size_t row, row_field field)
{
    return TABLE_START + row * ROW_BYTES + field * sizeof(uint64_t);
}

uint64_t load_u64(blob file, size_t position)
{
    uint64_t little;
    memcpy(&little, file.data + position, sizeof little);
    return le64toh(little);
}

void store_u64(blob file, size_t position, uint64_t value)
{
    uint64_t little = htole64(value);
    memcpy(writable(file) + position, &little, sizeof little);
}

static blob deflated(blob content, int window_bits)
{
    z_stream stream = {.next_in = (Bytef *)content.data, .avail_in = (uInt)content.size};
    cr_assert_eq(
        deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY), Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, content.size);
    char *packed = keep_new(stream.avail_out);
    stream.next_out = (Bytef *)packed;
    cr_assert_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return (blob){packed, stream.total_out};
}

blob craft_compressed(blob content, uint64_t declared)
{
    blob packed = deflated(content, MAX_WBITS);
    blob section;
    FILE *out = start_blob(&section);
    put_varint(out, declared);
    put_varint(out, packed.size);
    put_blob(out, packed);
    finish_blob(out, &section);
    return section;
}

blob craft_gzip(blob content)
{
    return deflated(content, MAX_WBITS + 16);
}

blob with_summary_flags(const char *text, uint32_t bits)
{
    blob file = converted(text, PH_FORMAT_EXTBINARY, 0);
    size_t flags = table_position(0, ROW_FLAGS);
    store_u64(file, flags, load_u64(file, flags) | OWN_FLAG(bits));
    return file;
}
