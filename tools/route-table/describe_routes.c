/* describe_routes.c: prints docs/reference/http.md, from proto/openapi.yaml. */
#include "tools/route-table/document.h"

#include <ctype.h>

static const char introduction[] = "# HTTP API\n\n"
                                   "<!-- Written by ./dev docs, from proto/openapi.yaml. -->\n\n"
                                   "[openapi.yaml](../../proto/openapi.yaml) defines every "
                                   "parameter and reply. A query parameter\n"
                                   "is [the command's option](commands.md) with `_` for `-`, so "
                                   "`--half-life 3d` is `half_life=3d`.\n";

static const char example[] =
    "```sh\n"
    "curl --unix-socket \"$PROFHUB_SOCKET\" --data-binary @app.prof \\\n"
    "    'http://localhost/v1/profiles/app/fragments?build=v1'\n"
    "curl --unix-socket \"$PROFHUB_SOCKET\" 'http://localhost/v1/profiles/app/hot?top=5'\n"
    "```\n";

static const char before_routes[] =
    "## Routes\n\n"
    "The last column has the [rights](../operations/access.md) that a route needs. A token for "
    "only\n"
    "some profiles cannot use a route marked *all*. `…` stands for `/v1/profiles/{profile}`.\n\n"
    "| Route | Purpose | Rights |\n"
    "|---|---|---|\n";

static const char after_routes[] =
    "\n## Uploading a binary\n\n"
    "A binary's content is the executable or shared library, followed by its debug file if it has\n"
    "one. Send it in pieces of 4 MiB, numbered from 0, and then complete the upload:\n\n"
    "```sh\n"
    "id=$(readelf -n app | sed -n 's/.*Build ID: //p')\n"
    "sum=$(cat app app.debug | sha256sum | cut -c1-64)\n"
    "url=http://localhost/v1/profiles/app/binaries/$id\n"
    "cat app app.debug | split -b 4M -d -a 4 - piece.\n"
    "for piece in piece.*; do\n"
    "    curl --unix-socket \"$PROFHUB_SOCKET\" --data-binary \"@$piece\" \\\n"
    "        \"$url/pieces?sha256=$sum&number=${piece#piece.}\"\n"
    "done\n"
    "curl --unix-socket \"$PROFHUB_SOCKET\" -X POST \\\n"
    "    \"$url?sha256=$sum&name=app&code_size=$(wc -c <app)&debug_size=$(wc -c <app.debug)\"\n"
    "```\n\n"
    "With `zstd=1`, a piece is sent compressed. To spare the upload, send the last request first: "
    "it\n"
    "succeeds if the daemon has that content, and otherwise gets `missing_piece`.\n";

static void print_route(const char *method, const char *path, const yaml_node_t *operation)
{
    static const char prefix[] = "/v1/profiles/{profile}/";
    bool is_shortened = strncmp(path, prefix, strlen(prefix)) == 0;
    fputs("| `", stdout);
    for (; *method; method++)
        putchar(toupper((unsigned char)*method));
    printf(" %s%s` | %s | ", is_shortened ? "…/" : "", is_shortened ? path + strlen(prefix) : path,
           text_of(required_member(operation, "summary")));
    const yaml_node_t *rights = required_member(operation, "x-rights");
    for (size_t i = 0; i < length_of(rights); i++)
        printf("%s%s", i ? ", " : "", text_of(item_at(rights, i)));
    printf("%s%s |\n", length_of(rights) ? "" : "none",
           member_is(operation, "x-all-profiles", "true") ? ", *all*" : "");
}

static void print_errors(const yaml_node_t *components)
{
    const yaml_node_t *schema = required_member(member(components, "schemas"), "Error");
    const yaml_node_t *error = required_member(member(schema, "properties"), "error");
    const yaml_node_t *fields = required_member(error, "properties");
    printf("\n## Errors\n\nA refusal looks like `%s`.\n\n",
           text_of(required_member(schema, "example")));
    for (size_t i = 0; i < length_of(fields); i++)
        printf("- `%s`: %s.\n", key_at(fields, i),
               text_of(required_member(value_at(fields, i), "description")));
    const yaml_node_t *response = required_member(member(components, "responses"), "Error");
    printf("\n%s", text_of(required_member(response, "description")));
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: describe_routes OPENAPI-FILE\n", stderr);
        return EXIT_FAILURE;
    }
    const yaml_node_t *root = document_load(argv[1]), *paths = required_member(root, "paths");
    printf("%s\n%s\n%s\n%s", introduction,
           text_of(required_member(member(root, "info"), "description")), example, before_routes);
    for (size_t p = 0; p < length_of(paths); p++) {
        const yaml_node_t *methods = value_at(paths, p);
        for (size_t m = 0; m < length_of(methods); m++)
            print_route(key_at(methods, m), key_at(paths, p), value_at(methods, m));
    }
    fputs(after_routes, stdout);
    print_errors(required_member(root, "components"));
    return fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
