/* setting.h: what a row of the table of settings holds. The rows are in table.c. */
#ifndef PROFHUBD_CONFIG_SETTING_H
#define PROFHUBD_CONFIG_SETTING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct setting setting;
typedef struct config_file config_file;
typedef struct yaml_node_s yaml_node_t;

/* Stores a value from the file in `field`, or logs what is wrong with the value. */
typedef bool setting_reader(config_file *file, const setting *which, const yaml_node_t *value,
                            void *field);

/* How one kind of value is read, copied and freed. */
typedef struct setting_type {
    const char *name; /* for the reference, such as "size" */
    setting_reader *read;
    /* Sets a zeroed field to `which->initial`. */
    void (*set_initial)(const setting *which, void *field);
    /* Makes `field` a copy of `running`, and returns whether they differed. NEEDS_RESTART uses it.
     */
    bool (*restore)(void *field, const void *running);
    void (*clear)(void *field); /* NULL if the field owns no memory */

    /* These return NULL for good text, or else what they expected. */
    const char *(*parse)(const char *text, uint64_t *number); /* of a number */
    const char *(*check)(const char *text);                   /* of a string; optional */
    bool may_be_off;                                          /* "off" is the number 0 */
} setting_type;

typedef enum { RELOADS, NEEDS_RESTART } setting_change;

/* A row without a type is a section, such as `limits`, and has only a name and help.
 * Values are written as they would be in the file. */
struct setting {
    const char *name; /* with a dot after the section */
    size_t offset;    /* of its field in `config` */
    const setting_type *type;
    setting_change change;

    const char *min; /* of a number; either may be NULL */
    const char *max;
    const char *const *choices; /* of a choice, ended by NULL; the field holds the index */

    /* The default is `initial`, or what `compute` stores, or else a zeroed field. */
    const char *initial;
    void (*compute)(void *field);
    /* Without `initial`: a value for the annotated file to show in a comment. */
    const char *example;

    /* The first sentence must stand alone: the reference page shows only that. */
    const char *help;
};

static inline void *setting_field(const setting *which, const void *settings)
{
    return (char *)settings + which->offset;
}

#endif
