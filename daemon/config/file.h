/* file.h: reading a YAML file by a table of settings. Every problem is logged with its line. */
#ifndef PROFHUBD_CONFIG_FILE_H
#define PROFHUBD_CONFIG_FILE_H

#include "base/error.h"
#include "common/memory.h"
#include "daemon/config/setting.h"
#include "daemon/config/text_list.h"
#include "daemon/runtime/log.h"
#include "proto/failure.h"

#include <yaml.h>

struct config_file {
    const char *path;
    const setting *table;
    void *settings;
    text_list *paths;
    yaml_document_t document;
    size_t *set_on_line; /* for each row of the table; 0 until the file sets it */
};

/* Stores what the file sets in the fields of `settings`, and leaves the other fields alone. Adds
 * each path that it names to `paths`. */
bool config_file_read(const char *path, const setting *table, void *settings, text_list *paths);

/* Logs a problem at the line of a node, and evaluates to false. */
#define complain(file, node, format, ...)                                                          \
    (log_line("%s:%zu: " format, (file)->path, (node)->start_mark.line + 1, __VA_ARGS__), failed())

static inline const yaml_node_t *config_node(config_file *file, int index)
{
    return yaml_document_get_node(&file->document, index);
}

/* Both complain and return NULL unless the node is a single value. The caller frees the path. */
const char *config_text(config_file *file, const char *name, const yaml_node_t *value);
char *config_path(config_file *file, const char *name, const yaml_node_t *value);

/* Reads each item of a list, or a value that stands alone. */
bool config_read_each(config_file *file, const setting *which, const yaml_node_t *value,
                      setting_reader *read, void *field);

#endif
