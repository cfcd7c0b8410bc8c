/* imports.c: what ThinLTO would import for the functions of a module. */
#include "predict/imports.h"
#include "answers/names.h"
#include "base/error.h"
#include "daemon/api/query.h"

#include <stdlib.h>

static bool add_function(query *q, const char *given, ph_id_list *defined)
{
    char *subject = query_lookup(q, given);
    if (!subject)
        return false;
    uint32_t name = ph_subject_name(q->profile, subject, strlen(subject));
    free(subject);
    if (name == PH_NONE)
        return fail(q->why, FAIL_BAD_PARAMETER,
                    "a module defines functions, not contexts such as '%s'", PH_SHOW(given));
    must(PH_PUSH(defined, name));
    return true;
}

static bool read_functions(query *q, ph_id_list *defined)
{
    size_t position = 0;
    for (const char *given; (given = parameter_next_value(q->parameters, "function", &position));) {
        if (!add_function(q, given, defined))
            return false;
    }
    return true;
}

/* Returns its list of importers, to be filled. */
static json_object *put_import(json_object *out, const ph_name *name, const ph_import *best)
{
    static const char *const grounds[] = {[PH_BY_TOTAL] = "total_samples",
                                          [PH_BY_HEAD_ESTIMATE] = "head_estimate",
                                          [PH_BY_TARGET_COUNT] = "target_count",
                                          [PH_BY_PREINLINER] = "preinliner"};
    put_name(out, "function", name);
    put_guid(out, "guid", name->guid);
    put_count(out, "count", best->count);
    put_text(out, "basis", grounds[best->ground]);
    return put_array(out, "importers");
}

static void put_imports(query *q, const ph_import_list *found)
{
    const ph_name *names = q->profile->names.items;
    json_object *imports = put_array(q->reply, "imports");
    json_object *importers = NULL;
    size_t rows = 0;
    for (size_t i = 0; i < found->count; i++) {
        const ph_import *item = &found->items[i];
        if (i == 0 || item->name != item[-1].name) {
            if (q->top && rows++ == q->top)
                return;
            importers = put_import(append_row(q, imports), &names[item->name], item);
        }
        char *importer = ph_name_text(&names[item->importer]);
        if (json_allocated(importer))
            append_text(importers, importer);
        free(importer);
    }
}

static void answer(query *q)
{
    ph_summary summary;
    ph_id_list defined = {0};
    ph_import_list found = {0};
    if (query_summary(q, &summary) && read_functions(q, &defined) &&
        query_check(q, ph_imports_find(q->profile, &defined, summary.hot_threshold, &found,
                                       query_error(q)))) {
        put_count(q->reply, "hot_threshold", summary.hot_threshold);
        put_imports(q, &found);
    }
    free(found.items);
    free(defined.items);
}

const endpoint imports_endpoint = {.answer = answer, .needs = WITH_ALL_CONVERSIONS};
