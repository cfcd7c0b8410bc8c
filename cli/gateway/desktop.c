#include "cli/gateway/desktop.h"

#include "common/memory.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_set(const char *name)
{
    const char *value = getenv(name);
    return value && *value;
}

/* In a session of its own, so that Ctrl-C here does not close the browser. */
static void launch(char *path)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    sigset_t none;
    sigemptyset(&none);
    must(posix_spawnattr_init(&attributes) == 0 && posix_spawn_file_actions_init(&actions) == 0);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        must(posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0) == 0);
    posix_spawnp(NULL, "xdg-open", &actions, &attributes, (char *[]){"xdg-open", path, NULL},
                 environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
}

char *ph_desktop_open(const char *link)
{
    static const char suffix[] = ".html";
    if (!is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY"))
        return NULL;
    char *path =
        ph_sprintf("%s/profhub-XXXXXX%s",
                   is_set("XDG_RUNTIME_DIR") ? getenv("XDG_RUNTIME_DIR") : P_tmpdir, suffix);
    int fd = mkostemps(path, sizeof suffix - 1, O_CLOEXEC);
    if (fd < 0) {
        free(path);
        return NULL;
    }
    bool written =
        dprintf(fd, "<!doctype html><meta http-equiv=\"refresh\" content=\"0;url=%s\">\n", link) >
        0;
    if (close(fd) == 0 && written)
        launch(path);
    return path;
}
