/* activity.h: each profile's last push and recent refusals. Any thread may call these.
 *
 * It has every profile of the store, which limits.series bounds, and of the other names that
 * clients send only the few that were refused last. */
#ifndef PROFHUBD_METRICS_ACTIVITY_H
#define PROFHUBD_METRICS_ACTIVITY_H

#include "daemon/store/db.h"

#include <uv.h>

enum { RECENT_REFUSALS = 5, MOST_UNKNOWN_PROFILES = 64 };

typedef struct {
    int64_t time;
    failure_code code;
    size_t line;
    char *message; /* NULL in a slot that is not yet used */
} past_refusal;

typedef struct {
    char *name;
    bool is_stored;
    int64_t last_push; /* if it is stored */
    uint64_t refusals;
    uint64_t last_turn;                   /* of its last refusal among all */
    past_refusal recent[RECENT_REFUSALS]; /* the latest first */
} profile_activity;

typedef struct {
    uv_mutex_t lock;
    PH_ARRAY(profile_activity) profiles; /* by name */
    size_t unknown_profiles;             /* that are refused, and not stored */
    uint64_t turns;
} activity;

void activity_init(activity *self);
void activity_destroy(activity *self);

/* For the writer, between its transactions: takes in the store's profiles, and forgets those that
 * have left it. */
void activity_follow_store(activity *self, database *db);

void activity_note_push(activity *self, const char *profile, int64_t time);

/* The name may be any bytes. */
void activity_note_refusal(activity *self, const char *profile, const failure *why);

/* In the order of their names. */
void activity_visit(activity *self, void (*visit)(const profile_activity *profile, void *closure),
                    void *closure);

#endif
