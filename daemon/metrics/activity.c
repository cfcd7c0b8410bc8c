#include "daemon/metrics/activity.h"

#include "daemon/runtime/log.h"
#include "daemon/store/catalog.h"

#include <stdlib.h>
#include <time.h>

void activity_init(activity *self)
{
    *self = (activity){0};
    must(uv_mutex_init(&self->lock) == 0);
}

static void forget(activity *self, size_t index)
{
    profile_activity *profile = &self->profiles.items[index];
    self->unknown_profiles -= !profile->is_stored;
    for (size_t i = 0; i < RECENT_REFUSALS; i++)
        free(profile->recent[i].message);
    free(profile->name);
    memmove(profile, profile + 1, (--self->profiles.count - index) * sizeof *profile);
}

void activity_destroy(activity *self)
{
    while (self->profiles.count)
        forget(self, self->profiles.count - 1);
    free(self->profiles.items);
    uv_mutex_destroy(&self->lock);
}

/* A name that is new counts as unknown until a push to it is stored. */
static profile_activity *find_or_add(activity *self, const char *name)
{
    size_t low = 0;
    for (size_t high = self->profiles.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(self->profiles.items[middle].name, name);
        if (order == 0)
            return &self->profiles.items[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    must(PH_RESERVE(&self->profiles, self->profiles.count + 1));
    profile_activity *added = &self->profiles.items[low];
    memmove(added + 1, added, (self->profiles.count++ - low) * sizeof *added);
    *added = (profile_activity){.name = must_have(strdup(name))};
    self->unknown_profiles++;
    return added;
}

void activity_note_push(activity *self, const char *profile, int64_t time)
{
    uv_mutex_lock(&self->lock);
    profile_activity *found = find_or_add(self, profile);
    self->unknown_profiles -= !found->is_stored;
    found->is_stored = true;
    if (time > found->last_push)
        found->last_push = time;
    uv_mutex_unlock(&self->lock);
}

static void forget_oldest_unknown(activity *self)
{
    size_t oldest = 0;
    uint64_t turn = UINT64_MAX;
    for (size_t i = 0; i < self->profiles.count; i++) {
        const profile_activity *profile = &self->profiles.items[i];
        if (!profile->is_stored && profile->last_turn < turn) {
            oldest = i;
            turn = profile->last_turn;
        }
    }
    forget(self, oldest);
}

void activity_note_refusal(activity *self, const char *profile, const failure *why)
{
    enum { LONGEST_NAME = 255 };
    size_t length = strlen(profile);
    bool is_fit = length <= LONGEST_NAME && ph_text_is_printable(profile, length);
    uv_mutex_lock(&self->lock);
    profile_activity *found = find_or_add(self, is_fit ? profile : PH_SHOW(profile));
    free(found->recent[RECENT_REFUSALS - 1].message);
    memmove(found->recent + 1, found->recent, sizeof found->recent - sizeof *found->recent);
    found->recent[0] = (past_refusal){time(NULL), why->code, why->error.line,
                                      must_have(strdup(why->error.message))};
    found->refusals++;
    found->last_turn = ++self->turns;
    if (self->unknown_profiles > MOST_UNKNOWN_PROFILES)
        forget_oldest_unknown(self);
    uv_mutex_unlock(&self->lock);
}

/* Forgets stored profiles that `names` lacks, and sets to NULL the names that are known as stored.
 * Both lists are sorted. */
static void match_up(activity *self, profile_list *names)
{
    uv_mutex_lock(&self->lock);
    size_t left = names->count;
    for (size_t i = self->profiles.count; i-- > 0;) {
        const profile_activity *profile = &self->profiles.items[i];
        if (!profile->is_stored)
            continue;
        while (left && strcmp(names->items[left - 1], profile->name) > 0)
            left--;
        if (left && strcmp(names->items[left - 1], profile->name) == 0) {
            free(names->items[--left]);
            names->items[left] = NULL;
        } else {
            forget(self, i);
        }
    }
    uv_mutex_unlock(&self->lock);
}

void activity_follow_store(activity *self, database *db)
{
    db_begin_reading(db);
    profile_list names = catalog_profiles(db, NULL);
    if (db_ok(db))
        match_up(self, &names);
    for (size_t i = 0; i < names.count; i++) {
        int64_t last_push = names.items[i] ? catalog_last_push(db, names.items[i]) : 0;
        if (last_push)
            activity_note_push(self, names.items[i], last_push);
    }
    profile_list_clear(&names);
    failure why;
    if (!db_finish(db, &why))
        log_line("cannot read the last pushes: %s", why.error.message);
}

void activity_visit(activity *self, void (*visit)(const profile_activity *profile, void *closure),
                    void *closure)
{
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->profiles.count; i++)
        visit(&self->profiles.items[i], closure);
    uv_mutex_unlock(&self->lock);
}
