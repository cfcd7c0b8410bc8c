#include "daemon/query/demangled.h"

#include "daemon/failure.h"
#include "proto/demangle.h"

#include <json_visit.h>
#include <stdlib.h>

static bool names_a_function(const char *key)
{
    return key && (strcmp(key, "context") == 0 || strcmp(key, "function") == 0 ||
                   strcmp(key, "caller") == 0 || strcmp(key, "callee") == 0);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): json-c's type for a visitor */
static int note_name(json_object *value, int flags, json_object *parent, const char *key,
                     size_t *at, void *names)
{
    (void)flags;
    (void)parent;
    (void)at;
    if (!json_object_is_type(value, json_type_string) || !names_a_function(key))
        return JSON_C_VISIT_RETURN_CONTINUE;
    const char *spelled = json_object_get_string(value);
    if (json_object_object_get_ex(names, spelled, NULL))
        return JSON_C_VISIT_RETURN_CONTINUE;
    char *readable = must_have(ph_demangle_subject(spelled));
    if (strcmp(readable, spelled) != 0)
        must(!json_object_object_add(names, spelled, must_have(json_object_new_string(readable))));
    free(readable);
    return JSON_C_VISIT_RETURN_CONTINUE;
}

void put_demangled(json_object *reply)
{
    json_object *names = new_object();
    json_c_visit(reply, 0, note_name, names);
    put_value(reply, "demangled", names);
}
