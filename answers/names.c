#include "answers/names.h"

#include <stdlib.h>

void put_name(json_object *object, const char *key, const ph_name *name)
{
    if (name->text)
        put_text(object, key, name->text);
    else
        put_guid(object, key, name->guid);
}

void put_path(json_object *object, const char *key, const ph_profile *profile, ph_path path)
{
    char *text = ph_path_text(profile, path);
    json_allocated(text);
    put_text(object, key, text);
    free(text);
}

void put_subject(json_object *object, const char *key, const ph_profile *profile,
                 const ph_subject *subject)
{
    if (subject->is_path)
        put_path(object, key, profile, subject->path);
    else
        put_name(object, key, &profile->names.items[subject->name]);
}

bool find_subject(query *q, const char *given, ph_subject *out)
{
    char *text = query_lookup(q, given);
    bool found = text && query_check(q, ph_subject_find(q->profile, text, out, query_error(q)));
    free(text);
    return found;
}

bool find_function_id(query *q, const char *parameter_name, const char *given, uint32_t *out)
{
    char *text = query_lookup_function(q, parameter_name, given);
    *out = text ? ph_subject_name(q->profile, text, strlen(text)) : PH_NONE;
    free(text);
    return *out != PH_NONE;
}

void put_kind_and_flags(json_object *object, bool has_kind, unsigned flags)
{
    put_text(object, "kind", has_kind ? ph_kind_name(flags) : NULL);
    json_object *names = put_array(object, "flags");
    if (flags & PH_FS_DISCRIMINATORS)
        append_text(names, "fs_discriminators");
    if (flags & PH_PARTIAL)
        append_text(names, "partial");
    if (flags & PH_PREINLINED)
        append_text(names, "preinlined");
}
