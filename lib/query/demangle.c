#include "query/demangle.h"

#include "base/bytes.h"
#include "model/path.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

enum { MAX_DEMANGLED = 64 * 1024 };

typedef struct {
    ph_buffer text;
    jmp_buf escape;
} output;

/* Back-references let a short name expand without end. These demanglers hold no memory, so it is
 * safe to jump out of them. */
static void collect(const char *piece, size_t length, void *closure)
{
    output *out = closure;
    if (out->text.size + length > MAX_DEMANGLED)
        longjmp(out->escape, 1);
    ph_put_bytes(&out->text, piece, length);
}

static bool expand(const char *name, int options, output *out)
{
    if (setjmp(out->escape))
        return false;
    if (rust_demangle_callback(name, options, collect, out))
        return true;
    out->text.size = 0;
    return cplus_demangle_v3_callback(name, options, collect, out);
}

bool ph_try_demangle(const char *name, bool with_parameters, char **out)
{
    *out = NULL;
    if (strncmp(name, "_Z", 2) != 0 && strncmp(name, "_R", 2) != 0)
        return true;
    const char *suffix = strstr(name, ".__uniq.");
    char *bare = strndup(name, suffix ? (size_t)(suffix - name) : strlen(name));
    if (!bare)
        return false;
    output expansion = {0};
    bool expanded = expand(bare, with_parameters ? DMGL_PARAMS | DMGL_ANSI : 0, &expansion);
    free(bare);
    if (expanded)
        *out = ph_buffer_take_string(&expansion.text);
    else
        ph_buffer_clear(&expansion.text);
    return !expanded || *out;
}

char *ph_demangle(const char *name, bool with_parameters)
{
    char *demangled;
    ph_try_demangle(name, with_parameters, &demangled);
    return demangled;
}

static void put_function(ph_buffer *out, const char *name, size_t length, bool with_parameters)
{
    char *demangled = NULL;
    if (out->size < PH_MAX_DEMANGLED_REPLY) {
        char *spelled = strndup(name, length);
        out->failed |= !spelled || !ph_try_demangle(spelled, with_parameters, &demangled);
        free(spelled);
    }
    if (demangled)
        ph_put_string(out, demangled);
    else
        ph_put_bytes(out, name, length);
    free(demangled);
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

char *ph_demangle_subject(const char *subject)
{
    size_t length = strlen(subject);
    bool bracketed = length > 2 && subject[0] == '[' && subject[length - 1] == ']';
    ph_buffer out = {0};
    if (!bracketed || !put_context(&out, subject + 1, subject + length - 1)) {
        out.size = 0;
        put_function(&out, subject, length, true);
    }
    return ph_buffer_take_string(&out);
}
