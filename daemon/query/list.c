/* list.c: what profiles, builds and workloads there are. */
#include "daemon/query/handlers.h"

#include <stdlib.h>

static json_object *append_extent(json_object *array, const char *name, const window_info *first,
                                  const window_info *end, extent *total)
{
    *total = (extent){0};
    for (const window_info *window = first; window != end; window++)
        extent_add(total, window);
    json_object *out = append_object(array);
    put_text(out, "name", name);
    put_count(out, "fragments", total->fragments);
    put_count(out, "samples", total->samples);
    put_time(out, "since", total->since);
    put_time(out, "until", total->until);
    put_time(out, "last_push", total->last_push);
    return out;
}

static int compare_spans(const void *left, const void *right, void *unused)
{
    (void)unused;
    const window_info *a = left;
    const window_info *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->end > b->end) - (a->end < b->end);
}

/* If they are asked for: the windows in order of time, summed over their series. */
static void put_windows(request *req, json_object *out, const window_info *first,
                        const window_info *end)
{
    bool wanted = false;
    if (!request_switch(req, "windows", &wanted) || !wanted)
        return;
    PH_ARRAY(window_info) sorted = {0};
    for (; first != end; first++)
        must(PH_PUSH(&sorted, *first));
    PH_SORT(&sorted, compare_spans, NULL);
    json_object *windows = put_array(out, "windows");
    for (size_t at = 0; at < sorted.count;) {
        const window_info *span = &sorted.items[at];
        extent total = {0};
        for (; at < sorted.count && compare_spans(span, &sorted.items[at], NULL) == 0; at++)
            extent_add(&total, &sorted.items[at]);
        json_object *window = append_object(windows);
        put_time(window, "since", total.since);
        put_time(window, "until", total.until);
        put_count(window, "samples", total.samples);
    }
    free(sorted.items);
}

static json_object *begin_listing(database *db)
{
    db_begin_reading(db);
    json_object *reply = new_object();
    put_count(reply, "seq", catalog_seq(db));
    return reply;
}

static bool finish_listing(request *req, database *db, json_object *reply)
{
    if (db_finish(db, &req->why) && !req->why.code)
        request_reply(req, reply);
    else
        json_object_put(reply);
    return true;
}

bool handle_profiles(request *req, database *db)
{
    json_object *reply = begin_listing(db);
    json_object *profiles = put_array(reply, "profiles");
    sqlite3_stmt *rows = NULL;
    for (const char *name; (name = catalog_next_profile(db, &rows));) {
        catalog known = {0};
        extent total;
        catalog_read(db, name, &known);
        if (known.windows.count) {
            const window_info *first = known.windows.items, *end = first + known.windows.count;
            put_windows(req, append_extent(profiles, name, first, end, &total), first, end);
        }
        catalog_clear(&known);
    }
    return finish_listing(req, db, reply);
}

static void put_methods(json_object *workload, const window_info *first, const window_info *end,
                        ph_method_set by_default)
{
    json_object *methods = put_array(workload, "methods");
    for (const window_info *next = first; first != end; first = next) {
        while (next != end && next->method == first->method)
            next++;
        extent total;
        json_object *method =
            append_extent(methods, ph_method_name(first->method), first, next, &total);
        methods_put_amount(method, first->method, total.amount);
        put_bool(method, "default", by_default & ph_method_bit(first->method));
    }
}

static void append_build(request *req, json_object *builds, const window_info *first,
                         const window_info *end, const char *default_name)
{
    extent total;
    json_object *build = append_extent(builds, first->build->name, first, end, &total);
    put_bool(build, "default", strcmp(first->build->name, default_name) == 0);
    put_kind_and_flags(build, first->build->has_kind, total.flags);
    put_windows(req, build, first, end);
    method_totals by_method = {0};
    for (const window_info *window = first; window != end; window++)
        methods_add(&by_method, window);
    json_object *workloads = put_array(build, "workloads");
    for (const window_info *next = first; first != end; first = next) {
        while (next != end && strcmp(next->workload, first->workload) == 0)
            next++;
        put_methods(append_extent(workloads, first->workload, first, next, &total), first, next,
                    methods_by_default(&by_method));
    }
}

bool handle_builds(request *req, database *db)
{
    json_object *reply = begin_listing(db);
    put_text(reply, "profile", req->profile);
    json_object *builds = put_array(reply, "builds");
    catalog known = {0};
    catalog_read(db, req->profile, &known);
    if (!known.windows.count)
        fail_unknown_profile(db, req->profile, &req->why);
    const char *default_name = default_build_put(&known, reply);
    for (size_t i = 0; i < known.windows.count;) {
        const window_info *end = end_of_build(&known, &known.windows.items[i]);
        append_build(req, builds, &known.windows.items[i], end, default_name);
        i = (size_t)(end - known.windows.items);
    }
    catalog_clear(&known);
    return finish_listing(req, db, reply);
}
