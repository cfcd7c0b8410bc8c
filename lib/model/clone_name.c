#include "model/clone_name.h"

#include "base/array.h"

#include <string.h>

static const struct {
    const char *word;
    bool is_split_off; /* entered from the function itself, and not by its callers */
} suffixes[] = {{"isra", false}, {"constprop", false}, {"lto_priv", false}, {"localalias", false},
                {"llvm", false}, {"__uniq", false},    {"part", true},      {"cold", true}};

/* The position of the last dot that has something before it, or 0. */
static size_t last_dot(const char *text, size_t length)
{
    const char *dot = memrchr(text, '.', length);
    return dot ? (size_t)(dot - text) : 0;
}

bool ph_cut_clone_suffix(const char *text, ph_clone_origin *name)
{
    size_t end = name->length;
    size_t dot = last_dot(text, end);
    if (dot && dot + 1 + strspn(text + dot + 1, "0123456789") == end) {
        end = dot;
        dot = last_dot(text, end);
    }
    for (size_t i = 0; dot && i < PH_LENGTH(suffixes); i++) {
        size_t length = strlen(suffixes[i].word);
        if (end - dot - 1 == length && memcmp(text + dot + 1, suffixes[i].word, length) == 0) {
            *name = (ph_clone_origin){dot, name->is_split_off || suffixes[i].is_split_off};
            return true;
        }
    }
    return false;
}
