#include "daemon/config/settings.h"

#include "daemon/config/file.h"
#include "daemon/config/table.h"
#include "daemon/runtime/log.h"
#include "daemon/runtime/tcp.h"

#include <assert.h>

void config_set_defaults(config *settings)
{
    *settings = (config){0};
    for (const setting *row = setting_table; row->name; row++) {
        assert(!row->initial || (row->type->set_initial && !row->compute));
        if (row->initial)
            row->type->set_initial(row, setting_field(row, settings));
        else if (row->compute)
            row->compute(setting_field(row, settings));
    }
}

bool config_read(config *settings, const char *path)
{
    text_list_add(&settings->files, path);
    return config_file_read(path, setting_table, settings, &settings->files);
}

void config_keep_fixed(config *next, const config *running)
{
    for (const setting *row = setting_table; row->name; row++) {
        if (row->change == RELOADS)
            continue;
        assert(row->type->restore);
        if (row->type->restore(setting_field(row, next), setting_field(row, running)))
            log_at(LEVEL_WARNING, "%s changes only with a restart; its old value stays until then",
                   row->name);
    }
}

void config_free(config *settings)
{
    text_list_clear(&settings->files);
    for (const setting *row = setting_table; row->name; row++) {
        if (row->type && row->type->clear)
            row->type->clear(setting_field(row, settings));
    }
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
    if (at.is_loopback || (settings->tcp.key && settings->tcp.tokens.count))
        return true;
    return fail(why, FAIL_BAD_PARAMETER, "tcp.listen is %s, which other machines can reach: %s%s%s",
                settings->tcp.listen, settings->tcp.tokens.count ? "" : "set tcp.tokens",
                settings->tcp.tokens.count || settings->tcp.key ? "" : ", and ",
                settings->tcp.key ? "" : "turn on TLS with tcp.certificate and tcp.key");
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
