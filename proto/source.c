#include "proto/source.h"

#include "common/memory.h"

char *ph_source_in_words(const char *name, const char *sender)
{
    ph_buffer words = {0};
    if (name)
        ph_put_format(&words, "file '%s'", name);
    if (sender)
        ph_put_format(&words, "%ssender '%s'", name ? ", " : "", sender);
    return must_have(ph_buffer_take_string(&words));
}
