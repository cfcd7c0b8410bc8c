#include "daemon/config/settings.h"

#include "common/paths.h"
#include "common/values.h"
#include "daemon/config/file.h"
#include "daemon/runtime/tcp.h"
#include "formats/read.h"

#include <stddef.h>
#include <strings.h>
#include <uv.h>

#define MIB ((uint64_t)1 << 20)

#define FIELD(field) .name = #field, .offset = offsetof(config, field)
#define NUMBER(field, parser, least, most, words)                                                  \
    {#field, offsetof(config, field), parser, least, most, words, NULL}

#define CENTURY (36525000 * (uint64_t)PH_DAY)

/* "off" is 0. */
static bool is_off_or_at_least(const char *text, uint64_t least, uint64_t *milliseconds)
{
    *milliseconds = 0;
    return strcasecmp(text, "off") == 0 ||
           (!ph_parse_duration(text, milliseconds) && *milliseconds >= least);
}

static const char *parse_retention(const char *text, uint64_t *milliseconds)
{
    return is_off_or_at_least(text, 1000 * PH_HOUR, milliseconds)
               ? NULL
               : "off, or a duration of 1h or more such as 90d";
}

static const char *parse_key_age(const char *text, uint64_t *milliseconds)
{
    return is_off_or_at_least(text, 1000, milliseconds)
               ? NULL
               : "off, or a duration of 1s or more such as 30d";
}

static const char *parse_level(const char *text, uint64_t *level)
{
    static const char *const names[] = {[LEVEL_ERROR] = "error",
                                        [LEVEL_WARNING] = "warning",
                                        [LEVEL_INFO] = "info",
                                        [LEVEL_DEBUG] = "debug"};
    for (*level = 0; *level < PH_LENGTH(names); ++*level) {
        if (strcasecmp(text, names[*level]) == 0)
            return NULL;
    }
    return "error, warning, info or debug";
}

static bool read_address(config_file *file, const char *name, const yaml_node_t *value, void *field)
{
    return read_text(file, name, value, field) &&
           (tcp_address_parse(*(char **)field, &(tcp_address){0}) ||
            complain(file, value, "%s must be an IP address and a port, such as 127.0.0.1:7878",
                     name));
}

static const setting known_settings[] = {
    {FIELD(socket), .read = read_path},
    {FIELD(database), .read = read_path},
    NUMBER(log_level, parse_level, 0, LEVEL_DEBUG, ""),
    {FIELD(access.push), .read = read_holders},
    {FIELD(access.query), .read = read_holders},
    {FIELD(access.admin), .read = read_holders},
    {FIELD(tcp.listen), .read = read_address},
    {FIELD(tcp.certificate), .read = read_path},
    {FIELD(tcp.key), .read = read_path},
    {FIELD(tcp.tokens), .read = read_tokens},
    NUMBER(workers, ph_parse_number, 1, 256, "from 1 to 256"),
    NUMBER(memory_budget, ph_parse_size, 1024, INT64_MAX, "at least 1KiB"),
    NUMBER(limits.body, ph_parse_size, 1, 4096 * MIB, "from 1 byte to 4GiB"),
    NUMBER(limits.decompressed, ph_parse_size, 1, 4096 * MIB, "from 1 byte to 4GiB"),
    NUMBER(limits.name, ph_parse_size, 1, 16 * MIB, "from 1 byte to 16MiB"),
    NUMBER(limits.depth, ph_parse_number, 1, PH_DEPTH_CEILING, "from 1 to 4096"),
    NUMBER(limits.in_flight, ph_parse_size, 1, INT64_MAX, "above 0"),
    NUMBER(limits.connections, ph_parse_number, 1, 1000000, "from 1 to 1000000"),
    NUMBER(limits.series, ph_parse_number, 1, INT64_MAX, "above 0"),
    NUMBER(limits.exports, ph_parse_number, 1, 64, "from 1 to 64"),
    NUMBER(limits.idle_time, ph_parse_duration, 1000, 1000 * PH_DAY, "from 1s to 1d"),
    NUMBER(journal.fold_after, ph_parse_duration, 0, 1000 * PH_DAY, "at most 1d"),
    NUMBER(journal.max_unfolded, ph_parse_size, 0, INT64_MAX, "a size"),
    NUMBER(journal.keep, ph_parse_size, 0, INT64_MAX, "a size"),
    NUMBER(history.roll_up_after, ph_parse_duration, 0, CENTURY, "at most a century"),
    NUMBER(history.retention, parse_retention, 0, CENTURY, "at most a century"),
    NUMBER(history.keys, parse_key_age, 0, CENTURY, "at most a century"),
    NUMBER(history.check_every, ph_parse_duration, 1, 1000 * PH_DAY, "from 1ms to 1d"),
    NUMBER(fleet.role, parse_role, 0, ROLE_AGGREGATE, ""),
    {FIELD(fleet.servers), .read = read_servers},
    {FIELD(fleet.name), .read = read_fleet_name},
    NUMBER(fleet.interval, ph_parse_duration, 10, 1000 * PH_HOUR, "from 10ms to 1h"),
    NUMBER(fleet.outbox_size, ph_parse_size, 1, INT64_MAX, "above 0"),
    NUMBER(fleet.keep_sent, ph_parse_duration, 0, CENTURY, "at most a century"),
    {FIELD(fleet.profiles), .read = read_patterns},
    {FIELD(fleet.stream), .read = read_stream_name},
    NUMBER(fleet.stream_size, ph_parse_size, 65536, INT64_MAX, "at least 64KiB"),
    NUMBER(fleet.replicas, ph_parse_number, 1, 5, "from 1 to 5"),
    {FIELD(fleet.user), .read = read_text},
    {FIELD(fleet.password_file), .read = read_path},
    {FIELD(fleet.token_file), .read = read_path},
    {FIELD(fleet.credentials_file), .read = read_path},
    {FIELD(fleet.ca), .read = read_path},
    {FIELD(fleet.certificate), .read = read_path},
    {FIELD(fleet.key), .read = read_path},
};

void config_set_defaults(config *settings)
{
    enum { MAX_DEFAULT_WORKERS = 16 };
    unsigned cores = uv_available_parallelism();
    ph_limits limits = ph_limits_resolve(NULL);
    *settings = (config){
        .socket = ph_default_socket(),
        .database = ph_default_database(),
        .workers = cores < MAX_DEFAULT_WORKERS ? cores : MAX_DEFAULT_WORKERS,
        .log_level = LEVEL_INFO,
        .memory_budget = 1024 * MIB,
        .limits = {.body = 256 * MIB,
                   .decompressed = limits.max_decompressed,
                   .name = limits.max_name,
                   .depth = limits.max_depth,
                   .in_flight = 512 * MIB,
                   .connections = 2048,
                   .series = 10000,
                   .exports = 2,
                   .idle_time = 60000},
        .journal = {.fold_after = 2000, .max_unfolded = 256 * MIB, .keep = 32 * MIB},
        .history = {.roll_up_after = 7000 * PH_DAY, .check_every = 60000},
    };
    fleet_config_set_defaults(&settings->fleet);
}

void config_free(config *settings)
{
    free(settings->socket);
    free(settings->database);
    holders_clear(&settings->access.push);
    holders_clear(&settings->access.query);
    holders_clear(&settings->access.admin);
    free(settings->tcp.listen);
    free(settings->tcp.certificate);
    free(settings->tcp.key);
    tokens_clear(&settings->tcp.tokens);
    fleet_config_free(&settings->fleet);
}

bool config_read(config *settings, const char *path)
{
    return config_file_read(
        &(config_file){known_settings, PH_LENGTH(known_settings), settings, .path = path});
}

ph_limits config_limits(const config *settings)
{
    return (ph_limits){settings->limits.decompressed, settings->limits.name,
                       settings->limits.depth};
}

bool config_check_tcp(const config *settings, failure *why)
{
    tcp_address at;
    if (!settings->tcp.listen || !tcp_address_parse(settings->tcp.listen, &at))
        return true;
    if (!settings->tcp.certificate != !settings->tcp.key)
        return fail(why, FAIL_BAD_PARAMETER, "TLS needs both tcp.certificate and tcp.key");
    return at.is_loopback || (settings->tcp.key && settings->tcp.tokens.count) ||
           fail(why, FAIL_BAD_PARAMETER,
                "%s can be reached from other machines, so it needs tcp.tokens, and TLS from "
                "tcp.certificate and tcp.key",
                settings->tcp.listen);
}

static bool grants_any(const holders *right)
{
    return right->everyone || right->users.count || right->groups.count;
}

bool config_admits_others(const config *settings)
{
    return grants_any(&settings->access.push) || grants_any(&settings->access.query) ||
           grants_any(&settings->access.admin);
}

static void keep_number(const char *name, uint64_t *wanted, uint64_t running)
{
    if (*wanted != running)
        log_at(LEVEL_WARNING, "%s changes only with a restart", name);
    *wanted = running;
}

static void keep_text(const char *name, char **wanted, const char *running)
{
    if (*wanted && running ? strcmp(*wanted, running) != 0 : *wanted != running)
        log_at(LEVEL_WARNING, "%s changes only with a restart", name);
    free(*wanted);
    *wanted = running ? must_have(strdup(running)) : NULL;
}

static void keep_list(const char *name, text_list *wanted, const text_list *running)
{
    bool is_same = wanted->count == running->count;
    for (size_t i = 0; is_same && i < wanted->count; i++)
        is_same = strcmp(wanted->items[i], running->items[i]) == 0;
    if (!is_same)
        log_at(LEVEL_WARNING, "%s changes only with a restart", name);
    text_list_clear(wanted);
    *wanted = (text_list){0};
    for (size_t i = 0; i < running->count; i++)
        text_list_add(wanted, running->items[i]);
}

void config_keep_fixed(config *next, const config *running)
{
#define KEEP(keep, field) keep(#field, &next->field, running->field)
    KEEP(keep_text, socket);
    KEEP(keep_text, database);
    KEEP(keep_text, tcp.listen);
    KEEP(keep_text, tcp.certificate);
    KEEP(keep_text, tcp.key);
    KEEP(keep_number, workers);
    KEEP(keep_number, memory_budget);
    KEEP(keep_number, limits.exports);
    KEEP(keep_number, fleet.role);
    KEEP(keep_number, fleet.interval);
    KEEP(keep_number, fleet.stream_size);
    KEEP(keep_number, fleet.replicas);
    KEEP(keep_text, fleet.name);
    KEEP(keep_text, fleet.stream);
    KEEP(keep_text, fleet.user);
    KEEP(keep_text, fleet.password_file);
    KEEP(keep_text, fleet.token_file);
    KEEP(keep_text, fleet.credentials_file);
    KEEP(keep_text, fleet.ca);
    KEEP(keep_text, fleet.certificate);
    KEEP(keep_text, fleet.key);
    keep_list("fleet.servers", &next->fleet.servers, &running->fleet.servers);
    keep_list("fleet.profiles", &next->fleet.profiles, &running->fleet.profiles);
}
