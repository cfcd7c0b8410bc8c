#include "daemon/config/file.h"

#include "daemon/runtime/log.h"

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
    complain(file, value, "%s needs one value%s", name,
             is_null(value)                    ? "; to use the default, remove the line"
             : value->type == YAML_SCALAR_NODE ? ", without control characters or line breaks"
                                               : ", not a list or more keys");
    return NULL;
}

char *config_path(config_file *file, const char *name, const yaml_node_t *value)
{
    const char *text = config_text(file, name, value);
    char *path = text ? resolve_path(file, text) : NULL;
    if (path)
        text_list_add(file->paths, path);
    return path;
}

bool config_read_each(config_file *file, const setting *which, const yaml_node_t *value,
                      setting_reader *read, void *field)
{
    if (value->type != YAML_SEQUENCE_NODE)
        return is_null(value) || read(file, which, value, field);
    for (const yaml_node_item_t *item = value->data.sequence.items.start;
         item < value->data.sequence.items.top; item++) {
        if (!read(file, which, config_node(file, *item), field))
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
    return which->type->read(file, which, value, setting_field(which, file->settings));
}

/* The row's name below `section`, or NULL if the row is elsewhere. No section means the top. */
static const char *name_within(const setting *row, const setting *section)
{
    if (!section)
        return row->name;
    size_t length = strlen(section->name);
    bool is_within = strncmp(row->name, section->name, length) == 0 && row->name[length] == '.';
    return is_within ? row->name + length + 1 : NULL;
}

static bool complain_of_unknown(config_file *file, const yaml_node_t *key, const setting *section)
{
    ph_buffer advice = {0};
    const char *separator = "the keys here are ";
    for (const setting *row = file->table; row->name; row++) {
        const char *name = name_within(row, section);
        if (name && !strchr(name, '.')) {
            ph_put_string(&advice, separator);
            ph_put_string(&advice, name);
            separator = ", ";
        }
    }
    separator = ". Check the indentation if you meant ";
    for (const setting *row = file->table; row->name; row++) {
        const char *dot = strchr(row->name, '.');
        if (strcasecmp(dot ? dot + 1 : row->name, text_of(key)) == 0) {
            ph_put_string(&advice, separator);
            ph_put_string(&advice, row->name);
            separator = " or ";
        }
    }
    complain(file, key, "unknown key '%s%s%s'; %s", section ? section->name : "",
             section ? "." : "", PH_SHOW(text_of(key)), ph_buffer_text(&advice));
    ph_buffer_clear(&advice);
    return false;
}

static bool read_mapping(config_file *file, const yaml_node_t *mapping, const setting *section);

static bool read_pair(config_file *file, const yaml_node_pair_t *pair, const setting *section)
{
    const yaml_node_t *key = config_node(file, pair->key);
    const yaml_node_t *value = config_node(file, pair->value);
    if (!text_of(key))
        return complain(file, key, "%s", "a key must be plain text, as in 'workers: 4'");

    for (const setting *row = file->table; row->name; row++) {
        const char *name = name_within(row, section);
        if (name && strcasecmp(name, text_of(key)) == 0)
            return row->type ? apply(file, row, key, value) : read_mapping(file, value, row);
    }
    return complain_of_unknown(file, key, section);
}

static bool read_mapping(config_file *file, const yaml_node_t *mapping, const setting *section)
{
    if (!mapping || is_null(mapping))
        return true;
    if (mapping->type != YAML_MAPPING_NODE && section)
        return complain(file, mapping,
                        "%s is a section: put indented lines of 'KEY: VALUE' below it",
                        section->name);
    if (mapping->type != YAML_MAPPING_NODE)
        return complain(file, mapping, "%s",
                        "expected lines of 'KEY: VALUE', such as 'workers: 4'");
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        if (!read_pair(file, pair, section))
            return false;
    }
    return true;
}

static const char *syntax_problem(const yaml_parser_t *parser)
{
    if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t')
        return "this line has a tab; indent with spaces";
    return parser->problem ? parser->problem : "out of memory";
}

static bool read_documents(config_file *file, yaml_parser_t *parser)
{
    for (bool more = true; more;) {
        if (!yaml_parser_load(parser, &file->document)) {
            if (parser->error == YAML_READER_ERROR)
                log_line("%s: not readable as UTF-8 text at byte %zu: %s", file->path,
                         parser->problem_offset, parser->problem);
            else
                log_line("%s:%zu: not valid YAML: %s", file->path, parser->problem_mark.line + 1,
                         syntax_problem(parser));
            return false;
        }
        const yaml_node_t *root = yaml_document_get_root_node(&file->document);
        more = root != NULL;
        bool valid = read_mapping(file, root, NULL);
        yaml_document_delete(&file->document);
        if (!valid)
            return false;
    }
    return true;
}

/* Text that is copied from a web page has these. They cause errors that the eye cannot explain. */
static void point_out_no_break_spaces(const char *path, FILE *stream)
{
    char *line = NULL;
    size_t capacity = 0;
    for (size_t number = 1; getline(&line, &capacity, stream) > 0; number++) {
        const char *space = strstr(line, "\u00a0");
        if (space && space < strchrnul(line, '#'))
            log_line("%s:%zu: this line has a no-break space; use ordinary spaces", path, number);
    }
    free(line);
}

bool config_file_read(const char *path, const setting *table, void *settings, text_list *paths)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        log_line("cannot read %s: %s", path, strerror(errno));
        return false;
    }
    size_t rows = 1;
    while (table[rows].name)
        rows++;
    config_file file = {path, table, settings, paths,
                        .set_on_line = must_have(calloc(rows, sizeof *file.set_on_line))};
    yaml_parser_t parser;
    must(yaml_parser_initialize(&parser));
    yaml_parser_set_input_file(&parser, stream);
    bool valid = read_documents(&file, &parser);
    yaml_parser_delete(&parser);
    if (!valid && fseek(stream, 0, SEEK_SET) == 0)
        point_out_no_break_spaces(path, stream);
    free(file.set_on_line);
    fclose(stream);
    return valid;
}
