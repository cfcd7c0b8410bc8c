/* fleet.h: the settings under `fleet`. */
#ifndef PROFHUBD_CONFIG_FLEET_H
#define PROFHUBD_CONFIG_FLEET_H

#include "daemon/config/rights.h"
#include "daemon/runtime/failure.h"

typedef enum { ROLE_NONE, ROLE_FORWARD, ROLE_AGGREGATE } fleet_role;

extern const char *const role_names[3];

typedef struct {
    uint64_t role;
    char *name;
    text_list servers;
    text_list profiles; /* patterns; none means all */
    uint64_t interval;  /* these two in milliseconds */
    uint64_t keep_sent;
    uint64_t outbox_size;
    char *stream;
    uint64_t stream_size;
    uint64_t replicas;
    char *user;
    char *password_file;
    char *token_file;
    char *credentials_file;
    char *ca;
    char *certificate;
    char *key;
} fleet_config;

void fleet_config_set_defaults(fleet_config *settings);
bool fleet_config_check(const fleet_config *settings, failure *why);
void fleet_config_free(fleet_config *settings);

const char *parse_role(const char *text, uint64_t *role);
bool read_fleet_name(config_file *file, const char *name, const yaml_node_t *value, void *field);
bool read_stream_name(config_file *file, const char *name, const yaml_node_t *value, void *field);
bool read_servers(config_file *file, const char *name, const yaml_node_t *value, void *field);

/* The characters that mean nothing special in the broker's subjects and names. */
#define PLAIN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

#endif
