#include "daemon/config/fleet.h"

#include "common/token.h"
#include "common/values.h"
#include "daemon/config/file.h"
#include "proto/whole_delta.h"

#include <errno.h>
#include <strings.h>
#include <sys/utsname.h>
#include <unistd.h>

const char *const role_names[] = {
    [ROLE_NONE] = "none", [ROLE_FORWARD] = "forward", [ROLE_AGGREGATE] = "aggregate"};

void fleet_config_set_defaults(fleet_config *settings)
{
    struct utsname machine = {0};
    uname(&machine);
    const char *host = ph_check_label(machine.nodename) ? "unnamed" : machine.nodename;
    *settings = (fleet_config){.name = must_have(strdup(host)),
                               .interval = 10000,
                               .keep_sent = 1000 * PH_DAY,
                               .outbox_size = 1 << 30,
                               .stream = must_have(strdup("PROFHUB")),
                               .stream_size = 1 << 30,
                               .replicas = 1};
}

void fleet_config_free(fleet_config *settings)
{
    text_list_clear(&settings->servers);
    text_list_clear(&settings->profiles);
    char *texts[] = {
        settings->name,       settings->stream,           settings->user, settings->password_file,
        settings->token_file, settings->credentials_file, settings->ca,   settings->certificate,
        settings->key};
    for (size_t i = 0; i < PH_LENGTH(texts); i++)
        free(texts[i]);
}

static bool is_readable(const char *name, const char *path, failure *why)
{
    return !path || access(path, R_OK) == 0 ||
           fail(why, FAIL_BAD_PARAMETER, "cannot read %s %s: %s", name, path, strerror(errno));
}

static bool holds_secret(const char *name, const char *path, failure *why)
{
    const char *problem = path ? ph_token_read(path, &(ph_token){0}) : NULL;
    return !problem || fail(why, FAIL_BAD_PARAMETER, "%s %s: %s", name, path, problem);
}

bool fleet_config_check(const fleet_config *settings, failure *why)
{
    if (settings->role == ROLE_NONE)
        return true;
    if (!settings->servers.count)
        return fail(why, FAIL_BAD_PARAMETER, "fleet.role needs fleet.servers");
    if (!settings->user != !settings->password_file)
        return fail(why, FAIL_BAD_PARAMETER, "fleet.user and fleet.password_file go together");
    if (!settings->certificate != !settings->key)
        return fail(why, FAIL_BAD_PARAMETER, "fleet.certificate and fleet.key go together");
    return holds_secret("fleet.password_file", settings->password_file, why) &&
           holds_secret("fleet.token_file", settings->token_file, why) &&
           is_readable("fleet.credentials_file", settings->credentials_file, why) &&
           is_readable("fleet.ca", settings->ca, why) &&
           is_readable("fleet.certificate", settings->certificate, why) &&
           is_readable("fleet.key", settings->key, why);
}

const char *parse_role(const char *text, uint64_t *role)
{
    for (*role = 0; *role < PH_LENGTH(role_names); ++*role) {
        if (strcasecmp(text, role_names[*role]) == 0)
            return NULL;
    }
    return "forward, aggregate or none";
}

bool read_fleet_name(config_file *file, const char *name, const yaml_node_t *value, void *field)
{
    if (!read_text(file, name, value, field))
        return false;
    const char *expected = ph_check_label(*(char **)field);
    return !expected || complain(file, value, "%s must be %s", name, expected);
}

bool read_stream_name(config_file *file, const char *name, const yaml_node_t *value, void *field)
{
    if (!read_text(file, name, value, field))
        return false;
    const char *text = *(char **)field;
    return (strlen(text) <= 32 && !text[strspn(text, PLAIN_CHARACTERS)]) ||
           complain(file, value, "%s must be up to 32 letters, digits, _ or -", name);
}

static bool add_server(config_file *file, const char *name, const yaml_node_t *item, void *field)
{
    const char *url = config_text(file, name, item);
    /* The message does not repeat the URL, which may hold a password. */
    if (url && (strpbrk(url, " ,") || (strstr(url, "://") && strncasecmp(url, "nats://", 7) != 0 &&
                                       strncasecmp(url, "tls://", 6) != 0)))
        return complain(file, item, "%s must be a list of nats://HOST:PORT or tls://HOST:PORT",
                        name);
    return url && add_text(file, name, item, field);
}

bool read_servers(config_file *file, const char *name, const yaml_node_t *value, void *field)
{
    return config_read_each(file, name, value, add_server, field);
}
