#include "proto/browser.h"

#include <string.h>
#include <strings.h>

const ph_header ph_browser_headers[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"},
    {"Referrer-Policy", "no-referrer"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
    {0},
};

static bool has_name(const char *host, const char *name)
{
    size_t length = strlen(name);
    return strncasecmp(host, name, length) == 0 && (!host[length] || host[length] == ':');
}

bool ph_host_is_loopback(const char *host)
{
    return has_name(host, "localhost") || has_name(host, "127.0.0.1") || has_name(host, "[::1]");
}

bool ph_host_can_be_rebound(const char *host)
{
    size_t length = strcspn(host, ":");
    return memchr(host, '.', length) && strspn(host, "0123456789.") < length;
}

bool ph_origin_is_foreign(const char *origin, const char *host, const char *fetch_site)
{
    /* Behind a proxy that changes Host, only the browser can tell. No script can set this. */
    if (!origin || (fetch_site && strcmp(fetch_site, "same-origin") == 0))
        return false;
    const char *after_scheme = strstr(origin, "://");
    return !after_scheme || !host || strcasecmp(after_scheme + strlen("://"), host) != 0;
}
