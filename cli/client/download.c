#include "cli/client/download.h"

#include "cli/args/arguments.h"
#include "cli/client/reply.h"
#include "cli/files/refresh.h"
#include "cli/output/file.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/selection.h"
#include "cli/output/units.h"
#include "common/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

static bool receive(void *file, const char *data, size_t size)
{
    return ph_file_write(file, data, size);
}

ph_exit ph_output_open(const ph_invocation *call, bool is_text, ph_file *file)
{
    return ph_output_open_named(call, ph_option_value(call, "output"), is_text, file);
}

ph_exit ph_output_open_named(const ph_invocation *call, const char *output, bool is_text,
                             ph_file *file)
{
    assert(call->command->writes_file);
    *file = (ph_file){.fd = -1};
    if (!output || !*output)
        return ph_wrong_usage(call, "%s needs -o FILE, or -o - for standard output",
                              call->command->name);
    if (!ph_file_open(file, output))
        return PH_EXIT_FAILED;
    if (file->is_stdout && ph_option_value(call, "json"))
        return ph_wrong_usage(call, "--json and the file cannot both go to standard output");
    if (isatty(file->fd) && !is_text)
        return ph_wrong_usage(call, "will not write a binary file to a terminal; use -o FILE");
    return PH_EXIT_DONE;
}

void ph_output_print_json(json_object *answer, const ph_file *file)
{
    char *name = ph_printable(file->name);
    json_object_object_add(answer, "output", json_object_new_string(name));
    json_object_object_add(answer, "bytes", json_object_new_uint64(file->size));
    puts(ph_json_text(answer));
    free(name);
}

/* `refresh` may be NULL. */
static void report(const ph_invocation *call, const ph_download *what, const ph_file *file,
                   const char *answer_text, const ph_refresh *refresh)
{
    json_object *answer = ph_json_parse_object(answer_text);
    if (!answer)
        answer = must_have(json_object_new_object());
    ph_reply_show_warnings(answer);
    if (refresh && refresh->notice)
        ph_complain("replaced %s without comparing it with the new profile: %s", file->name,
                    refresh->notice);
    if (ph_option_value(call, "json")) {
        if (refresh)
            ph_refresh_put(refresh, answer);
        ph_output_print_json(answer, file);
    } else if (!file->is_stdout) {
        bool written = !refresh || !ph_refresh_keeps(refresh);
        if (ph_member(answer, "selection"))
            ph_reply_show_selection(answer);
        if (written)
            ph_say("Wrote %s to %s.", ph_size_label(file->size).text, file->name);
        if (refresh)
            ph_refresh_say(refresh);
        if (written && what->describe)
            what->describe(answer);
    }
    json_object_put(answer);
}

static ph_exit commit(ph_file *file)
{
    if (!file->size)
        ph_complain("nothing written: the daemon sent no bytes");
    return file->size && ph_file_commit(file) ? PH_EXIT_DONE : PH_EXIT_FAILED;
}

static ph_exit replace(ph_request *request, ph_file *file, ph_buffer *answer)
{
    ph_exit status = ph_request_stream(request, receive, file, answer);
    return status == PH_EXIT_DONE ? commit(file) : status;
}

static ph_exit replace_if_different(ph_request *request, ph_refresh *refresh, ph_file *file,
                                    ph_buffer *answer)
{
    ph_buffer fresh = {0};
    request->known_sha256 = refresh->old_sha256.text;
    ph_exit status = ph_request_stream(request, ph_collect, &fresh, answer);
    must(!fresh.failed);
    if (status == PH_EXIT_DONE) {
        ph_refresh_compare(refresh, request->not_modified ? NULL : &fresh);
        if (ph_refresh_keeps(refresh))
            file->size = refresh->old.size;
        else
            status = ph_file_write(file, fresh.data, fresh.size) ? commit(file) : PH_EXIT_FAILED;
    }
    ph_buffer_clear(&fresh);
    return status;
}

static ph_exit download(ph_request *request, const ph_download *what, ph_file *file)
{
    if (what->min_similarity && !file->target)
        return ph_wrong_usage(request->call, "--if-similarity-below needs a regular file for -o");
    ph_refresh refresh = {0};
    if (what->min_similarity)
        refresh = ph_refresh_start(file->name, *what->min_similarity);
    ph_buffer answer = {0};
    ph_exit status = refresh.has_old ? replace_if_different(request, &refresh, file, &answer)
                                     : replace(request, file, &answer);
    if (status == PH_EXIT_DONE)
        report(request->call, what, file, ph_buffer_text(&answer),
               what->min_similarity ? &refresh : NULL);
    ph_buffer_clear(&answer);
    ph_refresh_clear(&refresh);
    return status;
}

static ph_exit init_from_arguments(ph_request *request, const ph_invocation *call)
{
    ph_exit status = ph_request_init(request, call, call->command->route);
    if (status == PH_EXIT_DONE)
        ph_request_add_arguments(request, NULL);
    return status;
}

ph_exit ph_download_run(const ph_invocation *call, const ph_download *what)
{
    ph_request request = {0};
    ph_buffer body = {0};
    ph_file file;
    ph_exit status = ph_output_open(call, what->is_text, &file);
    if (status == PH_EXIT_DONE)
        status = what->init_request ? what->init_request(&request, call, &body)
                                    : init_from_arguments(&request, call);
    if (status == PH_EXIT_DONE)
        status = download(&request, what, &file);
    ph_file_close(&file);
    ph_request_clear(&request);
    ph_buffer_clear(&body);
    return status;
}
