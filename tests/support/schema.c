#include "support/schema.h"

/* The keys that lead to a value, innermost first. Arrays add none, so that a fault in many rows
 * reads the same in each. */
typedef struct path {
    const char *key;
    const struct path *outer;
} path;

static void print_path(line_writer *faults, const path *at)
{
    if (at) {
        print_path(faults, at->outer);
        lines_print(faults, "/%s", at->key);
    }
}

static void add_fault(line_writer *faults, const path *at, const char *fault)
{
    print_path(faults, at);
    lines_print(faults, ": %s\n", fault);
}

static const char *type_of(json_object *value)
{
    static const char *const names[] = {
        [json_type_null] = "null",     [json_type_boolean] = "boolean", [json_type_int] = "integer",
        [json_type_double] = "number", [json_type_object] = "object",   [json_type_array] = "array",
        [json_type_string] = "string"};
    return names[json_object_get_type(value)];
}

static const char *type_wanted_by(const yaml_node_t *schema)
{
    const char *type = text_of(member(schema, "type"));
    return type ? type : member(schema, "enum") ? "string" : "object";
}

static bool lists(const yaml_node_t *list, const char *text)
{
    for (size_t i = 0; i < length_of(list); i++) {
        if (strcmp(text_of(item_at(list, i)), text) == 0)
            return true;
    }
    return false;
}

static const yaml_node_t *schema_of_field(const yaml_node_t *schema, const char *key)
{
    const yaml_node_t *found = member(member(schema, "properties"), key);
    const yaml_node_t *parts = found ? NULL : member(schema, "allOf");
    for (size_t i = 0; !found && i < length_of(parts); i++)
        found = schema_of_field(item_at(parts, i), key);
    return found ? found : member(schema, "additionalProperties");
}

static void check_required(const yaml_node_t *schema, json_object *object, const path *at,
                           line_writer *faults)
{
    const yaml_node_t *required = member(schema, "required"), *parts = member(schema, "allOf");
    for (size_t i = 0; i < length_of(required); i++) {
        const char *key = text_of(item_at(required, i));
        if (!json_object_object_get_ex(object, key, NULL))
            add_fault(faults, &(path){key, at}, "missing");
    }
    for (size_t i = 0; i < length_of(parts); i++)
        check_required(item_at(parts, i), object, at, faults);
}

static void check(const yaml_node_t *schema, json_object *value, const path *at,
                  line_writer *faults);

static void check_object(const yaml_node_t *schema, json_object *object, const path *at,
                         line_writer *faults)
{
    check_required(schema, object, at, faults);
    for (struct lh_entry *entry = lh_table_head(json_object_get_object(object)); entry;
         entry = lh_entry_next(entry)) {
        path inner = {lh_entry_k(entry), at};
        const yaml_node_t *field = schema_of_field(schema, inner.key);
        if (field)
            check(field, lh_entry_v(entry), &inner, faults);
        else
            add_fault(faults, &inner, "not in the schema");
    }
}

static void check_any_of(const yaml_node_t *choices, json_object *value, const path *at,
                         line_writer *faults)
{
    const char *all = "";
    for (size_t i = 0; i < length_of(choices); i++) {
        line_writer *attempt = lines_open();
        check(item_at(choices, i), value, at, attempt);
        const char *found = lines_take(attempt);
        if (!*found)
            return;
        all = format("%s%s", all, found);
    }
    lines_print(faults, "%s", all);
}

static void check(const yaml_node_t *schema, json_object *value, const path *at,
                  line_writer *faults)
{
    if (!value && member_is(schema, "nullable", "true"))
        return;
    if (member(schema, "anyOf")) {
        check_any_of(member(schema, "anyOf"), value, at, faults);
        return;
    }
    const char *wanted = type_wanted_by(schema);
    bool is_whole_number = json_object_is_type(value, json_type_int) && !strcmp(wanted, "number");
    const yaml_node_t *choices = member(schema, "enum");
    if (strcmp(type_of(value), wanted) != 0 && !is_whole_number) {
        add_fault(faults, at, format("%s, not %s", type_of(value), wanted));
    } else if (choices && !lists(choices, json_object_get_string(value))) {
        add_fault(faults, at, format("'%s' is not in the enum", json_object_get_string(value)));
    } else if (json_object_is_type(value, json_type_object)) {
        check_object(schema, value, at, faults);
    } else if (json_object_is_type(value, json_type_array)) {
        const yaml_node_t *items = required_member(schema, "items");
        for (size_t i = 0; i < json_object_array_length(value); i++)
            check(items, json_object_array_get_idx(value, i), at, faults);
    }
}

void schema_check(const yaml_node_t *schema, json_object *value, line_writer *faults)
{
    check(schema, value, NULL, faults);
}

static bool is_one_of(const char *word, const char *words)
{
    return strstr(words, format(" %s ", word));
}

void schema_find_unknown_keywords(const yaml_node_t *schema, line_writer *faults)
{
    for (size_t i = 0; i < length_of(schema); i++) {
        const char *keyword = key_at(schema, i);
        const yaml_node_t *value = value_at(schema, i);
        if (is_one_of(keyword, " items additionalProperties ")) {
            schema_find_unknown_keywords(value, faults);
        } else if (is_one_of(keyword, " allOf anyOf ")) {
            for (size_t k = 0; k < length_of(value); k++)
                schema_find_unknown_keywords(item_at(value, k), faults);
        } else if (strcmp(keyword, "properties") == 0) {
            for (size_t k = 0; k < length_of(value); k++)
                schema_find_unknown_keywords(value_at(value, k), faults);
        } else if (!is_one_of(keyword, " type enum nullable required description example ")) {
            lines_print(faults, "line %zu: %s\n", schema->start_mark.line + 1, keyword);
        }
    }
}
