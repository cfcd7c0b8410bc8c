#include "daemon/http/routes.h"

#include "daemon/fleet/resend.h"
#include "daemon/http/status.h"
#include "daemon/ingest/drop.h"
#include "daemon/ingest/expire.h"
#include "daemon/ingest/ir.h"
#include "daemon/ingest/pin.h"
#include "daemon/ingest/push.h"
#include "daemon/query/export_file.h"
#include "daemon/query/handlers.h"
#include "daemon/web/files.h"

#include <stdio.h>
#include <stdlib.h>

#define PROFILE "/v1/profiles/{profile}"
#define WINDOWS "build+ workload+ method+ since until "
#define SELECTION WINDOWS "half_life "

static const route routes[] = {
    {"GET", "/healthz", "", LANE_LOOP, 0, NULL, handle_health},
    {"GET", "/metrics", "", LANE_LOOP, MAY_QUERY | ON_ALL_PROFILES, NULL, handle_metrics},
    {"GET", "/v1/stats", "follow ", LANE_LOOP, MAY_QUERY | ON_ALL_PROFILES, NULL, handle_stats},
    {"GET", "/v1/backup", "", LANE_EXPORT, MAY_ADMINISTER | ON_ALL_PROFILES, NULL, handle_backup},
    {"GET", "/v1/verify", "", LANE_EXPORT, MAY_ADMINISTER | ON_ALL_PROFILES, NULL, handle_verify},
    {"GET", "/v1/profiles", "windows ", LANE_QUERY, MAY_QUERY, NULL, handle_profiles},
    {"GET", PROFILE, "windows ", LANE_QUERY, MAY_QUERY, NULL, handle_builds},
    {"POST", PROFILE "/fragments", "build workload time weight method observations ", LANE_PUSH,
     MAY_PUSH, prepare_push, handle_push},
    {"GET", PROFILE "/head", SELECTION "top lookup function+ ", LANE_QUERY, MAY_QUERY, NULL,
     handle_head},
    {"GET", PROFILE "/inline", SELECTION "top lookup caller plan demangle " PREINLINER_PARAMETERS,
     LANE_QUERY, MAY_QUERY, NULL, handle_inline},
    {"GET", PROFILE "/callees",
     SELECTION "top lookup function hot_threshold cold_threshold max_promotions loader_percent "
               "remaining_percent total_percent symbol_list demangle ",
     LANE_QUERY, MAY_QUERY, NULL, handle_callees},
    {"GET", PROFILE "/function", SELECTION "top lookup function demangle ", LANE_QUERY, MAY_QUERY,
     NULL, handle_function},
    {"GET", PROFILE "/imports", SELECTION "top lookup function+ hot_threshold ", LANE_QUERY,
     MAY_QUERY, NULL, handle_imports},
    {"GET", PROFILE "/hot", SELECTION "top demangle ", LANE_QUERY, MAY_QUERY, NULL, handle_hot},
    {"GET", PROFILE "/summary", SELECTION "top ", LANE_QUERY, MAY_QUERY, NULL, handle_summary},
    {"GET", PROFILE "/diff",
     SELECTION "top base_profile base_build+ base_workload+ base_method+ "
               "base_since base_until base_half_life demangle ",
     LANE_QUERY, MAY_QUERY, NULL, handle_diff},
    {"POST", PROFILE "/diff", SELECTION "top ", LANE_QUERY, MAY_QUERY, NULL, handle_diff_with_file},
    {"GET", PROFILE "/flame", SELECTION "lookup under+ ", LANE_QUERY, MAY_QUERY, NULL,
     handle_flame},
    {"GET", PROFILE "/graph", SELECTION "top lookup focus depth ", LANE_QUERY, MAY_QUERY, NULL,
     handle_graph},
    {"GET", PROFILE "/blocks", SELECTION "top lookup function rules ", LANE_QUERY, MAY_QUERY, NULL,
     handle_blocks},
    {"POST", PROFILE "/ir", "build ", LANE_QUERY, MAY_PUSH, NULL, handle_ir},
    {"GET", PROFILE "/export", SELECTION EXPORT_PARAMETERS, LANE_EXPORT, MAY_QUERY, NULL,
     handle_export},
    {"POST", PROFILE "/drop", WINDOWS "yes ", LANE_QUERY, MAY_ADMINISTER, NULL, handle_drop},
    {"POST", PROFILE "/pin", "build ", LANE_QUERY, MAY_ADMINISTER, NULL, handle_pin},
    {"DELETE", PROFILE "/pin", "", LANE_QUERY, MAY_ADMINISTER, NULL, handle_pin},
    {"POST", "/v1/expire", "until yes ", LANE_QUERY, MAY_ADMINISTER | ON_ALL_PROFILES, NULL,
     handle_expire},
    {"POST", "/v1/resend", "since ", LANE_QUERY, MAY_ADMINISTER | ON_ALL_PROFILES, NULL,
     handle_resend},
    {"GET", "/v1/snapshots", "", LANE_QUERY, MAY_QUERY | ON_ALL_PROFILES, NULL,
     handle_snapshot_list},
    {"GET", PROFILE "/snapshots", "", LANE_QUERY, MAY_QUERY, NULL, handle_snapshot_list},
    {"POST", PROFILE "/snapshots", SELECTION EXPORT_PARAMETERS, LANE_EXPORT, MAY_PUSH | MAY_QUERY,
     NULL, handle_snapshot_create},
    {"GET", PROFILE "/snapshots/{sha256}", "", LANE_EXPORT, MAY_QUERY, NULL, handle_snapshot_get},
    {"DELETE", PROFILE "/snapshots/{sha256}", "", LANE_QUERY, MAY_ADMINISTER, NULL,
     handle_snapshot_delete},
    {"GET", PROFILE "/replay", SELECTION "hot_threshold ", LANE_EXPORT, MAY_QUERY, NULL,
     handle_replay},
    {"GET", PROFILE "/order", SELECTION "format ", LANE_EXPORT, MAY_QUERY, NULL, handle_order},
    {"POST", PROFILE "/supplement",
     SELECTION
     "top rule suppl_min_size_threshold zero_counter_threshold instr_prof_cold_threshold ",
     LANE_QUERY, MAY_QUERY, NULL, handle_supplement},
    {"GET", "/", "", LANE_LOOP, 0, NULL, handle_web_file},
    {"GET", "/web/{file}", "", LANE_LOOP, 0, NULL, handle_web_file},
};

/* A placeholder stands for one segment. `values` gets where the profile and any other start. */
static bool matches(const char *pattern, const char *path, const char *values[2])
{
    while (*pattern && (*pattern == '{' || *pattern == *path)) {
        if (*pattern == '{')
            values[strncmp(pattern, "{profile}", strlen("{profile}")) != 0] = path;
        path = *pattern == '{' ? strchrnul(path, '/') : path + 1;
        pattern = *pattern == '{' ? strchr(pattern, '}') + 1 : pattern + 1;
    }
    return !*pattern && !*path;
}

static char *segment_at(const char *start)
{
    return start ? must_have(strndup(start, strcspn(start, "/"))) : NULL;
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
        const char *known = parameter_in(req->route->parameters, given->name);
        if (!known)
            refuse_parameter(req, given->name);
        else if (*known != '+' && request_parameter(req, given->name) != given->value)
            fail(&req->why, FAIL_BAD_PARAMETER, "%s is given twice", given->name);
    }
}

void route_request(request *req, const char *method, const char *path)
{
    for (size_t i = 0; i < PH_LENGTH(routes); i++) {
        const char *values[2] = {NULL, NULL};
        if (!matches(routes[i].path, path, values))
            continue;
        req->route = &routes[i];
        if (strcmp(routes[i].method, method) == 0) {
            req->profile = segment_at(values[0]);
            req->item = segment_at(values[1]);
            if (!req->profile || request_label(req, "the profile's name", req->profile))
                check_parameters(req);
            return;
        }
        size_t used = strlen(req->allowed);
        snprintf(req->allowed + used, sizeof req->allowed - used, "%s%s", used ? ", " : "",
                 routes[i].method);
    }
    if (req->route)
        fail(&req->why, FAIL_METHOD, "%s takes %s", req->route->path, req->allowed);
    else
        refuse_route(req, path);
}
