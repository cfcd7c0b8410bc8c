/* settings.h: the daemon's settings; config/profhub.yaml explains each. */
#ifndef PROFHUBD_CONFIG_SETTINGS_H
#define PROFHUBD_CONFIG_SETTINGS_H

#include "daemon/config/fleet.h"
#include "daemon/config/rights.h"
#include "daemon/runtime/failure.h"

typedef struct {
    char *socket;
    char *database;
    uint64_t log_level;
    struct {
        holders push;
        holders query;
        holders admin;
    } access;
    struct {
        char *listen; /* or NULL */
        char *certificate;
        char *key;
        token_list tokens;
    } tcp;
    uint64_t workers;
    uint64_t memory_budget;
    struct {
        uint64_t body;
        uint64_t decompressed;
        uint64_t name;
        uint64_t depth;
        uint64_t in_flight;
        uint64_t connections;
        uint64_t series;
        uint64_t exports;
        uint64_t idle_time; /* milliseconds */
    } limits;
    struct {
        uint64_t fold_after; /* milliseconds */
        uint64_t max_unfolded;
        uint64_t keep;
    } journal;
    struct { /* all in milliseconds */
        uint64_t roll_up_after;
        uint64_t retention; /* 0 is for ever */
        uint64_t keys;      /* 0 is as long as their samples */
        uint64_t check_every;
    } history;
    fleet_config fleet;
} config;

/* A path stays NULL where the user has no home directory. */
void config_set_defaults(config *settings);

/* Applies a YAML file, or says on stderr what is wrong with it. */
bool config_read(config *settings, const char *path);

ph_limits config_limits(const config *settings);

bool config_check_tcp(const config *settings, failure *why);

/* Whether users other than the daemon's own have any right on the Unix socket. */
bool config_admits_others(const config *settings);

/* Gives `next` the running values of what cannot change without a restart, and logs those. */
void config_keep_fixed(config *next, const config *running);

void config_free(config *settings);

#endif
