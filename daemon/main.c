/* main.c: profhubd's arguments, signals, start and end. */
#include "daemon/api/routes/verify.h"
#include "daemon/runtime/log.h"
#include "daemon/service.h"
#include "proto/verify_report.h"

#include <getopt.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "Usage: profhubd [--config FILE] [--socket PATH] [--db PATH] [--check-config | --verify]\n"
    "\n"
    "Merges the sample profiles that are pushed to its socket, and answers questions about them.\n"
    "\n"
    "  --config FILE   Read settings from a YAML file\n"
    "  --socket PATH   Listen here (default: $PROFHUB_SOCKET, or profhub.sock in\n"
    "                  $XDG_RUNTIME_DIR or beside the default store)\n"
    "  --db PATH       Keep the store here (default: ~/.local/share/profhub/profhub.db)\n"
    "  --check-config  Check the settings and exit\n"
    "  --verify        Check the store or a backup, without changing it, and exit\n"
    "  --version       Show the version\n"
    "  -h, --help      Show this help\n";

typedef struct {
    const char *config;
    const char *socket;
    const char *database;
    bool check_only;
    bool verify_only;
} arguments;

static arguments parse_arguments(int argc, char **argv)
{
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'}, {"socket", required_argument, NULL, 's'},
        {"db", required_argument, NULL, 'd'},     {"check-config", no_argument, NULL, 'k'},
        {"verify", no_argument, NULL, 'V'},       {"version", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},         {NULL, 0, NULL, 0}};
    arguments given = {0};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'c') {
            given.config = optarg;
        } else if (option == 's') {
            given.socket = optarg;
        } else if (option == 'd') {
            given.database = optarg;
        } else if (option == 'k') {
            given.check_only = true;
        } else if (option == 'V') {
            given.verify_only = true;
        } else if (option == 'v' || option == 'h') {
            fputs(option == 'v' ? "profhubd " PROFHUB_VERSION "\n" : usage, stdout);
            exit(EXIT_SUCCESS);
        } else {
            log_line("see 'profhubd --help'");
            exit(EXIT_USAGE);
        }
    }
    if (optind < argc) {
        log_line("unexpected argument '%s'; see 'profhubd --help'", PH_SHOW(argv[optind]));
        exit(EXIT_USAGE);
    }
    return given;
}

static void override(char **setting, const char *value)
{
    if (value) {
        free(*setting);
        *setting = must_have(strdup(value));
    }
}

/* `running` is NULL at the start. Free the settings whatever this returns. */
static bool settle_config(config *settings, const arguments *given, const config *running)
{
    config_set_defaults(settings);
    if (given->config && !config_read(settings, given->config))
        return false;
    override(&settings->socket, given->socket);
    override(&settings->database, given->database);
    if (running)
        config_keep_fixed(settings, running);
    failure why = {0};
    if (!settings->socket || !settings->database)
        fail(&why, FAIL_BAD_PARAMETER, "there is no home directory: give --socket and --db");
    else if (listener_check_path(settings->socket, &why) && config_check_tcp(settings, &why))
        fleet_config_check(&settings->fleet, &why);
    if (why.code)
        log_line("%s", why.error.message);
    return !why.code;
}

typedef struct {
    const arguments *given;
    /* Requests may still be using earlier settings, so all are kept to the end. */
    PH_ARRAY(config *) reloaded;
    uv_signal_t signals[3];
    service service;
} process;

static void reload(process *self)
{
    config *next = must_have(malloc(sizeof *next));
    if (settle_config(next, self->given, self->service.settings)) {
        must(PH_PUSH(&self->reloaded, next));
        service_use_settings(&self->service, next);
        log_at(LEVEL_INFO, "reloaded the settings");
    } else {
        config_free(next);
        free(next);
        log_line("the old settings stay in force");
    }
}

static void on_signal(uv_signal_t *handle, int number)
{
    process *self = handle->data;
    if (number == SIGHUP)
        reload(self);
    else
        service_drain(&self->service);
}

static void allow_many_connections(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static void tune_malloc(const config *settings)
{
    /* Bodies and fragments come and go by the megabyte. Left to itself, malloc would hand each
     * back to the kernel and fault it in again. */
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    /* With a heap for each thread, what the parsers free would be no use to the queries. */
    mallopt(M_ARENA_MAX, (int)(settings->workers + 1) / 2);
}

static bool run(const config *settings, const arguments *given)
{
    allow_many_connections();
    tune_malloc(settings);
    db_configure_library();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    uv_loop_t loop;
    must(uv_loop_init(&loop) == 0);
    process *self = must_have(calloc(1, sizeof *self));
    self->given = given;
    const int numbers[PH_LENGTH(self->signals)] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < PH_LENGTH(self->signals); i++) {
        uv_signal_init(&loop, &self->signals[i]);
        self->signals[i].data = self;
        uv_signal_start(&self->signals[i], on_signal, numbers[i]);
    }

    failure why;
    bool served = service_run(&self->service, settings, &loop, &why);
    if (!served)
        log_line("%s", why.error.message);
    for (size_t i = 0; i < PH_LENGTH(self->signals); i++)
        uv_close((uv_handle_t *)&self->signals[i], NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    for (size_t i = 0; i < self->reloaded.count; i++) {
        config_free(self->reloaded.items[i]);
        free(self->reloaded.items[i]);
    }
    free((void *)self->reloaded.items);
    free(self);
    return served;
}

__attribute__((format(printf, 1, 2))) static void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    putchar('\n');
}

static bool verify(const char *path)
{
    failure why;
    verify_result result;
    json_object *reply = verify_file(path, &result, &why) ? new_verify_reply(&result) : NULL;
    verify_result_clear(&result);
    if (!reply) {
        log_line("cannot check %s: %s", path, why.error.message);
        return false;
    }
    ph_verify_report_print(reply, say);
    bool sound = ph_verify_report_is_sound(reply);
    json_object_put(reply);
    return sound;
}

int main(int argc, char **argv)
{
    log_start();
    arguments given = parse_arguments(argc, argv);
    if (given.verify_only && given.database)
        return verify(given.database) ? EXIT_SUCCESS : EXIT_FAILURE;
    config settings;
    bool good = settle_config(&settings, &given, NULL);
    if (good && given.check_only)
        printf("The settings are valid.\n  socket:   %s\n  database: %s\n", settings.socket,
               settings.database);
    else if (good && given.verify_only)
        good = verify(settings.database);
    else if (good)
        good = run(&settings, &given);
    config_free(&settings);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
