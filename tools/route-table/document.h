/* document.h: reading an OpenAPI file. Any fault in it ends the program, naming the line. */
#ifndef PH_TOOLS_ROUTE_TABLE_DOCUMENT_H
#define PH_TOOLS_ROUTE_TABLE_DOCUMENT_H

#include <stdbool.h>
#include <yaml.h>

/* Returns the root, which lives as long as the program. */
const yaml_node_t *document_load(const char *path);

_Noreturn void document_fail(const yaml_node_t *at, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The pairs of a mapping or the items of a sequence. NULL has none. */
size_t length_of(const yaml_node_t *node);

/* Nodes that these return have had any $ref followed. */
const yaml_node_t *item_at(const yaml_node_t *sequence, size_t index);
const yaml_node_t *value_at(const yaml_node_t *mapping, size_t index);
const char *key_at(const yaml_node_t *mapping, size_t index);

/* NULL if the mapping is NULL or lacks the key. */
const yaml_node_t *member(const yaml_node_t *mapping, const char *key);
const yaml_node_t *required_member(const yaml_node_t *mapping, const char *key);

/* NULL for NULL. */
const char *text_of(const yaml_node_t *scalar);

bool member_is(const yaml_node_t *mapping, const char *key, const char *text);

#endif
