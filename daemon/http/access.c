#include "daemon/http/access.h"

#include "daemon/http/server.h"
#include "daemon/runtime/tcp.h"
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

static void check_peer(request *req, const config *settings, unsigned needed)
{
    int fd =
        MHD_get_connection_info(req->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    peer who = {0};
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &who.ids, &(socklen_t){sizeof who.ids}) != 0) {
        fail(&req->why, FAIL_FORBIDDEN, "the socket does not tell who is asking");
        return;
    }
    if (who.ids.uid == 0 || who.ids.uid == req->service->own_user)
        return;
    read_groups(fd, &who);
    unsigned held = (is_among(&settings->access.push, &who) ? MAY_PUSH : 0U) |
                    (is_among(&settings->access.query, &who) ? MAY_QUERY : 0U) |
                    (is_among(&settings->access.admin, &who) ? MAY_ADMINISTER : 0U);
    free(who.groups.items);
    const char *lacking = right_name(lowest_of(needed & ~held));
    if (needed & ~held || !held)
        fail(&req->why, FAIL_FORBIDDEN,
             "user %u lacks the %s right, which the daemon's setting access.%s grants", who.ids.uid,
             needed ? lacking : "query", needed ? lacking : "query");
}

/* Hashes are compared, so the time that this takes says nothing of a secret. */
static const token *find_token(const request *req, const config *settings)
{
    static const char scheme[] = "Bearer ";
    const char *header = request_header(req, "Authorization");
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

static void check_token(request *req, const config *settings, unsigned needed)
{
    const token *found = find_token(req, settings);
    failure *why = &req->why;
    if (!found) {
        fail(why, FAIL_UNAUTHORIZED, "%s",
             request_header(req, "Authorization") ? "the token is not one that the daemon knows"
                                                  : "this needs a bearer token; profhub takes it "
                                                    "from $PROFHUB_TOKEN or --token-file");
        return;
    }
    req->visible_profiles = patterns_of(&found->profiles);
    const char *other = request_parameter(req, "base_profile");
    if (needed & ALL_RIGHTS & ~found->rights)
        fail(why, FAIL_FORBIDDEN, "the token lacks the %s right",
             right_name(lowest_of(needed & ~found->rights)));
    else if (req->profile && !profile_is_among(req->visible_profiles, req->profile))
        fail(why, FAIL_FORBIDDEN, "the token is not for the profile '%s'", PH_SHOW(req->profile));
    else if (other && !profile_is_among(req->visible_profiles, other))
        fail(why, FAIL_FORBIDDEN, "the token is not for the profile '%s'", PH_SHOW(other));
    else if (needed & ON_ALL_PROFILES && !covers_all(req->visible_profiles))
        fail(why, FAIL_FORBIDDEN, "this is about all profiles, and the token is only for some");
}

/* Beyond loopback any name will do: there is TLS, and a load balancer may pass on its own. */
static bool host_is_foreign(const request *req, const char *host)
{
    const char *certificate = req->server->certificate;
    return req->server->is_on_loopback && ph_host_can_be_rebound(host) &&
           !(certificate && tcp_certificate_is_for(certificate, host));
}

static bool check_site(request *req)
{
    const char *host = request_header(req, "Host");
    const char *origin = request_header(req, "Origin");
    if (host && host_is_foreign(req, host))
        return fail(&req->why, FAIL_FORBIDDEN,
                    "the Host '%s' is foreign: use an address, a name without dots, or with TLS "
                    "a name in the certificate",
                    PH_SHOW(host));
    if (origin && ph_origin_is_foreign(origin, host, request_header(req, "Sec-Fetch-Site")))
        return fail(&req->why, FAIL_FORBIDDEN,
                    "the Origin '%s' is foreign: other sites cannot ask here", PH_SHOW(origin));
    return true;
}

static void check_rights(request *req, bool over_tcp)
{
    const config *settings = req->service->settings;
    bool is_routed = req->route && !req->why.code;
    unsigned needed = req->route ? req->route->rights : 0;
    if (is_routed && !needed)
        return;
    if (over_tcp)
        check_token(req, settings, needed);
    else
        check_peer(req, settings, needed & ALL_RIGHTS);
}

void access_check(request *req, bool over_tcp)
{
    if (!over_tcp || check_site(req))
        check_rights(req, over_tcp);
    if (req->why.code == FAIL_FORBIDDEN || req->why.code == FAIL_UNAUTHORIZED) {
        json_object_put(req->known);
        req->known = NULL;
    }
}
