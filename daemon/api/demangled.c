#include "daemon/api/demangled.h"

#include "query/demangle.h"

#include <json_visit.h>
#include <stdlib.h>
#include <string.h>

static bool names_a_function(const char *key)
{
    return key && (strcmp(key, "context") == 0 || strcmp(key, "function") == 0 ||
                   strcmp(key, "caller") == 0 || strcmp(key, "callee") == 0);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): json-c's type for a visitor */
static int note_name(json_object *value, int flags, json_object *parent, const char *key,
                     size_t *at, void *closure)
{
    glossary *self = closure;
    (void)flags;
    (void)parent;
    (void)at;
    if (!json_object_is_type(value, json_type_string) || !names_a_function(key))
        return JSON_C_VISIT_RETURN_CONTINUE;
    const char *spelled = json_object_get_string(value);
    if (json_object_object_get_ex(self->names, spelled, NULL))
        return JSON_C_VISIT_RETURN_CONTINUE;
    char *readable = ph_demangle_subject(spelled);
    if (!json_allocated(readable))
        return JSON_C_VISIT_RETURN_STOP;
    if (strcmp(readable, spelled) != 0) {
        json_object *text = json_object_new_string(readable);
        if (!json_allocated(text && json_object_object_add(self->names, spelled, text) == 0))
            json_object_put(text);
    }
    self->bytes += strlen(readable);
    free(readable);
    return self->bytes < PH_MAX_DEMANGLED_REPLY ? JSON_C_VISIT_RETURN_CONTINUE
                                                : JSON_C_VISIT_RETURN_STOP;
}

void glossary_add_names(glossary *self, json_object *piece)
{
    self->names = self->names ? self->names : new_object();
    if (self->names && self->bytes < PH_MAX_DEMANGLED_REPLY)
        json_c_visit(piece, 0, note_name, self);
}

void put_glossary(json_object *reply, glossary *self)
{
    glossary_add_names(self, reply);
    put_value(reply, "demangled", json_object_get(self->names));
}
