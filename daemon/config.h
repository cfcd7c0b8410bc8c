/* config.h: the daemon's settings; config/profhub.yaml explains each. */
#ifndef PROFHUBD_CONFIG_H
#define PROFHUBD_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *socket;
    char *database;
    uint64_t workers;
    uint64_t memory_budget;
    struct {
        uint64_t body;
        uint64_t decompressed;
        uint64_t name;
        uint64_t depth;
        uint64_t in_flight;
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
        uint64_t keys;
        uint64_t check_every;
    } history;
} config;

/* A path stays NULL where the user has no home directory. */
void config_set_defaults(config *settings);

/* Applies a YAML file, or says on stderr what is wrong with it. */
bool config_read(config *settings, const char *path);

void config_free(config *settings);

#endif
