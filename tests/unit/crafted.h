/* crafted.h: binary and compressed files put together by hand, without the library's writers. */
#ifndef TESTS_UNIT_CRAFTED_H
#define TESTS_UNIT_CRAFTED_H

#include "profiles.h"

/* Bytes that last as long as the enclosing block. */
#define BYTES(...)                                                                                 \
    ((blob){(const char *)(uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})

#define RAW_MAGIC 0xff, 0xe5, 0xd0, 0xb1, 0xf4, 0xc9, 0x94, 0xa8, 0x53
#define EXT_MAGIC 0x84, 0xe4, 0xd0, 0xb1, 0xf4, 0xc9, 0x94, 0xa8, 0x53
#define EMPTY_SUMMARY 0, 0, 0, 0, 0, 0
#define NAMES_F_G 2, 'f', 0, 'g', 0

/* "f:9:1", with the line " 2: 5" and nothing else. */
#define FUNCTION_F 1, 0, 9, 1, 2, 0, 5, 0, 0

enum { SUMMARY = 1, NAMES, SYMBOLS, OFFSETS, METADATA, CONTEXTS, PROFILES = 32 };

/* A flag that only one type of section has. */
#define OWN_FLAG(bits) ((uint64_t)(bits) << 32)

typedef struct {
    uint64_t type;
    uint64_t flags;
    blob content;
} crafted_section;

/* The sections end at one of type 0. */
blob craft_extbinary(const crafted_section *sections);

/* Where a field of an extbinary file's section table is. */
typedef enum { ROW_TYPE, ROW_FLAGS, ROW_OFFSET, ROW_SIZE } row_field;
size_t table_position(size_t row, row_field field);

uint64_t load_u64(blob file, size_t position);
void store_u64(blob file, size_t position, uint64_t value);

/* The content of a compressed section that claims to hold `declared` bytes. */
blob craft_compressed(blob content, uint64_t declared);

blob craft_gzip(blob content);

/* `text` as extbinary, with these bits added to the summary's own flags. */
blob with_summary_flags(const char *text, uint32_t bits);

#endif
