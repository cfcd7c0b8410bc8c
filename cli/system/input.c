#include "cli/system/input.h"

#include "cli/system/body.h"

const char *ph_input_read(const char *name, ph_buffer *out)
{
    ph_body body = {0};
    const char *problem = ph_body_load(&body, name);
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
