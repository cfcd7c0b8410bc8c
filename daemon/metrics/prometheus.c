#include "daemon/metrics/prometheus.h"

#include <inttypes.h>

#define LAST_PUSH "profhub_profile_last_push_timestamp_seconds"
#define REFUSALS "profhub_profile_refusals_total"

static void write_heading(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_histogram(FILE *out, const char *name, const latencies *spread)
{
    for (size_t i = 0; i < LATENCY_BUCKETS; i++)
        fprintf(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, (double)latency_bounds[i] / 1e6,
                spread->at_most[i]);
    fprintf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, spread->count);
    fprintf(out, "%s_sum %.6f\n", name, (double)spread->sum / 1e6);
    fprintf(out, "%s_count %" PRIu64 "\n", name, spread->count);
}

void prometheus_write_metric(const metric *row, void *out)
{
    static const struct {
        const char *type;
        const char *key_ending;
        const char *name_ending;
    } kinds[] = {[COUNTER] = {"counter", "", "_total"},
                 [GAUGE] = {"gauge", "", ""},
                 [HISTOGRAM] = {"histogram", "_us", "_seconds"}};
    char name[96];
    int stem = (int)(strlen(row->key) - strlen(kinds[row->kind].key_ending));
    snprintf(name, sizeof name, "profhub_%.*s%s", stem, row->key, kinds[row->kind].name_ending);
    write_heading(out, name, kinds[row->kind].type, row->help);
    if (row->kind == HISTOGRAM)
        write_histogram(out, name, row->spread);
    else
        fprintf(out, "%s %" PRIu64 "\n", name, row->value);
}

/* Only stored profiles get a label, as anyone who can connect can make up other names. Theirs are
 * printable UTF-8, which leaves two characters to escape. */
static void write_labelled(FILE *out, const char *name, const profile_activity *profile,
                           uint64_t value)
{
    if (!profile->is_stored)
        return;
    fprintf(out, "%s{profile=\"", name);
    for (const char *at = profile->name; *at; at++) {
        if (*at == '"' || *at == '\\')
            fputc('\\', out);
        fputc(*at, out);
    }
    fprintf(out, "\"} %" PRIu64 "\n", value);
}

static void write_last_push(const profile_activity *profile, void *out)
{
    write_labelled(out, LAST_PUSH, profile, (uint64_t)profile->last_push);
}

static void write_refusals(const profile_activity *profile, void *out)
{
    write_labelled(out, REFUSALS, profile, profile->refusals);
}

void prometheus_write_profiles(activity *profiles, FILE *out)
{
    write_heading(out, LAST_PUSH, "gauge", "When the profile last got a new fragment.");
    activity_visit(profiles, write_last_push, out);
    write_heading(out, REFUSALS, "counter", "Pushes and parts of bundles refused, by profile.");
    activity_visit(profiles, write_refusals, out);
}
