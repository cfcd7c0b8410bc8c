#include "cli/collect/deliver.h"

#include "cli/args/arguments.h"
#include "cli/client/reply.h"
#include "cli/client/transport.h"
#include "cli/convert/scratch.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/push/pipeline.h"
#include "cli/push/sender.h"
#include "common/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

enum { HTTP_UNAUTHORIZED = 401, RETRY_MS = 30000 };

/* Any other refusal will do: one who may push need not be allowed to read. */
static bool answers(ph_request *request)
{
    ph_transfer transfer = {0};
    ph_request_prepare(request, &transfer);
    ph_transfer_run(&transfer, &request->endpoint, NULL);
    long status = transfer.status;
    bool complete = transfer.result == PH_TRANSFER_COMPLETE;
    if (!complete) {
        char *why = ph_endpoint_failure(&request->endpoint, &transfer);
        ph_complain("%s", why);
        free(why);
    } else if (status == HTTP_UNAUTHORIZED) {
        json_object *refusal = ph_refusal_parse(status, ph_buffer_text(&transfer.reply));
        if (ph_option_value(request->call, "json"))
            puts(ph_json_text(refusal));
        ph_refusal_report(refusal, NULL);
        json_object_put(refusal);
    }
    ph_transfer_clear(&transfer);
    return complete && status != HTTP_UNAUTHORIZED;
}

bool ph_daemon_is_reachable(const ph_invocation *call)
{
    ph_request request;
    bool reachable =
        ph_request_init(&request, call, &ph_route_stats) == PH_EXIT_DONE && answers(&request);
    ph_request_clear(&request);
    return reachable;
}

/* One recording may serve several binaries, builds and workloads. Its addresses and its profile
 * have the same key. */
static char *key_of(const ph_delivery *delivery, const char *workload)
{
    const ph_binaries *binaries = delivery->binaries;
    ph_buffer ids = {0};
    for (size_t i = 0; i < binaries->count; i++) {
        const ph_binary *binary = &binaries->items[i];
        ph_put_string(&ids, *binary->build_id ? binary->build_id : binary->real_path);
        ph_put_string(&ids, "/");
    }
    char *use = ph_sprintf("%s%s/%s", ph_buffer_text(&ids), delivery->build,
                           workload ? workload : "default");
    ph_buffer_clear(&ids);
    char *key = ph_sprintf("collect-%016" PRIx64 "%016" PRIx64, delivery->digest,
                           XXH3_64bits(use, strlen(use)));
    free(use);
    return key;
}

static void add_number(ph_request *request, const char *name, uint64_t number)
{
    char *text = ph_sprintf("%" PRIu64, number);
    ph_request_add(request, name, text);
    free(text);
}

ph_exit ph_deliver(ph_request *request, const ph_delivery *delivery)
{
    ph_request_add_push_arguments(request);
    ph_request_add(request, "build", delivery->build);
    ph_request_add(request, "method", ph_method_name(delivery->method));
    add_number(request, "observations", delivery->observations);
    add_number(request, "time", (uint64_t)delivery->time);

    char *key = key_of(delivery, ph_option_value(request->call, "workload"));
    ph_key_inputs key_inputs = {.id = key};
    ph_sources sources = {0};
    ph_sources_add(&sources, ph_scratch_path(PH_SCRATCH_FRAGMENT));
    const char *recording = ph_option_value(request->call, "perf-data");
    const ph_binary *first = delivery->binaries->items;
    const char *program = *first->name == '/' ? first->name : first->real_path;
    sources.files.items[0].made_from = recording ? recording : program;
    ph_push_report report = ph_report_start(request->call, 1);
    report.omits_file = report.key_stands_for_samples = true;
    ph_pipeline_run(&(ph_push_plan){request, &sources, &key_inputs, 1, RETRY_MS}, &report);
    ph_sources_clear(&sources);
    free(key);
    return ph_report_finish(&report, request->call->operands.items[0]);
}

static void put_word(ph_buffer *line, const char *before, const char *text)
{
    if (!text)
        return;
    char *word = ph_shell_word(text);
    ph_put_format(line, "%s%s", before, word);
    free(word);
}

char *ph_delivery_command(const ph_invocation *call, const ph_delivery *delivery)
{
    const char *workload = ph_option_value(call, "workload");
    char *key = key_of(delivery, workload);
    ph_buffer line = {0};
    put_word(&line, "profhub push ", call->operands.items[0]);
    put_word(&line, " ", ph_scratch_path(PH_SCRATCH_FRAGMENT));
    put_word(&line, " --build ", delivery->build);
    put_word(&line, " --workload ", workload);
    put_word(&line, " --sender ", ph_option_value(call, "sender"));
    /* With the key, a push whose reply was lost does not count twice. */
    ph_put_format(&line, " --method %s --time %jd --id %s", ph_method_name(delivery->method),
                  (intmax_t)delivery->time, key);
    free(key);
    return must_have(ph_buffer_take_string(&line));
}
