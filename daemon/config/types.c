#include "daemon/config/types.h"

#include "common/memory.h"
#include "common/values.h"
#include "daemon/config/file.h"
#include "daemon/config/text_list.h"
#include "daemon/runtime/tcp.h"

#include <assert.h>
#include <strings.h>

static char *describe_choices(const char *const *choices)
{
    ph_buffer list = {0};
    for (size_t i = 0; choices[i]; i++) {
        ph_put_string(&list, !i ? "" : choices[i + 1] ? ", " : " or ");
        ph_put_string(&list, choices[i]);
    }
    return must_have(ph_buffer_take_string(&list));
}

char *setting_describe_range(const setting *which)
{
    if (which->choices)
        return describe_choices(which->choices);
    const char *off = which->type->may_be_off ? "off, or " : "";
    if (which->min && which->max)
        return ph_sprintf("%sfrom %s to %s", off, which->min, which->max);
    if (which->min)
        return ph_sprintf("%sat least %s", off, which->min);
    return which->max ? ph_sprintf("%sat most %s", off, which->max) : NULL;
}

static uint64_t bound_of(const setting *which, const char *text, uint64_t otherwise)
{
    uint64_t bound = otherwise;
    const char *expected = text ? which->type->parse(text, &bound) : NULL;
    assert(!expected);
    return bound;
}

/* Returns NULL on success, or else what was expected, to free(). */
static char *parse_number(const setting *which, const char *text, uint64_t *number)
{
    *number = 0;
    if (which->choices) {
        while (which->choices[*number] && strcasecmp(text, which->choices[*number]) != 0)
            ++*number;
        return which->choices[*number] ? NULL : setting_describe_range(which);
    }
    if (which->type->may_be_off && strcasecmp(text, "off") == 0)
        return NULL;
    const char *expected = which->type->parse(text, number);
    if (expected)
        return ph_sprintf("%s%s", which->type->may_be_off ? "off, or " : "", expected);
    if (*number < bound_of(which, which->min, 0) ||
        *number > bound_of(which, which->max, UINT64_MAX))
        return setting_describe_range(which);
    /* The store and the broker take signed numbers. */
    return *number > INT64_MAX ? ph_sprintf("below 2^63") : NULL;
}

static bool complain_of_value(config_file *file, const setting *which, const yaml_node_t *value,
                              const char *expected)
{
    return complain(file, value, "%s must be %s, not '%s'", which->name, expected,
                    PH_SHOW(config_text(file, which->name, value)));
}

static bool read_number(config_file *file, const setting *which, const yaml_node_t *value,
                        void *field)
{
    const char *text = config_text(file, which->name, value);
    if (!text)
        return false;
    char *expected = parse_number(which, text, field);
    bool valid = !expected || complain_of_value(file, which, value, expected);
    free(expected);
    return valid;
}

static void set_number(const setting *which, void *field)
{
    char *expected = parse_number(which, which->initial, field);
    assert(!expected);
    free(expected);
}

static bool restore_number(void *field, const void *running)
{
    bool differed = *(uint64_t *)field != *(const uint64_t *)running;
    *(uint64_t *)field = *(const uint64_t *)running;
    return differed;
}

#define NUMBER_TYPE(its_name) its_name, read_number, set_number, restore_number

const setting_type number_setting = {NUMBER_TYPE("number"), .parse = ph_parse_number};
const setting_type size_setting = {NUMBER_TYPE("size"), .parse = ph_parse_size};
const setting_type duration_setting = {NUMBER_TYPE("duration"), .parse = ph_parse_duration};
const setting_type duration_or_off_setting = {NUMBER_TYPE("duration"), .parse = ph_parse_duration,
                                              .may_be_off = true};
const setting_type choice_setting = {NUMBER_TYPE("choice"), .parse = NULL};

/* Takes `text`, which may be NULL, and returns whether there is one. */
static bool replace_string(void *field, char *text)
{
    clear_string(field);
    *(char **)field = text;
    return text;
}

bool read_string(config_file *file, const setting *which, const yaml_node_t *value, void *field)
{
    const char *text = config_text(file, which->name, value);
    const char *expected = text && which->type->check ? which->type->check(text) : NULL;
    if (expected)
        return complain_of_value(file, which, value, expected);
    return text && replace_string(field, must_have(strdup(text)));
}

static bool read_path(config_file *file, const setting *which, const yaml_node_t *value,
                      void *field)
{
    return replace_string(field, config_path(file, which->name, value));
}

void set_string(const setting *which, void *field)
{
    replace_string(field, must_have(strdup(which->initial)));
}

bool restore_string(void *field, const void *running)
{
    const char *wanted = *(char **)field, *kept = *(char *const *)running;
    bool differed = wanted && kept ? strcmp(wanted, kept) != 0 : wanted != kept;
    replace_string(field, kept ? must_have(strdup(kept)) : NULL);
    return differed;
}

void clear_string(void *field)
{
    free(*(char **)field);
}

static const char *check_address(const char *text)
{
    return tcp_address_parse(text, &(tcp_address){0})
               ? NULL
               : "an IP address and a port, such as 127.0.0.1:7878";
}

const setting_type text_setting = STRING_TYPE("text", NULL);
const setting_type address_setting = STRING_TYPE("address:port", check_address);
const setting_type path_setting = {"path", read_path, set_string, restore_string,
                                   .clear = clear_string};

static bool add_pattern(config_file *file, const setting *which, const yaml_node_t *item,
                        void *field)
{
    const char *text = config_text(file, which->name, item);
    if (text)
        text_list_add(field, text);
    return text;
}

bool read_patterns(config_file *file, const setting *which, const yaml_node_t *value, void *field)
{
    return config_read_each(file, which, value, add_pattern, field) &&
           (((text_list *)field)->count ||
            complain(file, value, "%s needs a pattern, such as \"frontend*\", or \"*\" for all",
                     which->name));
}

static bool add_http_url(config_file *file, const setting *which, const yaml_node_t *item,
                         void *field)
{
    const char *url = config_text(file, which->name, item);
    if (!url)
        return false;
    /* The message does not repeat the URL, which may hold a password. */
    if (strpbrk(url, " \t\n") ||
        (strncmp(url, "http://", 7) != 0 && strncmp(url, "https://", 8) != 0))
        return complain(file, item, "%s must be a list of URLs that start with http:// or https://",
                        which->name);
    text_list_add(field, url);
    return true;
}

static bool read_http_urls(config_file *file, const setting *which, const yaml_node_t *value,
                           void *field)
{
    return config_read_each(file, which, value, add_http_url, field);
}

bool restore_list(void *field, const void *running)
{
    text_list *wanted = field;
    const text_list *kept = running;
    bool differed = wanted->count != kept->count;
    for (size_t i = 0; !differed && i < kept->count; i++)
        differed = strcmp(wanted->items[i], kept->items[i]) != 0;
    text_list_clear(wanted);
    for (size_t i = 0; i < kept->count; i++)
        text_list_add(wanted, kept->items[i]);
    return differed;
}

void clear_list(void *field)
{
    text_list_clear(field);
}

const setting_type http_urls_setting = LIST_TYPE("URLs", read_http_urls);
const setting_type patterns_setting = LIST_TYPE("shell patterns", read_patterns);
