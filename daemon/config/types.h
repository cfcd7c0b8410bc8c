/* types.h: the kinds of value that a setting may have. rights.h and fleet.h add their own. */
#ifndef PROFHUBD_CONFIG_TYPES_H
#define PROFHUBD_CONFIG_TYPES_H

#include "daemon/config/setting.h"

/* The field is a uint64_t. Sizes are in bytes, and durations in milliseconds. */
extern const setting_type number_setting, size_setting, duration_setting, duration_or_off_setting,
    choice_setting;

/* The field is a string to free(), or NULL. */
extern const setting_type text_setting, path_setting, address_setting;

/* The field is a text_list. */
extern const setting_type patterns_setting, http_urls_setting;

/* The members of a type of strings, which `its_check` may restrict. */
#define STRING_TYPE(its_name, its_check)                                                           \
    {its_name, read_string, set_string, restore_string, clear_string, .check = (its_check)}

setting_reader read_string;
void set_string(const setting *which, void *field);
bool restore_string(void *field, const void *running);
void clear_string(void *field);

/* The members of a type of lists of strings. */
#define LIST_TYPE(its_name, its_reader)                                                            \
    {its_name, its_reader, .restore = restore_list, .clear = clear_list}

setting_reader read_patterns;
bool restore_list(void *field, const void *running);
void clear_list(void *field);

/* Such as "from 1s to 1d" or "none, forward or aggregate", to free(). NULL if any value will do. */
char *setting_describe_range(const setting *which);

#endif
