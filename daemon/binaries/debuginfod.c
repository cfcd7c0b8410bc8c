#include "daemon/binaries/debuginfod.h"

#include "common/memory.h"
#include "daemon/binaries/completion.h"
#include "daemon/convert/workspace.h"
#include "daemon/store/files.h"

#include <elfutils/debuginfod.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static char *cache_path(const config *settings)
{
    return ph_sprintf("%s-debuginfod", settings->database);
}

static void unset_inherited(void)
{
    static const char prefix[] = "DEBUGINFOD_";
    for (size_t i = 0; environ[i];) {
        if (strncmp(environ[i], prefix, strlen(prefix)) != 0 || !strchr(environ[i], '=')) {
            i++;
            continue;
        }
        char *name = must_have(strndup(environ[i], strcspn(environ[i], "=")));
        must(unsetenv(name) == 0);
        free(name);
    }
}

void downloads_configure(const config *settings)
{
    unset_inherited();
    const text_list *servers = &settings->debuginfod.servers;
    if (!servers->count)
        return;
    ph_buffer urls = {0};
    for (size_t i = 0; i < servers->count; i++) {
        ph_put_string(&urls, i ? " " : "");
        ph_put_string(&urls, servers->items[i]);
    }
    char *cache = cache_path(settings);
    must(!urls.failed && setenv(DEBUGINFOD_URLS_ENV_VAR, ph_buffer_text(&urls), 1) == 0 &&
         setenv(DEBUGINFOD_CACHE_PATH_ENV_VAR, cache, 1) == 0 &&
         setenv("DEBUGINFOD_RETRY_LIMIT", "0", 1) == 0);
    free(cache);
    ph_buffer_clear(&urls);
}

void downloads_remove_cache(const config *settings)
{
    workspace_close(&(workspace){.directory = cache_path(settings)});
}

typedef struct {
    const config *settings;
    const atomic_bool *stopping;
    uint64_t deadline; /* in milliseconds */
    failure *why;
} watch;

static bool may_go_on(const watch *self, uint64_t bytes)
{
    /* More than the store keeps spare. */
    enum { LEAST_FREE_BYTES = 64 << 20 };
    disk_space disk = disk_space_at(self->settings->database);
    if (*self->stopping)
        return fail(self->why, FAIL_BUSY, "the daemon is stopping");
    if (milliseconds_now() > self->deadline)
        return fail(self->why, FAIL_BUSY, "the download took longer than debuginfod.timeout");
    if (disk.size && disk.free < LEAST_FREE_BYTES)
        return fail(self->why, FAIL_DISK_FULL, "the store's disk is full");
    return binary_size_is_allowed(self->settings, bytes, self->why);
}

/* Until a server answers, `total` is 0 and `done` only counts the calls. */
static int on_progress(debuginfod_client *client, long done, long total)
{
    long bytes = total > done ? total : done;
    return !may_go_on(debuginfod_get_user_data(client), bytes > 0 ? (uint64_t)bytes : 0);
}

/* Takes what libdebuginfod has returned. */
static bool accept_file(int result, const char *what, int *fd, failure *why)
{
    if (result >= 0)
        *fd = result;
    else if (!why->code && result == -ENOENT)
        fail(why, FAIL_BUSY, "no server has its %s", what);
    else if (!why->code)
        fail(why, FAIL_BUSY, "cannot download its %s: %s", what, strerror(-result));
    return !why->code;
}

/* A server gives a binary that is not stripped in answer to both questions. */
static bool measure(ph_binary_content *content)
{
    ph_binary_content code = {content->code, .debug = -1, .dwp = -1};
    ph_binary_content debug = {content->debug, .debug = -1, .dwp = -1};
    if (!ph_content_measure(&code) || !ph_content_measure(&debug))
        return false;
    if (strcmp(code.sha256.text, debug.sha256.text) != 0)
        return ph_content_measure(content);
    close(content->debug);
    *content = code;
    return true;
}

bool download_binary(const config *settings, const char *build_id, const atomic_bool *stopping,
                     ph_binary_content *out, failure *why)
{
    *out = (ph_binary_content){.code = -1, .debug = -1, .dwp = -1};
    debuginfod_client *client = must_have(debuginfod_begin());
    watch limits = {settings, stopping, milliseconds_now() + settings->debuginfod.timeout, why};
    debuginfod_set_user_data(client, &limits);
    debuginfod_set_progressfn(client, on_progress);
    const unsigned char *id = (const unsigned char *)build_id;
    bool done =
        accept_file(debuginfod_find_executable(client, id, 0, NULL), "executable", &out->code,
                    why) &&
        accept_file(debuginfod_find_debuginfo(client, id, 0, NULL), "debug info", &out->debug, why);
    debuginfod_end(client);
    downloads_remove_cache(settings);
    return done &&
           (measure(out) || fail(why, FAIL_INTERNAL, "cannot read it: %s", strerror(errno))) &&
           (out->code_size || fail(why, FAIL_BAD_FRAGMENT, "the server gave an empty file")) &&
           binary_size_is_allowed(settings, ph_content_size(out), why);
}

void download_close(ph_binary_content *content)
{
    if (content->code >= 0)
        close(content->code);
    if (content->debug >= 0)
        close(content->debug);
}
