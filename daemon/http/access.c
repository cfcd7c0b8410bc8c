#include "daemon/http/access.h"

#include "daemon/runtime/tcp.h"
#include "daemon/store/catalog.h"
#include "proto/browser.h"

#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

typedef struct {
    struct ucred ids;
    PH_ARRAY(gid_t) groups;
} peer;

static void read_groups(int fd, peer *who)
{
    socklen_t size = 0;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, &(gid_t){0}, &size) != 0 && errno == ERANGE) {
        must(PH_RESERVE(&who->groups, size / sizeof(gid_t)));
        if (getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, who->groups.items, &size) == 0)
            who->groups.count = size / sizeof(gid_t);
    }
    must(PH_PUSH(&who->groups, who->ids.gid));
}

static bool is_among(const holders *granted, const peer *who)
{
    for (size_t i = 0; i < granted->users.count; i++) {
        if (granted->users.items[i] == who->ids.uid)
            return true;
    }
    for (size_t i = 0; i < granted->groups.count; i++) {
        for (size_t g = 0; g < who->groups.count; g++) {
            if (granted->groups.items[i] == who->groups.items[g])
                return true;
        }
    }
    return granted->everyone;
}

static unsigned lowest_of(unsigned rights)
{
    return rights & -rights;
}

static void check_peer(exchange *ex, const config *settings, unsigned needed)
{
    int fd = MHD_get_connection_info(ex->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    peer who = {0};
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &who.ids, &(socklen_t){sizeof who.ids}) != 0) {
        fail(&ex->req.why, FAIL_FORBIDDEN, "the socket does not tell who is asking");
        return;
    }
    if (who.ids.uid == 0 || who.ids.uid == ex->server->own_user)
        return;
    read_groups(fd, &who);
    unsigned held = (is_among(&settings->access.push, &who) ? PH_RIGHT_PUSH : 0U) |
                    (is_among(&settings->access.query, &who) ? PH_RIGHT_QUERY : 0U) |
                    (is_among(&settings->access.admin, &who) ? PH_RIGHT_ADMIN : 0U);
    free(who.groups.items);
    const char *lacking = right_name(lowest_of(needed & ~held));
    if (needed & ~held || !held)
        fail(&ex->req.why, FAIL_FORBIDDEN,
             "user %u lacks the %s right, which the daemon's setting access.%s grants", who.ids.uid,
             needed ? lacking : "query", needed ? lacking : "query");
}

/* Hashes are compared, so the time that this takes says nothing of a secret. */
static const token *find_token(const exchange *ex, const config *settings)
{
    static const char scheme[] = "Bearer ";
    const char *header = exchange_header(ex, "Authorization");
    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return NULL;
    const char *secret = header + strlen(scheme);
    secret += strspn(secret, " ");
    ph_sha256_text hash = ph_sha256_of(secret, strcspn(secret, " "));
    for (size_t i = 0; i < settings->tcp.tokens.count; i++) {
        if (strcmp(settings->tcp.tokens.items[i].hash.text, hash.text) == 0)
            return &settings->tcp.tokens.items[i];
    }
    return NULL;
}

static bool covers_all(const char *const *patterns)
{
    while (patterns && *patterns && strcmp(*patterns, "*") != 0)
        patterns++;
    return !patterns || *patterns;
}

/* A profile that the token is not for, named by the path or by a parameter such as base_profile. */
static const char *hidden_profile(const request *req)
{
    if (req->profile && !profile_is_among(req->visible_profiles, req->profile))
        return req->profile;
    for (size_t i = 0; i < req->parameters.count; i++) {
        const parameter *given = &req->parameters.items[i];
        if (strstr(given->name, "_profile") &&
            !profile_is_among(req->visible_profiles, given->value))
            return given->value;
    }
    return NULL;
}

static void check_token(exchange *ex, const config *settings, unsigned needed)
{
    const token *found = find_token(ex, settings);
    failure *why = &ex->req.why;
    if (!found) {
        fail(why, FAIL_UNAUTHORIZED, "%s",
             exchange_header(ex, "Authorization") ? "the token is not one that the daemon knows"
                                                  : "this needs a bearer token; profhub takes it "
                                                    "from $PROFHUB_TOKEN or --token-file");
        return;
    }
    ex->req.visible_profiles = patterns_of(&found->profiles);
    const char *hidden = hidden_profile(&ex->req);
    if (needed & ~found->rights)
        fail(why, FAIL_FORBIDDEN, "the token lacks the %s right",
             right_name(lowest_of(needed & ~found->rights)));
    else if (hidden)
        fail(why, FAIL_FORBIDDEN, "the token is not for the profile '%s'", PH_SHOW(hidden));
    else if (ex->req.route && ex->req.route->covers_all_profiles &&
             !covers_all(ex->req.visible_profiles))
        fail(why, FAIL_FORBIDDEN, "this is about all profiles, and the token is only for some");
}

/* Beyond loopback any name will do: there is TLS, and a load balancer may pass on its own. */
static bool host_is_foreign(const exchange *ex, const char *host)
{
    const char *certificate = ex->server->certificate;
    return ex->server->is_on_loopback && ph_host_can_be_rebound(host) &&
           !(certificate && tcp_certificate_is_for(certificate, host));
}

static bool check_site(exchange *ex)
{
    const char *host = exchange_header(ex, "Host");
    const char *origin = exchange_header(ex, "Origin");
    if (host && host_is_foreign(ex, host))
        return fail(&ex->req.why, FAIL_FORBIDDEN,
                    "the Host '%s' is foreign: use an address, a name without dots, or with TLS "
                    "a name in the certificate",
                    PH_SHOW(host));
    if (origin && ph_origin_is_foreign(origin, host, exchange_header(ex, "Sec-Fetch-Site")))
        return fail(&ex->req.why, FAIL_FORBIDDEN,
                    "the Origin '%s' is foreign: other sites cannot ask here", PH_SHOW(origin));
    return true;
}

static void check_rights(exchange *ex)
{
    const config *settings = *ex->server->settings;
    bool is_routed = ex->req.route && !ex->req.why.code;
    unsigned needed = ex->req.route ? ex->req.route->rights : 0;
    if (is_routed && !needed)
        return;
    if (ex->over_tcp)
        check_token(ex, settings, needed);
    else
        check_peer(ex, settings, needed);
}

void access_check(exchange *ex)
{
    if (!ex->over_tcp || check_site(ex))
        check_rights(ex);
    if (ex->req.why.code == FAIL_FORBIDDEN || ex->req.why.code == FAIL_UNAUTHORIZED) {
        json_object_put(ex->req.known);
        ex->req.known = NULL;
    }
}
