#include "cli/output/names.h"

#include "cli/memory.h"
#include "model/path.h"
#include "proto/demangle.h"

#include <stdlib.h>

static void put_function(ph_buffer *out, const char *name, size_t length, bool with_parameters)
{
    char *spelled = ph_must(strndup(name, length));
    char *demangled = ph_demangle(spelled, with_parameters);
    ph_put_string(out, demangled ? demangled : spelled);
    free(demangled);
    free(spelled);
}

static bool put_context(ph_buffer *out, const char *at, const char *end)
{
    ph_frame_text frame = {0};
    ph_put_string(out, "[");
    for (bool first = true; !frame.is_leaf; first = false) {
        if (!ph_frame_parse(&at, end, &frame))
            return false;
        put_function(out, frame.name, frame.length, first && frame.is_leaf);
        const char *after_name = frame.name + frame.length;
        ph_put_bytes(out, after_name, (size_t)(at - after_name));
    }
    ph_put_string(out, "]");
    return true;
}

char *ph_readable_name(const char *spelled)
{
    size_t length = strlen(spelled);
    bool bracketed = length > 2 && spelled[0] == '[' && spelled[length - 1] == ']';
    ph_buffer out = {0};
    if (!bracketed || !put_context(&out, spelled + 1, spelled + length - 1)) {
        out.size = 0;
        put_function(&out, spelled, length, true);
    }
    return ph_must(ph_buffer_take_string(&out));
}
