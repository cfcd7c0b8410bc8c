#include "cli/files/line_checksums.h"

#include "common/memory.h"

#include <dwarf.h>

static const uint8_t *take(ph_cursor *in, uint64_t size)
{
    if (in->fault || size > ph_cursor_left(in)) {
        *in = (ph_cursor){in->end, in->end, PH_CURSOR_TRUNCATED};
        return NULL;
    }
    in->at += size;
    return in->at - size;
}

static uint8_t take_byte(ph_cursor *in)
{
    const uint8_t *byte = take(in, 1);
    return byte ? *byte : 0;
}

static void skip_value(ph_cursor *in, uint64_t form, size_t offset_size)
{
    static const uint8_t sizes[] = {
        [DW_FORM_data1] = 1, [DW_FORM_data2] = 2,   [DW_FORM_data4] = 4,
        [DW_FORM_data8] = 8, [DW_FORM_data16] = 16, [DW_FORM_strx1] = 1,
        [DW_FORM_strx2] = 2, [DW_FORM_strx3] = 3,   [DW_FORM_strx4] = 4};
    size_t length;
    if (form == DW_FORM_line_strp || form == DW_FORM_strp)
        take(in, offset_size);
    else if (form == DW_FORM_udata || form == DW_FORM_strx)
        ph_get_varint(in);
    else if (form == DW_FORM_block)
        take(in, ph_get_varint(in));
    else if (form < PH_LENGTH(sizes) && sizes[form])
        take(in, sizes[form]);
    else if (form != DW_FORM_string || !ph_get_string(in, &length))
        take(in, UINT64_MAX);
}

/* The directories or the files: a description of an entry's fields, and then the entries. */
static void read_entries(ph_cursor *in, size_t offset_size, ph_line_checksums *out)
{
    struct {
        uint64_t content, form;
    } fields[UINT8_MAX];
    size_t count = take_byte(in);
    for (size_t i = 0; i < count; i++) {
        fields[i].content = ph_get_varint(in);
        fields[i].form = ph_get_varint(in);
    }
    out->count = 0;
    for (uint64_t left = ph_get_varint(in); left && count && !in->fault; left--) {
        for (size_t i = 0; i < count; i++) {
            if (fields[i].content == DW_LNCT_MD5 && fields[i].form == DW_FORM_data16)
                PH_APPEND(out, take(in, PH_MD5_SIZE));
            else
                skip_value(in, fields[i].form, offset_size);
        }
    }
}

void ph_line_checksums_read(ph_cursor table, bool is_big_endian, ph_line_checksums *out)
{
    enum { SHORTEST_TABLE = 16, VERSION_AND_SIZES = 4, RULES_OF_THE_PROGRAM = 5 };
    out->count = 0;
    if (ph_cursor_left(&table) < SHORTEST_TABLE)
        return;
    size_t offset_size = memcmp(table.at, "\xff\xff\xff\xff", 4) == 0 ? 8 : 4;
    table.at += offset_size == 8 ? 12 : 4; /* the length */
    if (table.at[is_big_endian] != 5)
        return;
    take(&table, VERSION_AND_SIZES + offset_size + RULES_OF_THE_PROGRAM);
    take(&table, take_byte(&table) - 1U); /* the lengths of the opcodes */
    read_entries(&table, offset_size, out);
    read_entries(&table, offset_size, out);
    if (table.fault)
        out->count = 0;
}
