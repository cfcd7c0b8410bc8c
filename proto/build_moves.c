#include "proto/build_moves.h"

#include "base/error.h"

void ph_build_moves_put(ph_buffer *body, const char *build, const ph_line_moves *moves)
{
    ph_buffer encoded = {0};
    ph_line_moves_put(&encoded, moves);
    ph_put_bytes(body, build, strlen(build) + 1);
    ph_put_varint(body, encoded.size);
    ph_put_bytes(body, encoded.data, encoded.size);
    body->failed |= encoded.failed;
    ph_buffer_clear(&encoded);
}

const ph_build_moves *ph_build_moves_find(const ph_build_moves_list *list, const char *build)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].build, build) == 0)
            return &list->items[i];
    }
    return NULL;
}

ph_status ph_build_moves_split(ph_cursor body, ph_build_moves_list *out, ph_error *err)
{
    enum { LONGEST_NAME = 1024 };
    *out = (ph_build_moves_list){0};
    if (!ph_cursor_left(&body))
        return ph_fail(err, PH_EFORMAT, "the body is empty: send line moves, or use GET");
    while (ph_cursor_left(&body)) {
        size_t length = 0;
        const char *build = ph_get_string(&body, &length);
        uint64_t size = ph_get_varint(&body);
        if (body.fault || !length || length > LONGEST_NAME || size > ph_cursor_left(&body))
            return ph_fail(err, PH_EFORMAT, "the body is not line moves, or is cut short");
        if (out->count == PH_MAX_CARRIED_BUILDS)
            return ph_fail(err, PH_ELIMIT,
                           "an export carries at most %d builds: select fewer, as with --since",
                           PH_MAX_CARRIED_BUILDS);
        if (ph_build_moves_find(out, build))
            return ph_fail(err, PH_EFORMAT, "the body has line moves for build '%s' twice",
                           PH_SHOW(build));
        if (!PH_PUSH(out, (ph_build_moves){build, ph_cursor_over(body.at, size)}))
            return ph_fail_memory(err);
        body.at += size;
    }
    return PH_OK;
}
