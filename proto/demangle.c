#include "proto/demangle.h"

#include "base/bytes.h"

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

char *ph_demangle(const char *name, bool with_parameters)
{
    if (strncmp(name, "_Z", 2) != 0 && strncmp(name, "_R", 2) != 0)
        return NULL;
    const char *suffix = strstr(name, ".__uniq.");
    char *bare = strndup(name, suffix ? (size_t)(suffix - name) : strlen(name));
    output out = {0};
    bool expanded = bare && expand(bare, with_parameters ? DMGL_PARAMS | DMGL_ANSI : 0, &out);
    free(bare);
    if (expanded)
        return ph_buffer_take_string(&out.text);
    ph_buffer_clear(&out.text);
    return NULL;
}
