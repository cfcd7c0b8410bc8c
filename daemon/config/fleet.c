#include "daemon/config/fleet.h"

#include "common/token.h"
#include "daemon/config/file.h"
#include "daemon/config/types.h"
#include "proto/whole_delta.h"

#include <errno.h>
#include <strings.h>
#include <unistd.h>

static bool is_readable(const char *name, const char *path, failure *why)
{
    return !path || access(path, R_OK) == 0 ||
           fail(why, FAIL_BAD_PARAMETER, "cannot read %s %s: %s", name, path, strerror(errno));
}

static bool holds_secret(const char *name, const char *path, failure *why)
{
    const char *problem = path ? ph_token_read(path, &(ph_token){0}) : NULL;
    return !problem || fail(why, FAIL_BAD_PARAMETER, "cannot use %s %s: %s", name, path, problem);
}

bool fleet_config_check(const fleet_config *settings, failure *why)
{
    if (settings->role == ROLE_NONE)
        return true;
    if (!PROFHUB_FLEET)
        return fail(why, FAIL_BAD_PARAMETER,
                    "fleet.role must be none, because this profhubd was built without the fleet; "
                    "install libnats and build again with -DPROFHUB_FLEET=ON");
    if (!settings->servers.count)
        return fail(why, FAIL_BAD_PARAMETER,
                    "a forwarder or aggregator needs fleet.servers, such as [nats://broker:4222]");
    if (!settings->user != !settings->password_file)
        return fail(why, FAIL_BAD_PARAMETER,
                    "fleet.user and fleet.password_file go together: set both or neither");
    if (!settings->certificate != !settings->key)
        return fail(why, FAIL_BAD_PARAMETER,
                    "fleet.certificate and fleet.key go together: set both or neither");
    return holds_secret("fleet.password_file", settings->password_file, why) &&
           holds_secret("fleet.token_file", settings->token_file, why) &&
           is_readable("fleet.credentials_file", settings->credentials_file, why) &&
           is_readable("fleet.ca", settings->ca, why) &&
           is_readable("fleet.certificate", settings->certificate, why) &&
           is_readable("fleet.key", settings->key, why);
}

static const char *check_stream_name(const char *text)
{
    return strlen(text) <= 32 && !text[strspn(text, PLAIN_CHARACTERS)]
               ? NULL
               : "up to 32 letters, digits, _ or -";
}

static bool add_server(config_file *file, const setting *which, const yaml_node_t *item,
                       void *field)
{
    const char *url = config_text(file, which->name, item);
    if (!url)
        return false;
    /* The message does not repeat the URL, which may hold a password. */
    if (strpbrk(url, " ,") || (strstr(url, "://") && strncasecmp(url, "nats://", 7) != 0 &&
                               strncasecmp(url, "tls://", 6) != 0))
        return complain(file, item,
                        "%s must be a list of nats://HOST:PORT or tls://HOST:PORT, "
                        "such as [nats://a:4222, nats://b:4222]",
                        which->name);
    text_list_add(field, url);
    return true;
}

static bool read_servers(config_file *file, const setting *which, const yaml_node_t *value,
                         void *field)
{
    return config_read_each(file, which, value, add_server, field);
}

const setting_type label_setting = STRING_TYPE("text", ph_check_label);
const setting_type stream_name_setting = STRING_TYPE("text", check_stream_name);
const setting_type servers_setting = LIST_TYPE("URLs", read_servers);
