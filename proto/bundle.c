#include "proto/bundle.h"

#include "base/count.h"

void ph_put_bundle_part(ph_buffer *out, const char *key, const char *name, const void *data,
                        size_t size)
{
    ph_put_decimal(out, size);
    ph_put_string(out, " ");
    ph_put_string(out, key);
    ph_put_string(out, name ? "\t" : "");
    ph_put_string(out, name ? name : "");
    ph_put_string(out, "\n");
    ph_put_bytes(out, data, size);
}

bool ph_get_bundle_part(ph_cursor *in, ph_bundle_part *out)
{
    const char *line = (const char *)in->at;
    const char *end = memchr(line, '\n', ph_cursor_left(in));
    uint64_t size = 0;
    const char *space = end ? ph_count_scan(line, end, &size) : NULL;
    if (!space || *space != ' ' || size >= (size_t)((const char *)in->end - end))
        return false;
    const char *tab = memchr(space, '\t', (size_t)(end - space));
    const char *name = tab ? tab + 1 : end;
    *out = (ph_bundle_part){ph_cursor_over(space + 1, (size_t)((tab ? tab : end) - space - 1)),
                            tab != NULL, ph_cursor_over(name, (size_t)(end - name)),
                            ph_cursor_over(end + 1, size)};
    in->at = (const uint8_t *)end + 1 + size;
    return true;
}
