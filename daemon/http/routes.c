#include "daemon/http/routes.h"

#include "daemon/http/status.h"
#include "daemon/ingest/ir.h"
#include "daemon/ingest/push.h"
#include "daemon/query/handlers.h"
#include "daemon/query/rewriting.h"

#include <stdio.h>
#include <stdlib.h>

#define PLACEHOLDER "{profile}"
#define PROFILE "/v1/profiles/" PLACEHOLDER
#define SELECTION "build+ workload+ since until "

static const route routes[] = {
    {"GET", "/healthz", "", LANE_LOOP, NULL, handle_health},
    {"GET", "/v1/stats", "follow ", LANE_LOOP, NULL, handle_stats},
    {"GET", "/v1/profiles", "", LANE_QUERY, NULL, handle_profiles},
    {"GET", PROFILE, "", LANE_QUERY, NULL, handle_builds},
    {"POST", PROFILE "/fragments", "build workload time weight ", LANE_PUSH, prepare_push,
     handle_push},
    {"GET", PROFILE "/head", SELECTION "top function+ ", LANE_QUERY, NULL, handle_head},
    {"GET", PROFILE "/inline", SELECTION "top caller plan " PREINLINER_PARAMETERS, LANE_QUERY, NULL,
     handle_inline},
    {"GET", PROFILE "/callees",
     SELECTION "top function hot_threshold cold_threshold max_promotions loader_percent "
               "remaining_percent total_percent symbol_list ",
     LANE_QUERY, NULL, handle_callees},
    {"GET", PROFILE "/imports", SELECTION "top function+ hot_threshold ", LANE_QUERY, NULL,
     handle_imports},
    {"GET", PROFILE "/hot", SELECTION "top ", LANE_QUERY, NULL, handle_hot},
    {"GET", PROFILE "/summary", SELECTION "top ", LANE_QUERY, NULL, handle_summary},
    {"GET", PROFILE "/graph", SELECTION "top focus depth ", LANE_QUERY, NULL, handle_graph},
    {"GET", PROFILE "/blocks", SELECTION "top function rules ", LANE_QUERY, NULL, handle_blocks},
    {"POST", PROFILE "/ir", "build ", LANE_QUERY, NULL, handle_ir},
    {"GET", PROFILE "/export",
     SELECTION "format md5 compress symbol_list split_layout no_vtables allow_empty "
               "max_size " REWRITE_PARAMETERS,
     LANE_EXPORT, NULL, handle_export},
    {"GET", PROFILE "/replay", SELECTION "hot_threshold ", LANE_EXPORT, NULL, handle_replay},
    {"GET", PROFILE "/order", SELECTION "format ", LANE_EXPORT, NULL, handle_order},
    {"POST", PROFILE "/supplement",
     SELECTION
     "top rule suppl_min_size_threshold zero_counter_threshold instr_prof_cold_threshold ",
     LANE_QUERY, NULL, handle_supplement},
};

/* Sets *profile to the part of `path` that stands for the placeholder, if there is one. */
static bool matches(const char *pattern, const char *path, const char **profile)
{
    size_t fixed = strcspn(pattern, "{");
    *profile = NULL;
    if (!pattern[fixed])
        return strcmp(pattern, path) == 0;
    if (strncmp(pattern, path, fixed) != 0)
        return false;
    *profile = path + fixed;
    return strcmp(pattern + fixed + strlen(PLACEHOLDER), strchrnul(*profile, '/')) == 0;
}

/* Where the name ends in the route's list, or NULL. */
static const char *find_parameter(const char *list, const char *name)
{
    for (; *list; list = strchr(list, ' ') + 1) {
        size_t length = strcspn(list, "+ ");
        if (strncmp(list, name, length) == 0 && !name[length])
            return list + length;
    }
    return NULL;
}

static void refuse_parameter(request *req, const char *name)
{
    fail(&req->why, FAIL_BAD_PARAMETER, "unknown parameter '%s'", PH_SHOW(name));
    req->known = must_have(json_object_new_array());
    for (const char *list = req->route->parameters; *list; list = strchr(list, ' ') + 1) {
        char *known = must_have(strndup(list, strcspn(list, "+ ")));
        append_text(req->known, known);
        free(known);
    }
}

static void refuse_route(request *req, const char *path)
{
    fail(&req->why, FAIL_UNKNOWN_ROUTE, "no route %s%s", PH_SHOW(path),
         strstr(path, "/v1/profiles/") ? " (a profile's name cannot hold a slash)" : "");
    req->known = must_have(json_object_new_array());
    for (size_t i = 0; i < PH_LENGTH(routes); i++) {
        char *known;
        must(asprintf(&known, "%s %s", routes[i].method, routes[i].path) >= 0);
        append_text(req->known, known);
        free(known);
    }
}

static void check_parameters(request *req)
{
    for (size_t i = 0; i < req->parameters.count && !req->why.code; i++) {
        const parameter *given = &req->parameters.items[i];
        const char *known = find_parameter(req->route->parameters, given->name);
        if (!known)
            refuse_parameter(req, given->name);
        else if (*known != '+' && request_parameter(req, given->name) != given->value)
            fail(&req->why, FAIL_BAD_PARAMETER, "%s is given twice", given->name);
    }
}

void route_request(request *req, const char *method, const char *path)
{
    const char *profile = NULL;
    for (size_t i = 0; i < PH_LENGTH(routes) && !req->route; i++)
        req->route = matches(routes[i].path, path, &profile) ? &routes[i] : NULL;
    if (!req->route) {
        refuse_route(req, path);
    } else if (strcmp(req->route->method, method) != 0) {
        fail(&req->why, FAIL_METHOD, "%s takes %s", req->route->path, req->route->method);
    } else {
        req->profile = profile ? must_have(strndup(profile, strcspn(profile, "/"))) : NULL;
        if (!profile || request_label(req, "the profile's name", req->profile))
            check_parameters(req);
    }
}
