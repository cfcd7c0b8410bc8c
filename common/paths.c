#include "common/paths.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *absolute_path_in(const char *variable)
{
    const char *value = getenv(variable);
    return value && value[0] == '/' ? value : NULL;
}

static char *join(const char *directory, const char *middle, const char *file)
{
    char *path;
    return directory && asprintf(&path, "%s/%s%s", directory, middle, file) >= 0 ? path : NULL;
}

static char *in_data_directory(const char *file)
{
    const char *data = absolute_path_in("XDG_DATA_HOME");
    if (data)
        return join(data, "profhub/", file);
    const char *home = absolute_path_in("HOME");
    if (!home) {
        const struct passwd *user = getpwuid(getuid());
        home = user ? user->pw_dir : NULL;
    }
    return join(home, ".local/share/profhub/", file);
}

char *ph_default_socket(void)
{
    const char *chosen = getenv("PROFHUB_SOCKET");
    if (chosen && *chosen)
        return strdup(chosen);
    const char *runtime = absolute_path_in("XDG_RUNTIME_DIR");
    return runtime ? join(runtime, "", "profhub.sock") : in_data_directory("profhub.sock");
}

char *ph_default_database(void)
{
    return in_data_directory("profhub.db");
}
