#include "proto/verify_report.h"

#include <inttypes.h>

static uint64_t count_in(json_object *reply, const char *key)
{
    return json_object_get_uint64(json_object_object_get(reply, key));
}

bool ph_verify_report_is_sound(json_object *reply)
{
    return json_object_object_get(reply, "problem_count") && !count_in(reply, "problem_count");
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void ph_verify_report_print(json_object *reply, void (*say)(const char *format, ...)
                                                    __attribute__((format(printf, 1, 2))))
{
    if (ph_verify_report_is_sound(reply)) {
        uint64_t windows = count_in(reply, "windows");
        uint64_t snapshots = count_in(reply, "snapshots");
        say("The store is sound at seq %" PRIu64 ": %" PRIu64 " window%s, %" PRIu64 " snapshot%s.",
            count_in(reply, "seq"), windows, plural(windows), snapshots, plural(snapshots));
        return;
    }
    json_object *problems = json_object_object_get(reply, "problems");
    size_t listed =
        json_object_is_type(problems, json_type_array) ? json_object_array_length(problems) : 0;
    for (size_t i = 0; i < listed; i++)
        say("%s", json_object_get_string(json_object_array_get_idx(problems, i)));
    uint64_t count = count_in(reply, "problem_count");
    say("Found %" PRIu64 " problem%s%s. Nothing was changed.", count, plural(count),
        count > listed ? ", not all of them listed" : "");
}
