/* fields.h: the values of the daemon's settings. table.c explains each. */
#ifndef PROFHUBD_CONFIG_FIELDS_H
#define PROFHUBD_CONFIG_FIELDS_H

#include "daemon/config/fleet.h"
#include "daemon/config/rights.h"
#include "daemon/runtime/log.h"

typedef enum { LANDLOCK_REQUIRED, LANDLOCK_OPTIONAL } landlock_choice;

typedef struct config {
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
        uint64_t binary;
        uint64_t binaries;
        uint64_t exports;
        uint64_t idle_time; /* milliseconds */
    } limits;
    struct {
        uint64_t fold_after; /* milliseconds */
        uint64_t max_unfolded;
        uint64_t keep;
    } journal;
    struct { /* all in milliseconds */
        uint64_t retract_for;
        uint64_t roll_up_after;
        uint64_t retention; /* 0 is for ever */
        uint64_t keys;      /* 0 is as long as their samples */
        uint64_t check_every;
    } history;
    struct {
        char *program;    /* or NULL */
        uint64_t timeout; /* milliseconds */
        uint64_t memory;
        uint64_t jobs;
        uint64_t landlock;
    } converter;
    struct {
        text_list servers;
        uint64_t timeout; /* milliseconds */
    } debuginfod;
    fleet_config fleet;
    text_list files; /* not a setting: the file of the settings, and each path that it names */
} config;

/* The settings in force. A reload replaces the pointer, and the old settings stay valid. */
typedef const config *_Atomic live_config;

#endif
