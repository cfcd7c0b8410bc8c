#include "cli/collect/pids.h"

#include "base/count.h"
#include "cli/output/message.h"
#include "cli/system/input.h"
#include "common/memory.h"

#include <stdlib.h>
#include <unistd.h>

static bool is_running(const char *pid)
{
    char *path = ph_sprintf("/proc/%s", pid);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static bool is_listed(ph_buffer *running, uint64_t pid)
{
    for (char *at = (char *)ph_buffer_text(running); *at; at += *at == ',') {
        if (strtoull(at, &at, 10) == pid)
            return true;
    }
    return false;
}

static const char *keep_running(char *list, ph_buffer *running)
{
    while (list) {
        const char *word = strsep(&list, ", \t\r\n");
        uint64_t pid = 0;
        if (*word && !ph_count_parse(word, strlen(word), &pid))
            return "holds something other than process ids";
        if (*word && is_running(word) && !is_listed(running, pid)) {
            ph_put_string(running, running->size ? "," : "");
            ph_put_string(running, word);
        }
    }
    return running->size ? NULL : "no such process is running";
}

char *ph_pids_find(const char *given)
{
    ph_buffer text = {0}, running = {0};
    const char *problem = NULL;
    if (given[strspn(given, "0123456789, ")])
        problem = ph_input_read(given, &text);
    else
        ph_put_string(&text, given);
    char *list = must_have(ph_buffer_take_string(&text));
    if (!problem)
        problem = keep_running(list, &running);
    free(list);
    if (!problem)
        return must_have(ph_buffer_take_string(&running));
    ph_complain("--pid %s: %s", given, problem);
    ph_buffer_clear(&running);
    return NULL;
}
