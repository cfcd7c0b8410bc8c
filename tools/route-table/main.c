/* main.c: turns proto/openapi.yaml into the C table that proto/routes.h describes. */
#include "tools/route-table/document.h"

#include <ctype.h>

/* For a C string. A line end becomes a space, or nothing at the end of the text. */
static void write_character(FILE *out, const char *at)
{
    if (*at == '"' || *at == '\\' || *at == '?')
        fputc('\\', out);
    if (*at != '\n' || at[1])
        fputc(*at == '\n' ? ' ' : *at, out);
}

static void write_string(FILE *out, const char *text)
{
    if (!text) {
        fputs("NULL", out);
        return;
    }
    fputc('"', out);
    for (; *text; text++)
        write_character(out, text);
    fputc('"', out);
}

static void write_text_field(FILE *out, const char *field, const yaml_node_t *value)
{
    fprintf(out, ", .%s = ", field);
    write_string(out, text_of(value));
}

static void write_upper_case(FILE *out, const char *text)
{
    for (; *text; text++)
        fputc(toupper((unsigned char)*text), out);
}

static const char *type_of(const yaml_node_t *schema)
{
    if (member_is(schema, "type", "boolean"))
        return "SWITCH";
    if (member_is(schema, "type", "integer"))
        return "NUMBER";
    if (member_is(schema, "format", "size"))
        return "SIZE";
    return member_is(schema, "format", "time") ? "TIME" : "TEXT";
}

static void write_choices(FILE *out, const yaml_node_t *choices)
{
    fputs(", .choices = (const char *const[]){", out);
    for (size_t i = 0; i < length_of(choices); i++) {
        write_string(out, text_of(item_at(choices, i)));
        fputs(", ", out);
    }
    fputs("NULL}", out);
}

static bool has_parameter(const yaml_node_t *parameters, const char *name, size_t length)
{
    for (size_t i = 0; i < length_of(parameters); i++) {
        const char *other = text_of(required_member(item_at(parameters, i), "name"));
        if (strlen(other) == length && memcmp(other, name, length) == 0)
            return true;
    }
    return false;
}

static void write_with_dashes(FILE *out, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        fputc(name[i] == '_' ? '-' : name[i], out);
}

/* Turns `merge_cold` into `--merge-cold`, if the route has that parameter. */
static void write_help(FILE *out, const char *description, const yaml_node_t *parameters)
{
    fputs(", .help = \"", out);
    for (const char *at = description; *at; at++) {
        write_character(out, at);
        size_t length = *at == '`' ? strcspn(at + 1, "`") : 0;
        if (length && has_parameter(parameters, at + 1, length)) {
            fputs("--", out);
            write_with_dashes(out, at + 1, length);
            at += length;
        }
    }
    fputc('"', out);
}

static void write_option(FILE *out, const yaml_node_t *parameter, const yaml_node_t *parameters)
{
    const char *name = text_of(member(parameter, "name"));
    fputs(", .option = \"", out);
    write_with_dashes(out, name, strlen(name));
    fprintf(out, "\", .once = %d", member_is(parameter, "x-once", "true"));
    write_help(out, text_of(required_member(parameter, "description")), parameters);
    write_text_field(out, "placeholder", member(parameter, "x-value"));
    write_text_field(out, "group", member(parameter, "x-group"));
    if (member(parameter, "x-letter"))
        fprintf(out, ", .letter = '%s'", text_of(member(parameter, "x-letter")));
}

static void write_parameter(FILE *out, const yaml_node_t *parameter, const yaml_node_t *parameters)
{
    const yaml_node_t *schema = required_member(parameter, "schema");
    bool repeatable = member_is(schema, "type", "array");
    if (repeatable)
        schema = required_member(schema, "items");
    const char *min = text_of(member(schema, "minimum"));
    const char *max = text_of(member(schema, "maximum"));
    fprintf(out, "    {.type = PH_PARAMETER_%s, .min = %s, .max = %s", type_of(schema),
            min ? min : "0", max ? max : "UINT64_MAX");
    fprintf(out, ", .repeatable = %d, .required = %d", repeatable,
            member_is(parameter, "required", "true"));
    write_text_field(out, "name", required_member(parameter, "name"));
    write_text_field(out, "default_value", member(schema, "default"));
    write_text_field(out, "description", member(parameter, "description"));
    if (member(schema, "enum"))
        write_choices(out, member(schema, "enum"));
    if (!member(parameter, "x-client"))
        write_option(out, parameter, parameters);
    else if (member_is(parameter, "x-client", "operand"))
        fputs(", .is_operand = 1", out);
    else if (!member_is(parameter, "x-client", "none"))
        document_fail(parameter, "x-client must be operand or none");
    fputs("},\n", out);
}

static void write_route(FILE *out, const char *method, const char *path,
                        const yaml_node_t *operation)
{
    const char *id = text_of(required_member(operation, "operationId"));
    const yaml_node_t *parameters = member(operation, "parameters");
    fprintf(out, "\nstatic const ph_parameter %s_parameters[] = {\n", id);
    for (size_t i = 0; i < length_of(parameters); i++) {
        if (member_is(item_at(parameters, i), "in", "query"))
            write_parameter(out, item_at(parameters, i), parameters);
    }
    fprintf(out, "    {0}};\nconst ph_route ph_route_%s = {.method = \"", id);
    write_upper_case(out, method);
    fprintf(out, "\", .path = \"%s\", .parameters = %s_parameters, .rights = 0", path, id);
    /* Required, so that no route is open to all by an oversight. */
    const yaml_node_t *rights = required_member(operation, "x-rights");
    for (size_t i = 0; i < length_of(rights); i++) {
        fputs(" | PH_RIGHT_", out);
        write_upper_case(out, text_of(item_at(rights, i)));
    }
    fprintf(out, ", .covers_all_profiles = %d", member_is(operation, "x-all-profiles", "true"));
    write_text_field(out, "summary", required_member(operation, "summary"));
    fputs("};\n", out);
}

static void write_table(const yaml_node_t *paths, FILE *header, FILE *source)
{
    fputs("#pragma once\n#include \"proto/routes.h\"\n\n#define PH_EACH_ROUTE(X)", header);
    fputs("#include \"route_table.h\"\n\n#include <stddef.h>\n", source);
    for (size_t p = 0; p < length_of(paths); p++) {
        const yaml_node_t *methods = value_at(paths, p);
        for (size_t m = 0; m < length_of(methods); m++) {
            const yaml_node_t *operation = value_at(methods, m);
            write_route(source, key_at(methods, m), key_at(paths, p), operation);
            fprintf(header, " \\\n    X(%s)", text_of(member(operation, "operationId")));
        }
    }
    fputs("\n\n#define PH_DECLARE_ROUTE(id) extern const ph_route ph_route_##id;\n"
          "PH_EACH_ROUTE(PH_DECLARE_ROUTE)\n",
          header);
}

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    return file;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: route-table OPENAPI-FILE HEADER SOURCE\n", stderr);
        return EXIT_FAILURE;
    }
    const yaml_node_t *paths = required_member(document_load(argv[1]), "paths");
    FILE *header = create(argv[2]);
    FILE *source = create(argv[3]);
    write_table(paths, header, source);
    bool written = fclose(header) == 0;
    return fclose(source) == 0 && written ? EXIT_SUCCESS : EXIT_FAILURE;
}
