#include "proto/selection.h"

#include "common/values.h"

#include <stdlib.h>

ph_selection ph_selection_of(const char *profile)
{
    return (ph_selection){.profile = profile, .until = INT64_MAX};
}

void ph_selection_clear(ph_selection *selection)
{
    free((void *)selection->builds.items);
    free(selection->workloads.items);
}

static const ph_workload *find_workload(const ph_selection *selection, const char *name,
                                        size_t length)
{
    for (size_t i = 0; i < selection->workloads.count; i++) {
        const ph_workload *workload = &selection->workloads.items[i];
        if (workload->length == length && memcmp(workload->name, name, length) == 0)
            return workload;
    }
    return NULL;
}

const ph_workload *ph_selection_workload(const ph_selection *selection, const char *name)
{
    return find_workload(selection, name, strlen(name));
}

static const char *add_workload(ph_selection *selection, const char *value)
{
    ph_workload workload = {value, strcspn(value, "="), {1, 1}, value};
    if (value[workload.length] && ph_parse_weight(value + workload.length + 1, &workload.weight))
        return "NAME, or NAME=WEIGHT with a weight above 0 such as 2 or 0.5";
    if (find_workload(selection, workload.name, workload.length))
        return "a name that is given once";
    selection->failed |= !PH_PUSH(&selection->workloads, workload);
    return NULL;
}

static const char *add_method(ph_selection *selection, const char *value)
{
    ph_method method;
    if (strcmp(value, "all") == 0)
        selection->methods = PH_ALL_METHODS;
    else if (ph_method_parse(value, &method))
        selection->methods |= ph_method_bit(method);
    else
        return "hardware, software, timer, unknown or all";
    return NULL;
}

const char *ph_selection_set(ph_selection *selection, const char *name, const char *value,
                             int64_t now)
{
    const char *expected = NULL;
    int64_t time = 0;
    if (strcmp(name, "build") == 0) {
        if (strcmp(value, "all") == 0)
            selection->all_builds = true;
        else
            selection->failed |= !PH_PUSH(&selection->builds, value);
    } else if (strcmp(name, "workload") == 0) {
        expected = add_workload(selection, value);
    } else if (strcmp(name, "method") == 0) {
        expected = add_method(selection, value);
    } else if (strcmp(name, "since") == 0) {
        expected = ph_parse_time(value, now, &time);
        selection->since = time / PH_HOUR * PH_HOUR;
    } else if (strcmp(name, "until") == 0) {
        expected = ph_parse_time(value, now, &time);
        selection->until = (time + PH_HOUR - 1) / PH_HOUR * PH_HOUR;
    } else if (strcmp(name, "half_life") == 0) {
        expected = ph_parse_duration(value, &selection->half_life);
        expected = expected || selection->half_life >= 1000 ? expected : "at least 1s";
    }
    return expected;
}

static void put_terminated(ph_buffer *out, const char *text)
{
    ph_put_bytes(out, text, strlen(text) + 1);
}

void ph_put_selection_key(ph_buffer *out, const ph_selection *selection)
{
    put_terminated(out, selection->profile);
    ph_put_varint(out, selection->all_builds);
    ph_put_varint(out, selection->methods);
    ph_put_varint(out, (uint64_t)selection->since);
    ph_put_varint(out, (uint64_t)selection->until);
    ph_put_varint(out, selection->half_life);
    ph_put_varint(out, selection->builds.count);
    for (size_t i = 0; i < selection->builds.count; i++)
        put_terminated(out, selection->builds.items[i]);
    for (size_t i = 0; i < selection->workloads.count; i++)
        put_terminated(out, selection->workloads.items[i].as_given);
}
