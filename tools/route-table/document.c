#include "tools/route-table/document.h"

#include <errno.h>
#include <stdarg.h>

static const char *file_name;
static yaml_document_t document;

void document_fail(const yaml_node_t *at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(stderr, "%s:%zu: error: ", file_name, at->start_mark.line + 1);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

const yaml_node_t *document_load(const char *path)
{
    file_name = path;
    yaml_parser_t parser;
    FILE *file = fopen(path, "r");
    if (!file || !yaml_parser_initialize(&parser))
        document_fail(&(yaml_node_t){0}, "%s", strerror(errno));
    yaml_parser_set_input_file(&parser, file);
    if (!yaml_parser_load(&parser, &document) || !yaml_document_get_root_node(&document))
        document_fail(&(yaml_node_t){.start_mark = parser.problem_mark}, "%s",
                      parser.problem ? parser.problem : "the file is empty");
    yaml_parser_delete(&parser);
    fclose(file);
    return yaml_document_get_root_node(&document);
}

size_t length_of(const yaml_node_t *node)
{
    if (!node)
        return 0;
    if (node->type == YAML_MAPPING_NODE)
        return (size_t)(node->data.mapping.pairs.top - node->data.mapping.pairs.start);
    if (node->type != YAML_SEQUENCE_NODE)
        document_fail(node, "expected a mapping or a list");
    return (size_t)(node->data.sequence.items.top - node->data.sequence.items.start);
}

const char *text_of(const yaml_node_t *scalar)
{
    if (scalar && scalar->type != YAML_SCALAR_NODE)
        document_fail(scalar, "expected a single value");
    return scalar ? (const char *)scalar->data.scalar.value : NULL;
}

static const yaml_node_t *follow_reference(const yaml_node_t *node)
{
    const char *reference = node->type == YAML_MAPPING_NODE ? text_of(member(node, "$ref")) : NULL;
    if (!reference)
        return node;
    char keys[256];
    snprintf(keys, sizeof keys, "%s", reference);
    const yaml_node_t *target = yaml_document_get_root_node(&document);
    for (char *rest, *key = strtok_r(keys, "#/", &rest); key; key = strtok_r(NULL, "/", &rest))
        target = member(target, key);
    if (!target)
        document_fail(node, "there is no %s", reference);
    return target;
}

const yaml_node_t *item_at(const yaml_node_t *sequence, size_t index)
{
    if (sequence->type != YAML_SEQUENCE_NODE)
        document_fail(sequence, "expected a list");
    int id = sequence->data.sequence.items.start[index];
    return follow_reference(yaml_document_get_node(&document, id));
}

static yaml_node_pair_t pair_at(const yaml_node_t *mapping, size_t index)
{
    if (mapping->type != YAML_MAPPING_NODE)
        document_fail(mapping, "expected a mapping");
    return mapping->data.mapping.pairs.start[index];
}

const char *key_at(const yaml_node_t *mapping, size_t index)
{
    return text_of(yaml_document_get_node(&document, pair_at(mapping, index).key));
}

const yaml_node_t *value_at(const yaml_node_t *mapping, size_t index)
{
    return follow_reference(yaml_document_get_node(&document, pair_at(mapping, index).value));
}

const yaml_node_t *member(const yaml_node_t *mapping, const char *key)
{
    const yaml_node_t *found = NULL;
    for (size_t i = 0; i < length_of(mapping); i++) {
        if (strcmp(key_at(mapping, i), key) != 0)
            continue;
        if (found)
            document_fail(mapping, "%s comes twice", key);
        found = value_at(mapping, i);
    }
    return found;
}

const yaml_node_t *required_member(const yaml_node_t *mapping, const char *key)
{
    const yaml_node_t *found = member(mapping, key);
    if (!found)
        document_fail(mapping, "%s is missing", key);
    return found;
}

bool member_is(const yaml_node_t *mapping, const char *key, const char *text)
{
    const char *value = text_of(member(mapping, key));
    return value && strcmp(value, text) == 0;
}
