#include "cli/push/key.h"

#include "cli/memory.h"

#include <endian.h>
#include <inttypes.h>
#include <sys/random.h>
#include <unistd.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

enum { CHUNK = 64 << 10 };

/* With its NUL, so that no two lists of fields run together the same way. */
static void mix_text(XXH3_state_t *state, const char *text)
{
    XXH3_128bits_update(state, text, strlen(text) + 1);
}

static void mix_time(XXH3_state_t *state, struct timespec time)
{
    uint64_t nanoseconds = htole64((uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec);
    XXH3_128bits_update(state, &nanoseconds, sizeof nanoseconds);
}

static bool mix_content(XXH3_state_t *state, const ph_body *body)
{
    if (!body->on_disk)
        return XXH3_128bits_update(state, body->memory.data, body->size) == XXH_OK;
    char chunk[CHUNK];
    ssize_t got;
    for (uint64_t at = 0; (got = ph_body_read(body, at, chunk, sizeof chunk)) > 0;
         at += (size_t)got)
        XXH3_128bits_update(state, chunk, (size_t)got);
    return got == 0;
}

static void mix_chance(XXH3_state_t *state)
{
    /* The process and the time stand in where the kernel has no random bytes to give. */
    uint64_t chance[2] = {(uint64_t)getpid()};
    struct timespec now;
    (void)!getrandom(chance, sizeof chance, 0);
    clock_gettime(CLOCK_REALTIME, &now);
    XXH3_128bits_update(state, chance, sizeof chance);
    mix_time(state, now);
}

char *ph_key_of(const ph_key_recipe *recipe, const ph_source *source, const ph_body *body)
{
    if (recipe->id && !recipe->id_is_shared)
        return ph_must(strdup(recipe->id));

    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    if (recipe->id) {
        /* Hashed, since a path may be too long for a key or unfit for a header. */
        mix_text(&state, source->real_path ? source->real_path : source->path);
    } else if (body->is_stream || !source->real_path) {
        mix_chance(&state);
    } else {
        mix_text(&state, recipe->host);
        mix_text(&state, source->real_path);
        mix_time(&state, body->modified);
        mix_text(&state, recipe->build);
        mix_text(&state, recipe->workload);
        if (!mix_content(&state, body))
            return NULL;
    }
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    if (recipe->id)
        return ph_sprintf("%s:%016" PRIx64 "%016" PRIx64, recipe->id, hash.high64, hash.low64);
    /* The time comes first, so that files of one age fall on one page of the store's index. */
    return ph_sprintf("%010" PRIx64 "%08" PRIx32 "-%016" PRIx64 "%016" PRIx64,
                      (uint64_t)body->modified.tv_sec, (uint32_t)body->modified.tv_nsec,
                      hash.high64, hash.low64);
}
