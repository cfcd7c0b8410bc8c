#include "support/openapi.h"

#include "base/array.h"
#include "support/fields.h"
#include "support/files.h"
#include "support/schema.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <strings.h>
#include <unistd.h>

static const yaml_node_t *root;

static void load(void)
{
    root = document_load(source_path("proto/openapi.yaml"));
}

const yaml_node_t *openapi_root(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return root;
}

static const yaml_node_t *error_response(void)
{
    return required_member(member(member(openapi_root(), "components"), "responses"), "Error");
}

/* A placeholder such as {profile} stands for one segment. */
static bool path_matches(const char *pattern, const char *path)
{
    while (*pattern && (*pattern == '{' || *pattern == *path)) {
        path += *pattern == '{' ? strcspn(path, "/?") : 1;
        pattern = *pattern == '{' ? strchr(pattern, '}') + 1 : pattern + 1;
    }
    return !*pattern && (!*path || *path == '?');
}

static const yaml_node_t *operation_at(const char *method, const char *path)
{
    const yaml_node_t *paths = member(openapi_root(), "paths");
    for (size_t p = 0; p < length_of(paths); p++) {
        const yaml_node_t *methods = value_at(paths, p);
        for (size_t m = 0; path_matches(key_at(paths, p), path) && m < length_of(methods); m++) {
            if (strcasecmp(key_at(methods, m), method) == 0)
                return value_at(methods, m);
        }
    }
    return NULL;
}

static const yaml_node_t *operation_named(const char *id)
{
    const yaml_node_t *paths = member(openapi_root(), "paths");
    for (size_t p = 0; p < length_of(paths); p++) {
        const yaml_node_t *methods = value_at(paths, p);
        for (size_t m = 0; m < length_of(methods); m++) {
            if (member_is(value_at(methods, m), "operationId", id))
                return value_at(methods, m);
        }
    }
    return NULL;
}

/* Of a response or a header. */
static const yaml_node_t *schema_in(const yaml_node_t *holder, const char *media_type)
{
    return member(member(member(holder, "content"), media_type), "schema");
}

static const yaml_node_t *answer_schema(const yaml_node_t *response)
{
    return schema_in(member(member(response, "headers"), "Profhub-Answer"), "application/json");
}

static void check_part(const char *part, const yaml_node_t *schema, json_object *value,
                       line_writer *faults)
{
    if (!schema)
        lines_print(faults, "%s has no schema\n", part);
    else if (!value)
        lines_print(faults, "%s is not JSON\n", part);
    else
        schema_check(schema, value, faults);
}

/* The description of the error response is a table with the codes of each status. */
static void check_error_code(http_reply reply, line_writer *faults)
{
    json_object *code = json_object_object_get(json_object_object_get(reply.json, "error"), "code");
    const char *table = text_of(member(error_response(), "description"));
    const char *row = strstr(table, format("| %ld |", reply.status));
    const char *listed =
        row && code ? strstr(row, format("`%s`", json_object_get_string(code))) : NULL;
    if (code && (!listed || listed > strchrnul(row, '\n')))
        lines_print(faults, "the code %s is not listed for status %ld\n",
                    json_object_get_string(code), reply.status);
}

static void check_body(const yaml_node_t *response, http_reply reply, line_writer *faults)
{
    const char *header = http_header(reply, "Content-Type");
    const char *type = header ? format("%.*s", (int)strcspn(header, ";"), header) : "no media type";
    if (strcmp(type, "application/json") == 0) {
        check_part("the body", schema_in(response, type), reply.json, faults);
        check_error_code(reply, faults);
    } else if (strcmp(type, "application/x-ndjson") == 0) {
        for (line_reader lines = {.rest = reply.body.data}; line_next(&lines);)
            check_part("a line", schema_in(response, type),
                       parse_json(blob_copy(lines.line, lines.length).data), faults);
    } else if (reply.body.size && !member(member(response, "content"), type)) {
        lines_print(faults, "%s is not listed for status %ld\n", type, reply.status);
    }
}

const char *openapi_faults_of_reply(const char *method, const char *path, http_reply reply)
{
    /* The routes of `profhub web` that it does not pass on to the daemon. */
    if ((strcmp(path, "/session") == 0 && reply.status == 200) ||
        strncmp(path, "/annotate?", strlen("/annotate?")) == 0)
        return "";
    const yaml_node_t *responses = member(operation_at(method, path), "responses");
    const yaml_node_t *response = member(responses, format("%ld", reply.status));
    if (!response && reply.status >= 400)
        response = responses ? member(responses, "default") : error_response();
    if (!response)
        return format("status %ld is not listed\n", reply.status);

    line_writer *faults = lines_open();
    check_body(response, reply, faults);
    const char *answer = http_header(reply, "Profhub-Answer");
    if (answer)
        check_part("Profhub-Answer", answer_schema(response), parse_json(answer), faults);
    return lines_as_set(lines_take(faults));
}

static bool has_word(const char *const *words, const char *word)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words;
}

/* A command has the name of its operation, but for these. NULL if it prints JSON of its own. */
static const yaml_node_t *operation_of_command(const char *const *words, json_object *output)
{
    if (has_word(words, "--ir"))
        return NULL;
    if (strcmp(*words, "collect") == 0)
        return operation_named("push");
    if (strcmp(*words, "list") == 0)
        return operation_named(json_object_object_get(output, "builds") ? "list_builds"
                                                                        : "list_profiles");
    char *id =
        strcmp(*words, "snapshot") == 0 ? format("snapshot_%s", words[1]) : format("%s", *words);
    for (char *dash; (dash = strchr(id, '-'));)
        *dash = '_';
    return operation_named(id);
}

/* As docs/reference/output-and-exit-status.md lists them. */
static void remove_fields_of_client(const char *const *words, json_object *output)
{
    static const char *const of_a_file[] = {"output", "bytes", "written", "reason", "similarity"};
    if (strcmp(*words, "push") == 0)
        json_object_object_del(output, "file");
    bool wrote_file = json_object_object_get(output, "output");
    for (size_t i = 0; wrote_file && i < PH_LENGTH(of_a_file); i++)
        json_object_object_del(output, of_a_file[i]);
}

static void check_output_line(const char *const *words, json_object *output, line_writer *faults)
{
    const yaml_node_t *response =
        json_object_object_get(output, "error")
            ? error_response()
            : member(member(operation_of_command(words, output), "responses"), "200");
    if (!response)
        return;
    remove_fields_of_client(words, output);
    const yaml_node_t *schema = schema_in(response, "application/json");
    check_part("the output", schema ? schema : answer_schema(response), output, faults);
}

const char *openapi_faults_of_output(const char *const *argv, const char *output)
{
    if (strcmp(basename(argv[0]), "profhub") != 0 || !has_word(argv, "--json"))
        return "";
    /* The options before a command's name each have a value. */
    const char *const *words = argv + 1;
    while (*words && **words == '-' && words[1])
        words += strchr(*words, '=') ? 1 : 2;
    line_writer *faults = lines_open();
    for (line_reader lines = {.rest = output}; *words && line_next(&lines);) {
        /* collect passes on whatever the profiled program prints. */
        json_object *line = parse_json(blob_copy(lines.line, lines.length).data);
        if (json_object_is_type(line, json_type_object))
            check_output_line(words, line, faults);
    }
    return lines_as_set(lines_take(faults));
}

void openapi_expect_none(const char *subject, const char *faults)
{
    if (!*faults)
        return;
    const char *message = format("%.200s differs from proto/openapi.yaml:\n%s", subject, faults);
    if (gettid() == getpid()) {
        cr_expect_fail("%s", message);
        return;
    }
    /* Criterion takes results from the test's own thread only. */
    fputs(message, stderr);
    abort();
}
