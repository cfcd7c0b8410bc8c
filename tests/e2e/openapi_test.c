/* openapi_test.c: proto/openapi.yaml against the routes and parameters that the daemon has. */
#include "support/daemon.h"
#include "support/lines.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <yaml.h>

static yaml_document_t document;

static yaml_node_t *node(int index)
{
    return yaml_document_get_node(&document, index);
}

static const char *text_of(const yaml_node_t *scalar)
{
    cr_assert_eq(scalar->type, YAML_SCALAR_NODE);
    return (const char *)scalar->data.scalar.value;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH_PAIR(pair, node)                                                                      \
    for (const yaml_node_pair_t *pair = (node)->data.mapping.pairs.start;                          \
         (pair) < (node)->data.mapping.pairs.top; (pair)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* NULL if there is none. A key that comes twice fails the test. */
static const yaml_node_t *member(const yaml_node_t *mapping, const char *key)
{
    const yaml_node_t *found = NULL;
    EACH_PAIR (pair, mapping) {
        if (strcmp(text_of(node(pair->key)), key) == 0) {
            cr_assert_null(found, "%s comes twice on line %zu", key, mapping->start_mark.line);
            found = node(pair->value);
        }
    }
    return found;
}

static const yaml_node_t *required(const yaml_node_t *mapping, const char *key)
{
    const yaml_node_t *found = member(mapping, key);
    if (!found)
        fail_test("no %s on line %zu", key, mapping->start_mark.line);
    return found;
}

static const char *documented_parameters(const yaml_node_t *operation)
{
    const yaml_node_t *shared = required(required(node(1), "components"), "parameters");
    const yaml_node_t *list = member(operation, "parameters");
    line_writer *names = lines_open();
    for (const yaml_node_item_t *item = list ? list->data.sequence.items.start : NULL;
         list && item < list->data.sequence.items.top; item++) {
        const yaml_node_t *reference = member(node(*item), "$ref");
        const yaml_node_t *parameter =
            reference ? required(shared, basename(text_of(reference))) : node(*item);
        if (strcmp(text_of(required(parameter, "in")), "query") == 0)
            lines_print(names, "%s\n", text_of(required(parameter, "name")));
    }
    return lines_as_set(lines_take(names));
}

static const char *known_by_daemon(const test_daemon *daemon, const char *method, const char *path)
{
    json_object *reply =
        http_send(daemon->socket, (http_request){.method = method, .path = path}).json;
    line_writer *names = lines_open();
    for (size_t i = 0; i < field_length(reply, "/error/known"); i++)
        lines_print(names, "%s\n", field_text(reply, format("/error/known/%zu", i)));
    return lines_as_set(lines_take(names));
}

Test(openapi, lists_the_daemons_routes_and_parameters)
{
    blob source = file_read(source_path("proto/openapi.yaml"));
    yaml_parser_t parser;
    cr_assert(yaml_parser_initialize(&parser));
    yaml_parser_set_input_string(&parser, (const unsigned char *)source.data, source.size);
    cr_assert(yaml_parser_load(&parser, &document), "line %zu", parser.problem_mark.line + 1);
    yaml_parser_delete(&parser);

    test_daemon *daemon = daemon_start(NULL);
    line_writer *routes = lines_open();
    EACH_PAIR (route, required(node(1), "paths")) {
        const char *path = text_of(node(route->key));
        EACH_PAIR (operation, node(route->value)) {
            char *method = format("%s", text_of(node(operation->key)));
            for (char *at = method; *at; at++)
                *at = (char)toupper(*at);
            lines_print(routes, "%s %s\n", method, path);
            required(node(operation->value), "responses");
            expect_same_at(path, blob_of(known_by_daemon(daemon, method, format("%s?other", path))),
                           blob_of(documented_parameters(node(operation->value))));
        }
    }
    expect_text(known_by_daemon(daemon, "GET", "/other"), lines_as_set(lines_take(routes)));
    yaml_document_delete(&document);
    daemon_stop(daemon);
}
