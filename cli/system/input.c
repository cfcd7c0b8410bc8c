#include "cli/system/input.h"

#include "cli/system/body.h"

const char *ph_input_read(const char *name, ph_buffer *out)
{
    *out = (ph_buffer){0};
    return ph_input_read_into(name, out, &(bool){false});
}

const char *ph_input_read_into(const char *name, ph_buffer *out, bool *is_stream)
{
    out->size = 0;
    ph_body body = {.memory = *out};
    const char *problem = ph_body_load(&body, name);
    *is_stream = body.is_stream;
    *out = body.memory;
    body.memory = (ph_buffer){0};
    if (!problem && !ph_buffer_reserve(out, body.size - out->size))
        problem = "too large to hold in memory";
    while (!problem && out->size < body.size) {
        ssize_t got = ph_body_read(&body, out->size, out->data + out->size, body.size - out->size);
        if (got < 0)
            problem = PH_BODY_READ_FAILURE;
        else
            out->size += (size_t)got;
    }
    ph_body_clear(&body);
    return problem;
}
