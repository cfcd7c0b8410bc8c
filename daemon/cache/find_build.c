#include "daemon/cache/find_build.h"

#include "common/values.h"
#include "daemon/cache/name_list.h"

#include <stdlib.h>
#include <strings.h>

bool fail_empty(const catalog *known, const char *what, const char *missing, failure *why)
{
    name_list builds = {0};
    name_list workloads = {0};
    name_list methods = {0};
    extent all = {0};
    for (size_t i = 0; i < known->windows.count; i++) {
        const window_info *window = &known->windows.items[i];
        extent_add(&all, window);
        must(PH_PUSH(&builds, window->build->name) && PH_PUSH(&workloads, window->workload));
        must(PH_PUSH(&methods, ph_method_name(window->method)));
    }
    char *build_names = name_list_take_text(&builds);
    char *workload_names = name_list_take_text(&workloads);
    char *method_names = name_list_take_text(&methods);
    bool has_methods = strcmp(method_names, ph_method_name(PH_METHOD_UNKNOWN)) != 0;
    fail(why, FAIL_EMPTY_SELECTION,
         "%s%s%s%s; the profile has samples from %s to %s, in the builds: %s; and the workloads: "
         "%s%s%s",
         what, missing ? " '" : "", missing ? PH_SHOW(missing) : "", missing ? "'" : "",
         ph_format_time(all.since).text, ph_format_time(all.until).text, build_names,
         workload_names, has_methods ? "; by the methods: " : "", has_methods ? method_names : "");
    free(method_names);
    free(build_names);
    free(workload_names);
    return false;
}

/* Other names are whole or wrong: v1 does not stand for v10, nor 2024013 for 20240131. */
static bool is_build_id(const char *name)
{
    enum { SHORTEST_ID = 7, SHORTEST_WITHOUT_LETTERS = 16 };
    size_t length = strlen(name);
    return strspn(name, "0123456789abcdefABCDEF") == length &&
           length >=
               (strspn(name, "0123456789") == length ? SHORTEST_WITHOUT_LETTERS : SHORTEST_ID);
}

const build_info *find_build(const catalog *known, const char *name, failure *why)
{
    const window_info *end = known->windows.items + known->windows.count;
    const build_info *found = NULL;
    name_list fitting = {0};
    for (const window_info *at = known->windows.items; at < end; at = end_of_build(known, at)) {
        if (strcmp(at->build->name, name) == 0) {
            free((void *)fitting.items);
            return at->build;
        }
        if (*name && is_build_id(at->build->name) &&
            strncasecmp(at->build->name, name, strlen(name)) == 0) {
            found = at->build;
            must(PH_PUSH(&fitting, found->name));
        }
    }
    size_t count = fitting.count;
    char *listed = name_list_take_text(&fitting);
    if (count > 1)
        fail(why, FAIL_BAD_PARAMETER, "'%s' is the start of %zu builds: %s", PH_SHOW(name), count,
             listed);
    else if (!count)
        fail_empty(known, "no build", name, why);
    free(listed);
    return count == 1 ? found : NULL;
}
