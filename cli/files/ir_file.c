#include "cli/files/ir_file.h"

#include "cli/output/message.h"
#include "cli/system/process.h"
#include "common/memory.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

/* The one beside this program, or else any in PATH. Returns a string to free(). */
static char *find_reader(void)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *beside = self ? ph_sprintf("%s/profhub-ir", dirname(self)) : NULL;
    free(self);
    if (beside && access(beside, X_OK) == 0)
        return beside;
    free(beside);
    return ph_sprintf("profhub-ir");
}

static bool run_reader(const char *path, ph_buffer *graphs)
{
    char *reader = find_reader();
    char *operand = ph_sprintf("%s%s", path[0] == '-' && path[1] ? "./" : "", path);
    ph_buffer errors = {0};
    char *why;
    ph_process_outcome outcome = ph_process_run(
        &(ph_process){(const char *const[]){reader, operand, NULL}, NULL, graphs, &errors}, &why);
    const char *cause = ph_buffer_text(&errors);
    if (outcome == PH_PROCESS_NOT_INSTALLED)
        ph_complain("reading IR needs profhub-ir, which is built where LLVM 22's headers are: "
                    "install llvm-22-dev and build profhub again");
    else if (outcome == PH_PROCESS_FAILED)
        ph_complain("%s: %.*s", path, (int)strcspn(*cause ? cause : why, "\n"),
                    *cause ? cause : why);
    ph_buffer_clear(&errors);
    free(why);
    free(operand);
    free(reader);
    return outcome == PH_PROCESS_DONE;
}

static ph_status visit_graphs(const ph_buffer *graphs, ph_graph_visitor visit, void *closure,
                              ph_error *err)
{
    ph_cfg_file file;
    ph_status status = ph_cfg_file_open(&file, graphs->data, graphs->size, err);
    while (status == PH_OK && ph_cursor_left(&file.rest)) {
        const uint8_t *start = file.rest.at;
        ph_cfg cfg;
        status = ph_cfg_file_next(&file, &cfg, &(ph_cursor){0}, err);
        if (status == PH_OK)
            visit(closure, &cfg, ph_cursor_over(start, (size_t)(file.rest.at - start)));
        ph_cfg_clear(&cfg);
    }
    return status;
}

bool ph_ir_file_read(const char *path, ph_graph_visitor visit, void *closure)
{
    ph_buffer graphs = {0};
    ph_error err;
    bool read = run_reader(path, &graphs);
    if (read && visit_graphs(&graphs, visit, closure, &err) != PH_OK) {
        ph_complain("%s: %s", path, err.message);
        read = false;
    }
    ph_buffer_clear(&graphs);
    return read;
}
