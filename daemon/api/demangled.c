#include "daemon/api/demangled.h"

#include "common/json.h"
#include "daemon/runtime/failure.h"
#include "query/demangle.h"

#include <json_visit.h>
#include <stdlib.h>

typedef struct {
    json_object *names;
    size_t bytes;
} glossary;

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
    char *readable = must_have(ph_demangle_subject(spelled));
    if (strcmp(readable, spelled) != 0)
        must(!json_object_object_add(self->names, spelled,
                                     must_have(json_object_new_string(readable))));
    self->bytes += strlen(readable);
    free(readable);
    return self->bytes < PH_MAX_DEMANGLED_REPLY ? JSON_C_VISIT_RETURN_CONTINUE
                                                : JSON_C_VISIT_RETURN_STOP;
}

void put_demangled(json_object *reply)
{
    glossary self = {new_object(), 0};
    json_c_visit(reply, 0, note_name, &self);
    put_value(reply, "demangled", self.names);
}
