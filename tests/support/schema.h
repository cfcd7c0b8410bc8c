/* schema.h: checks JSON against the part of OpenAPI's schemas that proto/openapi.yaml uses.
 *
 * It is stricter than OpenAPI in one way: an object may have only the fields that its schema names,
 * in `properties` or in a part of `allOf`, unless the schema has `additionalProperties`. */
#ifndef TESTS_SUPPORT_SCHEMA_H
#define TESTS_SUPPORT_SCHEMA_H

#include "support/lines.h"
#include "tools/route-table/document.h"

#include <json-c/json.h>

/* Adds a line for each fault, such as "/functions/guid: string, not integer". */
void schema_check(const yaml_node_t *schema, json_object *value, line_writer *faults);

/* Adds a line for each keyword that schema_check() would pass over without knowing it. */
void schema_find_unknown_keywords(const yaml_node_t *schema, line_writer *faults);

#endif
