/* file.h: reading a YAML file by a table of settings. Every problem is logged with its line. */
#ifndef PROFHUBD_CONFIG_FILE_H
#define PROFHUBD_CONFIG_FILE_H

#include "daemon/runtime/failure.h"

#include <yaml.h>

typedef struct config_file config_file;

typedef bool (*setting_reader)(config_file *file, const char *name, const yaml_node_t *value,
                               void *field);

/* A number has a parser and a range. Anything else has a reader. */
typedef struct {
    const char *name; /* with a dot for each level */
    size_t offset;
    const char *(*parse)(const char *text, uint64_t *out);
    uint64_t min;
    uint64_t max;
    const char *range;
    setting_reader read;
} setting;

struct config_file {
    const setting *table;
    size_t count;
    void *settings;
    const char *path;
    yaml_document_t document;
    size_t *set_on_line;
};

/* Set the first four fields. */
bool config_file_read(config_file *file);

#define complain(file, node, format, ...)                                                          \
    (log_line("%s:%zu: " format, (file)->path, (node)->start_mark.line + 1, __VA_ARGS__), failed())

static inline const yaml_node_t *config_node(config_file *file, int index)
{
    return yaml_document_get_node(&file->document, index);
}

/* These return NULL for anything but one value. A path, to free(), starts from the file's folder.
 */
const char *config_text(config_file *file, const char *name, const yaml_node_t *value);
char *config_path(config_file *file, const char *name, const yaml_node_t *value);

/* Reads each item of a list, or a value that stands alone. */
bool config_read_each(config_file *file, const char *name, const yaml_node_t *value,
                      setting_reader read, void *field);

/* Readers for a field that is a string to free(). */
bool read_path(config_file *file, const char *name, const yaml_node_t *value, void *field);
bool read_text(config_file *file, const char *name, const yaml_node_t *value, void *field);

#endif
