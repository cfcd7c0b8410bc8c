#include "daemon/config/file.h"

#include <errno.h>
#include <libgen.h>
#include <strings.h>

/* NULL for anything but plain text. */
static const char *text_of(const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE)
        return NULL;
    const char *text = (const char *)node->data.scalar.value;
    return ph_text_is_printable(text, node->data.scalar.length) ? text : NULL;
}

static bool is_null(const yaml_node_t *node)
{
    const char *text = text_of(node);
    return text && (!*text || (node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                               (strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0)));
}

/* A relative path is taken from the file's folder, so it does not depend on how we are started. */
static char *resolve_path(const config_file *file, const char *text)
{
    const char *home = getenv("HOME");
    char *copy = must_have(strdup(file->path));
    char *path;
    if (text[0] == '/')
        path = strdup(text);
    else if (home && strncmp(text, "~/", 2) == 0)
        must(asprintf(&path, "%s%s", home, text + 1) >= 0);
    else
        must(asprintf(&path, "%s/%s", dirname(copy), text) >= 0);
    free(copy);
    return must_have(path);
}

const char *config_text(config_file *file, const char *name, const yaml_node_t *value)
{
    if (text_of(value) && !is_null(value))
        return text_of(value);
    complain(file, value, "%s needs one value", name);
    return NULL;
}

char *config_path(config_file *file, const char *name, const yaml_node_t *value)
{
    const char *text = config_text(file, name, value);
    return text ? resolve_path(file, text) : NULL;
}

static bool replace(char **field, char *text)
{
    free(*field);
    *field = text;
    return text;
}

bool read_path(config_file *file, const char *name, const yaml_node_t *value, void *field)
{
    return replace((char **)field, config_path(file, name, value));
}

bool read_text(config_file *file, const char *name, const yaml_node_t *value, void *field)
{
    const char *text = config_text(file, name, value);
    return replace((char **)field, text ? must_have(strdup(text)) : NULL);
}

bool config_read_each(config_file *file, const char *name, const yaml_node_t *value,
                      setting_reader read, void *field)
{
    if (value->type != YAML_SEQUENCE_NODE)
        return is_null(value) || read(file, name, value, field);
    for (const yaml_node_item_t *item = value->data.sequence.items.start;
         item < value->data.sequence.items.top; item++) {
        if (!read(file, name, config_node(file, *item), field))
            return false;
    }
    return true;
}

static bool apply(config_file *file, const setting *which, const yaml_node_t *key,
                  const yaml_node_t *value)
{
    size_t *line = &file->set_on_line[which - file->table];
    if (*line)
        return complain(file, key, "%s is already set on line %zu", which->name, *line);
    *line = key->start_mark.line + 1;
    void *field = (char *)file->settings + which->offset;
    if (which->read)
        return which->read(file, which->name, value, field);
    const char *text = config_text(file, which->name, value);
    if (!text)
        return false;
    uint64_t *number = field;
    const char *expected = which->parse(text, number);
    if (!expected && (*number < which->min || *number > which->max))
        expected = which->range;
    return !expected ||
           complain(file, value, "%s must be %s, not '%s'", which->name, expected, PH_SHOW(text));
}

static bool complain_of_unknown(config_file *file, const yaml_node_t *key, const char *prefix)
{
    ph_buffer names = {0};
    for (size_t i = 0; i < file->count; i++) {
        if (strncasecmp(file->table[i].name, prefix, strlen(prefix)) == 0) {
            ph_put_string(&names, names.size ? ", " : "");
            ph_put_string(&names, file->table[i].name);
        }
    }
    char *list = must_have(ph_buffer_take_string(&names));
    complain(file, key, "unknown key '%s%s'; the keys are %s", prefix, PH_SHOW(text_of(key)), list);
    free(list);
    return false;
}

static bool read_mapping(config_file *file, const yaml_node_t *mapping, const char *prefix);

static bool read_pair(config_file *file, const yaml_node_pair_t *pair, const char *prefix)
{
    const yaml_node_t *key = config_node(file, pair->key);
    const yaml_node_t *value = config_node(file, pair->value);
    if (!text_of(key))
        return complain(file, key, "%s", "a key must be plain text");

    if (strstr(text_of(key), "\u00a0"))
        return complain(file, key, "%s", "there is a no-break space here; use a plain one");

    char name[64];
    size_t length = (size_t)snprintf(name, sizeof name, "%s%s.", prefix, text_of(key)) - 1;
    for (size_t i = 0; length < sizeof name - 1 && i < file->count; i++) {
        const char *known = file->table[i].name;
        if (strncasecmp(known, name, length) != 0)
            continue;
        if (known[length] == '\0')
            return apply(file, &file->table[i], key, value);
        if (known[length] == '.')
            return read_mapping(file, value, name);
    }
    return complain_of_unknown(file, key, prefix);
}

static bool read_mapping(config_file *file, const yaml_node_t *mapping, const char *prefix)
{
    if (!mapping || is_null(mapping))
        return true;
    if (mapping->type != YAML_MAPPING_NODE)
        return complain(file, mapping, "expected lines of '%sKEY: value'", prefix);
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        if (!read_pair(file, pair, prefix))
            return false;
    }
    return true;
}

static const char *syntax_problem(const yaml_parser_t *parser)
{
    if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t')
        return "it has a tab here; indent with spaces";
    return parser->problem ? parser->problem : "out of memory";
}

static bool read_documents(config_file *file, yaml_parser_t *parser)
{
    for (bool more = true; more;) {
        if (!yaml_parser_load(parser, &file->document)) {
            if (parser->error == YAML_READER_ERROR)
                log_line("%s: offset %zu: %s", file->path, parser->problem_offset, parser->problem);
            else
                log_line("%s:%zu: not valid YAML: %s", file->path, parser->problem_mark.line + 1,
                         syntax_problem(parser));
            return false;
        }
        const yaml_node_t *root = yaml_document_get_root_node(&file->document);
        more = root != NULL;
        bool valid = read_mapping(file, root, "");
        yaml_document_delete(&file->document);
        if (!valid)
            return false;
    }
    return true;
}

bool config_file_read(config_file *file)
{
    FILE *stream = fopen(file->path, "rbe");
    if (!stream) {
        log_line("cannot read %s: %s", file->path, strerror(errno));
        return false;
    }
    file->set_on_line = must_have(calloc(file->count, sizeof *file->set_on_line));
    yaml_parser_t parser;
    must(yaml_parser_initialize(&parser));
    yaml_parser_set_input_file(&parser, stream);
    bool valid = read_documents(file, &parser);
    yaml_parser_delete(&parser);
    free(file->set_on_line);
    fclose(stream);
    return valid;
}
