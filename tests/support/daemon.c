#include "support/daemon.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

static const char *write_settings(const test_daemon *daemon, const char *yaml)
{
    return temp_text(format("%s.yaml", basename(daemon->database)), yaml ? yaml : "");
}

static void launch_with(test_daemon *daemon, const char *yaml)
{
    daemon->argv = ARGS_KEPT(program_path("profhubd"), "--socket", daemon->socket, "--db",
                             daemon->database, "--config", write_settings(daemon, yaml));
    daemon_launch(daemon);
}

void daemon_reload(const test_daemon *daemon, const char *yaml)
{
    size_t before = process_err(daemon->process).size;
    if (yaml)
        write_settings(daemon, yaml);
    process_signal(daemon->process, SIGHUP);
    for (unsigned tries = 0; !strstr(process_err(daemon->process).data + before, " settings");)
        wait_a_little(&tries, "the reload");
}

test_daemon *daemon_start(const char *yaml)
{
    static unsigned started;
    const char *name = format("daemon%u", ++started);
    test_daemon *daemon = keep_new(sizeof *daemon);
    daemon->socket = temp_path(format("%s.sock", name));
    daemon->database = temp_path(format("%s.db", name));
    launch_with(daemon, yaml);
    return daemon;
}

void daemon_configure(test_daemon *daemon, const char *yaml)
{
    daemon_stop(daemon);
    launch_with(daemon, yaml);
}

void daemon_launch(test_daemon *daemon)
{
    daemon->process = process_start(daemon->argv, (blob){0});
    for (unsigned tries = 0; daemon_get(daemon, "/healthz").status != 200;) {
        if (!process_is_running(daemon->process))
            fail_test("profhubd did not start: %s", process_wait(daemon->process).err);
        wait_a_little(&tries, "profhubd to answer");
    }
}

static void end_with(test_daemon *daemon, int signal_number, int status)
{
    process_signal(daemon->process, signal_number);
    run_result result = process_wait(daemon->process);
    if (result.status != status)
        fail_test("profhubd ended with %d, not %d:\n%s", result.status, status, result.err);
}

void daemon_stop(test_daemon *daemon)
{
    end_with(daemon, SIGTERM, 0);
}

void daemon_kill(test_daemon *daemon)
{
    end_with(daemon, SIGKILL, 128 + SIGKILL);
}

void daemon_restart(test_daemon *daemon)
{
    daemon_stop(daemon);
    daemon_launch(daemon);
}

http_reply daemon_get(const test_daemon *daemon, const char *path)
{
    return http_send(daemon->socket, (http_request){.path = path});
}

http_reply daemon_try_push(const test_daemon *daemon, const char *target, blob fragment,
                           const char *const *headers)
{
    int name = (int)strcspn(target, "?");
    const char *path = format("/v1/profiles/%.*s/fragments%s", name, target, target + name);
    return http_send(daemon->socket,
                     (http_request){.path = path, .body = fragment, .headers = headers});
}

static http_reply succeeded(const test_daemon *daemon, const char *what, http_reply reply)
{
    if (reply.status != 200)
        fail_test("%s: %ld %s\nprofhubd wrote: %s", what, reply.status, reply.body.data,
                  process_err(daemon->process).data);
    return reply;
}

json_object *daemon_push_blob(const test_daemon *daemon, const char *target, blob fragment)
{
    return succeeded(daemon, target, daemon_try_push(daemon, target, fragment, NULL)).json;
}

json_object *daemon_push(const test_daemon *daemon, const char *target, const char *text)
{
    return daemon_push_blob(daemon, target, blob_of(text));
}

json_object *daemon_query(const test_daemon *daemon, const char *query)
{
    return succeeded(daemon, query, daemon_get(daemon, format("/v1/profiles/%s", query))).json;
}

blob daemon_fetch(const test_daemon *daemon, const char *query)
{
    return succeeded(daemon, query, daemon_get(daemon, format("/v1/profiles/%s", query))).body;
}

const char *daemon_text(const test_daemon *daemon, const char *target)
{
    int name = (int)strcspn(target, "?");
    const char *parameters = target[name] ? format("&%s", target + name + 1) : "";
    return daemon_fetch(daemon, format("%.*s/export?format=text%s", name, target, parameters)).data;
}

uint64_t daemon_stat(const test_daemon *daemon, const char *pointer)
{
    return field_count(succeeded(daemon, "stats", daemon_get(daemon, "/v1/stats")).json, pointer);
}

void daemon_await_stat(const test_daemon *daemon, const char *pointer, uint64_t value)
{
    const char *awaited = format("%s to be %" PRIu64, pointer, value);
    for (unsigned tries = 0; daemon_stat(daemon, pointer) != value;)
        wait_a_little(&tries, awaited);
}

const char *const *cli_args(const test_daemon *daemon, const char *const *args)
{
    return args_join(ARGS(program_path("profhub"), "--socket", daemon->socket), args);
}

void daemon_await_maintenance(const test_daemon *daemon)
{
    uint64_t enough = daemon_stat(daemon, "/maintenance_rounds") + 2;
    for (unsigned tries = 0; daemon_stat(daemon, "/maintenance_rounds") < enough;)
        wait_a_little(&tries, "a round of maintenance");
}

const char *daemon_url(const test_daemon *daemon)
{
    const char *url = strstr(process_err(daemon->process).data, "also at http");
    if (!url)
        fail_test("the daemon named no URL");
    url += strlen("also at ");
    return blob_copy(url, strcspn(url, "\n")).data;
}

void certificate_make(void)
{
    require_tool("openssl");
    run_ok(ARGS("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                "-nodes", "-subj", "/CN=test", "-addext",
                "subjectAltName=IP:127.0.0.1,DNS:*.profhub.example", "-keyout", temp_path("key"),
                "-out", temp_path("certificate")));
}

void daemon_await_log(const test_daemon *daemon, const char *text)
{
    for (unsigned tries = 0; !strstr(process_err(daemon->process).data, text);)
        wait_a_little(&tries, text);
}
