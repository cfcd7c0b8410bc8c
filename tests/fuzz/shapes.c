/* shapes.c: records split by a shape, and joined again. */
#include "checks.h"
#include "targets.h"

#include "formats/delta/shape.h"

static ph_cursor over(const ph_buffer *buffer)
{
    return ph_cursor_over(buffer->data, buffer->size);
}

static ph_cursor take_part(ph_cursor *input)
{
    uint64_t size = ph_get_varint(input);
    size = size < ph_cursor_left(input) ? size : ph_cursor_left(input);
    input->at += size;
    return ph_cursor_over(input->at - size, size);
}

/* False if the records do not fit the shape. */
static bool split_and_join(ph_cursor shape, ph_cursor records, ph_buffer *out)
{
    ph_buffer bits = {0}, numbers = {0};
    bool fits = ph_split_records(&bits, &numbers, shape, records);
    CHECK(!fits || ph_join_records(out, shape, over(&bits), over(&numbers)));
    ph_buffer_clear(&bits);
    ph_buffer_clear(&numbers);
    return fits;
}

void fuzz_shape(ph_cursor input)
{
    ph_cursor sum = take_part(&input);
    ph_cursor bits = take_part(&input);
    ph_buffer shape = {0}, joined = {0}, once = {0}, twice = {0};
    ph_join_records(&joined, sum, bits, input);
    split_and_join(sum, input, &joined);
    if (ph_put_shape(&shape, sum)) {
        CHECK(split_and_join(over(&shape), sum, &joined));
        joined.size = 0;
        /* The first round drops what only spells a record differently, such as a head of 0. */
        if (ph_join_records(&joined, over(&shape), bits, input) &&
            split_and_join(over(&shape), over(&joined), &once)) {
            CHECK(split_and_join(over(&shape), over(&once), &twice));
            CHECK(same_bytes(&once, &twice));
        }
    }
    ph_buffer_clear(&shape);
    ph_buffer_clear(&joined);
    ph_buffer_clear(&once);
    ph_buffer_clear(&twice);
}
