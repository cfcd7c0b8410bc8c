#include "daemon/config.h"

#include "daemon/failure.h"
#include "formats/read.h"
#include "proto/paths.h"
#include "proto/values.h"

#include <errno.h>
#include <libgen.h>
#include <stddef.h>
#include <strings.h>
#include <uv.h>
#include <yaml.h>

#define MIB ((uint64_t)1 << 20)

/* A setting without a parser is a path. */
typedef struct {
    const char *name;
    size_t offset;
    const char *(*parse)(const char *text, uint64_t *out);
    uint64_t min;
    uint64_t max;
    const char *range;
} setting;

#define FIELD(field) #field, offsetof(config, field)

#define CENTURY (36525000 * (uint64_t)PH_DAY)

static const char *parse_retention(const char *text, uint64_t *milliseconds)
{
    *milliseconds = 0;
    if (strcasecmp(text, "off") == 0)
        return NULL;
    return ph_parse_duration(text, milliseconds) || *milliseconds < 1000 * PH_HOUR
               ? "off, or a duration of 1h or more such as 90d"
               : NULL;
}

static const setting known_settings[] = {
    {FIELD(socket), NULL, 0, 0, NULL},
    {FIELD(database), NULL, 0, 0, NULL},
    {FIELD(workers), ph_parse_number, 1, 256, "from 1 to 256"},
    {FIELD(memory_budget), ph_parse_size, 1024, INT64_MAX, "at least 1KiB"},
    {FIELD(limits.body), ph_parse_size, 1, 4096 * MIB, "from 1 byte to 4GiB"},
    {FIELD(limits.decompressed), ph_parse_size, 1, 4096 * MIB, "from 1 byte to 4GiB"},
    {FIELD(limits.name), ph_parse_size, 1, 16 * MIB, "from 1 byte to 16MiB"},
    {FIELD(limits.depth), ph_parse_number, 1, PH_DEPTH_CEILING, "from 1 to 4096"},
    {FIELD(limits.in_flight), ph_parse_size, 1, INT64_MAX, "above 0"},
    {FIELD(limits.exports), ph_parse_number, 1, 64, "from 1 to 64"},
    {FIELD(limits.idle_time), ph_parse_duration, 1000, 1000 * PH_DAY, "from 1s to 1d"},
    {FIELD(journal.fold_after), ph_parse_duration, 0, 1000 * PH_DAY, "at most 1d"},
    {FIELD(journal.max_unfolded), ph_parse_size, 0, INT64_MAX, "a size"},
    {FIELD(journal.keep), ph_parse_size, 0, INT64_MAX, "a size"},
    {FIELD(history.roll_up_after), ph_parse_duration, 0, CENTURY, "at most a century"},
    {FIELD(history.retention), parse_retention, 0, CENTURY, "at most a century"},
    {FIELD(history.keys), ph_parse_duration, 1000, CENTURY, "from 1s to a century"},
    {FIELD(history.check_every), ph_parse_duration, 1, 1000 * PH_DAY, "from 1ms to 1d"},
};

void config_set_defaults(config *settings)
{
    enum { MAX_DEFAULT_WORKERS = 16 };
    unsigned cores = uv_available_parallelism();
    ph_limits limits = ph_limits_resolve(NULL);
    *settings = (config){
        .socket = ph_default_socket(),
        .database = ph_default_database(),
        .workers = cores < MAX_DEFAULT_WORKERS ? cores : MAX_DEFAULT_WORKERS,
        .memory_budget = 1024 * MIB,
        .limits = {.body = 256 * MIB,
                   .decompressed = limits.max_decompressed,
                   .name = limits.max_name,
                   .depth = limits.max_depth,
                   .in_flight = 512 * MIB,
                   .exports = 2,
                   .idle_time = 60000},
        .journal = {.fold_after = 2000, .max_unfolded = 256 * MIB, .keep = 32 * MIB},
        .history = {.roll_up_after = 7000 * PH_DAY,
                    .keys = 30000 * (uint64_t)PH_DAY,
                    .check_every = 60000},
    };
}

void config_free(config *settings)
{
    free(settings->socket);
    free(settings->database);
}

typedef struct {
    config *settings;
    const char *path;
    yaml_document_t document;
    size_t set_on_line[PH_LENGTH(known_settings)];
} config_file;

#define complain(file, node, format, ...)                                                          \
    (log_line("%s:%zu: " format, (file)->path, (node)->start_mark.line + 1, __VA_ARGS__), failed())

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

static bool apply(config_file *file, const setting *which, const yaml_node_t *key,
                  const yaml_node_t *value)
{
    size_t *line = &file->set_on_line[which - known_settings];
    if (*line)
        return complain(file, key, "%s is already set on line %zu", which->name, *line);
    *line = key->start_mark.line + 1;
    const char *text = text_of(value);
    if (!text || is_null(value))
        return complain(file, key, "%s needs one value", which->name);

    void *field = (char *)file->settings + which->offset;
    if (!which->parse) {
        free(*(char **)field);
        *(char **)field = resolve_path(file, text);
        return true;
    }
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
    for (size_t i = 0; i < PH_LENGTH(known_settings); i++) {
        if (strncasecmp(known_settings[i].name, prefix, strlen(prefix)) == 0) {
            ph_put_string(&names, names.size ? ", " : "");
            ph_put_string(&names, known_settings[i].name);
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
    const yaml_node_t *key = yaml_document_get_node(&file->document, pair->key);
    const yaml_node_t *value = yaml_document_get_node(&file->document, pair->value);
    if (!text_of(key))
        return complain(file, key, "%s", "a key must be plain text");

    if (strstr(text_of(key), "\u00a0"))
        return complain(file, key, "%s", "there is a no-break space here; use a plain one");

    char name[64];
    size_t length = (size_t)snprintf(name, sizeof name, "%s%s.", prefix, text_of(key)) - 1;
    for (size_t i = 0; length < sizeof name - 1 && i < PH_LENGTH(known_settings); i++) {
        const char *known = known_settings[i].name;
        if (strncasecmp(known, name, length) != 0)
            continue;
        if (known[length] == '\0')
            return apply(file, &known_settings[i], key, value);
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

bool config_read(config *settings, const char *path)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        log_line("cannot read %s: %s", path, strerror(errno));
        return false;
    }
    config_file file = {.settings = settings, .path = path};
    yaml_parser_t parser;
    must(yaml_parser_initialize(&parser));
    yaml_parser_set_input_file(&parser, stream);
    bool valid = read_documents(&file, &parser);
    yaml_parser_delete(&parser);
    fclose(stream);
    return valid;
}
