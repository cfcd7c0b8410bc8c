#include "cli/args/arguments.h"
#include "cli/client/download.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "command_list.h"
#include "common/memory.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool receive(void *file, const char *data, size_t size)
{
    return ph_file_write(file, data, size);
}

static bool is_store_in_use(const char *path)
{
    char *log = ph_sprintf("%s-wal", path);
    bool has_log = access(log, F_OK) == 0;
    free(log);
    return has_log;
}

static ph_exit open_private(const ph_invocation *call, ph_file *file)
{
    umask(S_IRWXG | S_IRWXO);
    ph_exit status = ph_output_open(call, false, file);
    if (status != PH_EXIT_DONE || !file->target)
        return status;
    /* It would otherwise have the mode of the file that it replaces. */
    fchmod(file->fd, S_IRUSR | S_IWUSR);
    if (!is_store_in_use(file->target))
        return PH_EXIT_DONE;
    ph_complain("will not replace %s: the -wal file beside it shows that it is a store in use",
                file->name);
    return PH_EXIT_FAILED;
}

static ph_exit finish(const ph_invocation *call, ph_file *file, json_object *answer)
{
    if (!file->size || file->size != ph_member_count(answer, "bytes")) {
        ph_complain("the backup was cut short after %s", ph_size_label(file->size).text);
        return PH_EXIT_FAILED;
    }
    if (!ph_file_commit(file))
        return PH_EXIT_FAILED;
    if (ph_option_value(call, "json"))
        ph_output_print_json(answer, file);
    else if (!file->is_stdout)
        ph_say("Wrote the store at seq %s, %s, to %s.", ph_member_text(answer, "seq"),
               ph_size_label(file->size).text, file->name);
    return PH_EXIT_DONE;
}

static ph_exit run(const ph_invocation *call)
{
    ph_request request = {0};
    ph_buffer header = {0};
    ph_file file;
    ph_exit status = open_private(call, &file);
    if (status == PH_EXIT_DONE)
        status = ph_request_init(&request, call, &ph_route_backup);
    if (status == PH_EXIT_DONE)
        status = ph_request_stream(&request, receive, &file, &header);
    if (status == PH_EXIT_DONE) {
        json_object *answer = ph_json_parse_object(ph_buffer_text(&header));
        status = finish(call, &file, answer);
        json_object_put(answer);
    }
    ph_buffer_clear(&header);
    ph_file_close(&file);
    ph_request_clear(&request);
    return status;
}

const ph_command ph_backup_command = {
    .name = "backup",
    .group = PH_GROUP_ADMIN,
    .position = 50,
    .operands = "-o FILE|-",
    .summary = "Copy the whole store while pushes go on",
    .details =
        "The copy holds the store as of one commit. To restore the copy, stop the daemon, move "
        "the old store away with its -wal and -shm files, and put the copy in its place.",
    .route = &ph_route_backup,
    .writes_file = true,
    .run = run,
};
