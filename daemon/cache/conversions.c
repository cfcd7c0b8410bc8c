#include "daemon/cache/conversions.h"

#include "common/memory.h"
#include "daemon/convert/converter.h"
#include "daemon/runtime/log.h"
#include "daemon/runtime/meter.h"
#include "daemon/runtime/queue.h"

#include <stdlib.h>
#include <xxhash.h>

enum { REMEMBERED_MILLISECONDS = 10 * 60 * 1000 };

typedef struct conversion_attempt {
    char *profile;
    binary_info binary;
    bool has_branches;
    bool is_running;
    uint64_t remembered_until;
    failure why;
} attempt;

/* One call of conversions_get(). */
typedef struct {
    conversions *owner;
    database *db;
    const config *settings;
    const ph_binary_addresses *addresses;
    conversion_key key;
    conversion result;
} order;

void conversions_init(conversions *self)
{
    *self = (conversions){0};
    must(uv_mutex_init(&self->lock) == 0 && uv_cond_init(&self->ended) == 0);
}

static void free_attempt(attempt *self)
{
    free(self->profile);
    free(self);
}

/* Takes the lock, and drops the failures that are no longer remembered. */
static void lock_attempts(conversions *self)
{
    uv_mutex_lock(&self->lock);
    uint64_t now = milliseconds_now();
    size_t kept = 0;
    for (size_t i = 0; i < self->attempts.count; i++) {
        attempt *at = self->attempts.items[i];
        if (at->is_running || now < at->remembered_until)
            self->attempts.items[kept++] = at;
        else
            free_attempt(at);
    }
    self->attempts.count = kept;
}

void conversions_destroy(conversions *self)
{
    for (size_t i = 0; i < self->attempts.count; i++)
        free_attempt(self->attempts.items[i]);
    free((void *)self->attempts.items);
    uv_cond_destroy(&self->ended);
    uv_mutex_destroy(&self->lock);
}

static bool is_about(const attempt *self, const char *profile, const char *build_id)
{
    return (!profile || strcmp(self->profile, profile) == 0) &&
           (!build_id || strcmp(self->binary.build_id, build_id) == 0);
}

void conversions_forget_failures(conversions *self, const char *profile, const char *build_id)
{
    lock_attempts(self);
    for (size_t i = 0; i < self->attempts.count; i++) {
        attempt *at = self->attempts.items[i];
        at->remembered_until = is_about(at, profile, build_id) ? 0 : at->remembered_until;
    }
    uv_mutex_unlock(&self->lock);
}

bool conversions_remember_failure(conversions *self, const char *profile, const char *build_id)
{
    bool found = false;
    lock_attempts(self);
    for (size_t i = 0; i < self->attempts.count; i++) {
        const attempt *at = self->attempts.items[i];
        found |= !at->is_running && is_about(at, profile, build_id);
    }
    uv_mutex_unlock(&self->lock);
    return found;
}

size_t conversions_visit_failures(conversions *self, void (*visit)(void *closure, const char *text),
                                  void *closure)
{
    size_t count = 0;
    lock_attempts(self);
    for (size_t i = 0; i < self->attempts.count; i++) {
        const attempt *at = self->attempts.items[i];
        count += !at->is_running;
        if (!at->is_running && visit)
            visit(closure, at->why.error.message);
    }
    uv_mutex_unlock(&self->lock);
    return count;
}

/* A binary with probes refuses a timer's samples, which says nothing about its branches. */
static attempt *find_attempt(conversions *self, const conversion_key *key, bool has_branches)
{
    for (size_t i = 0; i < self->attempts.count; i++) {
        attempt *at = self->attempts.items[i];
        if (is_about(at, key->profile, key->binary.build_id) &&
            at->binary.hash == key->binary.hash &&
            (at->is_running || (at->remembered_until && at->has_branches == has_branches)))
            return at;
    }
    return NULL;
}

/* Waits until no other thread converts for the binary. NULL if a failure is remembered. */
static attempt *begin_attempt(const order *asked, failure *why)
{
    conversions *self = asked->owner;
    const conversion_key *key = &asked->key;
    bool has_branches = asked->addresses->traces[PH_TRACES].count;
    lock_attempts(self);
    const attempt *earlier;
    while ((earlier = find_attempt(self, key, has_branches)) && earlier->is_running)
        uv_cond_wait(&self->ended, &self->lock);
    attempt *own = NULL;
    if (earlier) {
        *why = earlier->why;
    } else {
        own = must_have(malloc(sizeof *own));
        *own = (attempt){.profile = must_have(strdup(key->profile)),
                         .binary = key->binary,
                         .has_branches = has_branches,
                         .is_running = true,
                         .remembered_until = UINT64_MAX};
        PH_APPEND(&self->attempts, own);
    }
    uv_mutex_unlock(&self->lock);
    return own;
}

/* A failure that was to be forgotten while it ran may come from the earlier settings. */
static void end_attempt(conversions *self, attempt *own, const failure *why)
{
    lock_attempts(self);
    own->is_running = false;
    own->remembered_until =
        why && own->remembered_until ? milliseconds_now() + REMEMBERED_MILLISECONDS : 0;
    own->why = why ? *why : (failure){0};
    uv_cond_broadcast(&self->ended);
    uv_mutex_unlock(&self->lock);
}

static void hash_addresses(const ph_binary_addresses *addresses, uint8_t *out)
{
    XXH3_state_t *state = must_have(XXH3_createState());
    XXH3_128bits_reset(state);
    for (ph_trace_kind kind = 0; kind < PH_TRACE_KINDS; kind++) {
        const ph_traces *traces = &addresses->traces[kind];
        XXH3_128bits_update(state, &(uint64_t){traces->count}, sizeof(uint64_t));
        XXH3_128bits_update(state, traces->items, traces->count * sizeof *traces->items);
    }
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits_digest(state));
    memcpy(out, hash.digest, ADDRESSES_HASH_BYTES);
    XXH3_freeState(state);
}

/* Inside a transaction. */
static bool find_binary(order *self, failure *why)
{
    return binaries_find(self->db, self->key.profile, self->addresses->build_id,
                         &self->key.binary) ||
           fail(why, FAIL_BUSY, "the binary %s was removed meanwhile; ask again",
                self->addresses->name);
}

static bool look_in_store(order *self, bool *is_found, failure *why)
{
    db_begin_reading(self->db);
    bool has_binary = find_binary(self, why);
    *is_found = has_binary && conversion_find(self->db, &self->key, &self->result);
    return db_finish(self->db, why) && has_binary;
}

static bool unpack(order *self, const workspace *files, failure *why)
{
    db_begin_reading(self->db);
    bool unpacked = find_binary(self, why) &&
                    binaries_unpack(self->db, &self->key.binary, files->directory, why);
    return db_finish(self->db, why) && unpacked;
}

static bool run_converter(order *self, failure *why)
{
    workspace files;
    bool converted = workspace_open(&files, self->settings, self->key.profile, why) &&
                     unpack(self, &files, why) &&
                     converter_run(self->settings, &files, self->addresses, &self->result.profile,
                                   &self->result.warnings, why);
    workspace_close(&files);
    self->owner->runs += converted || why->code != FAIL_BUSY;
    return converted;
}

static bool parse(order *self, converted_samples *out, failure *why)
{
    const ph_buffer *file = &self->result.profile;
    const ph_limits limits = config_limits(self->settings);
    ph_fragment read = {0};
    if (file->size &&
        !succeeded(why,
                   METERED(ph_fragment_read(file->data, file->size, &limits, &read, &why->error)),
                   FAIL_INTERNAL))
        return false;
    *out = (converted_samples){read.profile,
                               must_have(strdup(ph_buffer_text(&self->result.warnings)))};
    return true;
}

/* Without room for it, the answer is still right. */
static void keep(order *self)
{
    ph_buffer packed = {0};
    db_begin_reading(self->db);
    conversion_pack(self->db, &self->result, &packed);
    if (db_finish(self->db, &(failure){0}))
        self->owner->keep(self->owner->closure, &self->key, &packed,
                          ph_buffer_text(&self->result.warnings));
    ph_buffer_clear(&packed);
}

static bool convert(order *self, converted_samples *out, failure *why)
{
    bool is_kept; /* by the thread that this one has waited for */
    if (!look_in_store(self, &is_kept, why) || (!is_kept && !run_converter(self, why)))
        return false;
    bool parsed = parse(self, out, why);
    /* A job that lacks memory runs again, and then finds the result. */
    if (!is_kept && (parsed || why->code == FAIL_BUSY))
        keep(self);
    return parsed;
}

static bool convert_in_turn(order *self, converted_samples *out, failure *why)
{
    pool_give_back_slot();
    attempt *own = begin_attempt(self, why);
    if (!own)
        return false;
    bool converted = convert(self, out, why);
    bool has_failed = !converted && why->code != FAIL_BUSY;
    if (has_failed) {
        const ph_error cause = why->error;
        fail(why, FAIL_INTERNAL,
             "the samples in %s (profile %s, build id %s) cannot be converted: %s",
             self->addresses->name, self->key.profile, self->addresses->build_id, cause.message);
        log_line("%s", why->error.message);
        self->owner->failed_runs++;
    }
    end_attempt(self->owner, own, has_failed ? why : NULL);
    return converted;
}

bool conversions_get(conversions *self, database *db, const char *profile,
                     const ph_binary_addresses *addresses, converted_samples *out, failure *why)
{
    order asked = {self, db, *self->settings, addresses, .key.profile = profile};
    hash_addresses(addresses, asked.key.addresses_hash);
    bool is_kept;
    bool got = look_in_store(&asked, &is_kept, why) &&
               (is_kept ? parse(&asked, out, why) : convert_in_turn(&asked, out, why));
    conversion_clear(&asked.result);
    return got;
}
