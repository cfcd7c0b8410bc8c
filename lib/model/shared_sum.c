/* shared_sum.c: there is one copy of each name and record, however many threads there are.
 *
 * Locks, in the order in which they are taken:
 * - `tables` is shared to look names and contexts up, and exclusive to add those that are missing.
 * - `arrays` is shared to merge records, and exclusive to move the arrays of names and contexts.
 *   So adding a name seldom has to wait for the threads that merge records.
 * - A stripe's lock guards the records of the contexts whose ids fall in the stripe. */
#include "model/shared_sum.h"

#include "base/error.h"
#include "model/merge.h"
#include "model/shard.h"

#include <pthread.h>
#include <stdlib.h>

enum { STRIPES = 16, CACHE_LINE = 64 };

typedef struct {
    ph_profile *shard;
    ph_id_map map;
    ph_id_list symbols;
    size_t new_names; /* these three at most, as other threads may add the same meanwhile */
    size_t new_symbols;
    size_t new_contexts;
    ph_id_list by_stripe[STRIPES]; /* the fragment's contexts that have a record */
    ph_node_pairs queue;
} adder;

struct ph_shared_sum {
    ph_profile *profile;
    pthread_rwlock_t tables;
    pthread_rwlock_t arrays;
    struct {
        pthread_mutex_t lock;
        char padding[CACHE_LINE];
    } stripes[STRIPES];
    size_t threads;
    adder adders[];
};

ph_shared_sum *ph_shared_sum_new(size_t threads)
{
    ph_shared_sum *sum = calloc(1, sizeof *sum + threads * sizeof(adder));
    if (!sum)
        return NULL;
    sum->tables = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    sum->arrays = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    for (size_t i = 0; i < STRIPES; i++)
        sum->stripes[i].lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    sum->profile = ph_profile_new();
    while (sum->profile && sum->threads < threads &&
           (sum->adders[sum->threads].shard = ph_shard_new(sum->profile)))
        sum->adders[sum->threads++].shard->arena.wants_huge_pages = true;
    if (sum->profile && sum->threads == threads)
        return sum;
    ph_profile_free(ph_shared_sum_finish(sum));
    return NULL;
}

/* With small fragments the tables are held for less time than it takes to sleep and wake. */
static void lock_tables(ph_shared_sum *sum, bool exclusive)
{
    enum { TRIES = 1000 };
    for (int i = 0; i < TRIES; i++) {
        if ((exclusive ? pthread_rwlock_trywrlock : pthread_rwlock_tryrdlock)(&sum->tables) == 0)
            return;
    }
    (exclusive ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&sum->tables);
}

static bool resize(ph_id_list *list, size_t count)
{
    list->count = count;
    return PH_RESERVE(list, count);
}

static bool make_room(ph_shared_sum *sum, size_t new_names, size_t new_contexts)
{
    ph_names *names = &sum->profile->names;
    ph_contexts *contexts = &sum->profile->contexts;
    if (names->count + new_names <= names->capacity &&
        contexts->count + new_contexts <= contexts->capacity)
        return true;
    pthread_rwlock_wrlock(&sum->arrays);
    bool made = PH_RESERVE(names, names->count + new_names) &&
                PH_RESERVE(contexts, contexts->count + new_contexts);
    for (size_t i = 0; i < sum->threads; i++) {
        ph_profile *shard = sum->adders[i].shard;
        shard->names = (ph_names){.items = names->items, .count = names->capacity};
        shard->contexts = (ph_contexts){.items = contexts->items, .count = contexts->capacity};
    }
    pthread_rwlock_unlock(&sum->arrays);
    return made;
}

static bool are_new_names_printable(const ph_names *from, const uint32_t *ids)
{
    for (size_t i = 0; i < from->count; i++) {
        if (ids[i] == PH_NONE && !ph_text_is_printable(from->items[i].text, from->items[i].length))
            return false;
    }
    return true;
}

ph_status ph_shared_sum_look_up(ph_shared_sum *sum, size_t thread, const ph_profile *fragment)
{
    const ph_profile *known = sum->profile;
    adder *self = &sum->adders[thread];
    ph_id_map *map = &self->map;
    if (!resize(&map->names, fragment->names.count) ||
        !resize(&map->contexts, fragment->contexts.count) ||
        !resize(&self->symbols, fragment->symbols.count))
        return PH_ENOMEM;

    lock_tables(sum, false);
    self->new_names = ph_names_find_all(&known->names, &fragment->names, map->names.items);
    self->new_symbols = ph_names_find_all(&known->symbols, &fragment->symbols, self->symbols.items);
    self->new_contexts = ph_contexts_find_all(&known->contexts, &fragment->contexts,
                                              map->names.items, map->contexts.items);
    pthread_rwlock_unlock(&sum->tables);
    return !self->new_names || are_new_names_printable(&fragment->names, map->names.items)
               ? PH_OK
               : PH_EFORMAT;
}

static bool add_missing(ph_shared_sum *sum, adder *self, const ph_profile *from)
{
    if (!self->new_names && !self->new_symbols && !self->new_contexts)
        return true;
    ph_profile *into = sum->profile;
    lock_tables(sum, true);
    bool added = make_room(sum, self->new_names, self->new_contexts) &&
                 ph_names_import_missing(&into->names, &from->names, self->map.names.items) &&
                 ph_names_import_missing(&into->symbols, &from->symbols, self->symbols.items) &&
                 ph_contexts_import_missing(&into->contexts, &from->contexts, self->map.names.items,
                                            self->map.contexts.items);
    pthread_rwlock_unlock(&sum->tables);
    return added;
}

static bool sort_by_stripe(adder *self, const ph_contexts *from)
{
    for (size_t i = 0; i < STRIPES; i++)
        self->by_stripe[i].count = 0;
    for (uint32_t i = 0; i < from->count; i++) {
        ph_id_list *stripe = &self->by_stripe[self->map.contexts.items[i] % STRIPES];
        if (from->items[i].record && !PH_PUSH(stripe, i))
            return false;
    }
    return true;
}

/* Without `waits`, leaves out the stripes that other threads are in. */
static bool merge_stripes(ph_shared_sum *sum, adder *self, const ph_profile *from, bool waits)
{
    bool merged = true;
    for (size_t i = 0; i < STRIPES && merged; i++) {
        pthread_mutex_t *lock = &sum->stripes[i].lock;
        if (!self->by_stripe[i].count ||
            (waits ? pthread_mutex_lock : pthread_mutex_trylock)(lock) != 0)
            continue;
        merged = ph_merge_records(self->shard, from, &self->map, &self->by_stripe[i], &self->queue);
        pthread_mutex_unlock(lock);
        self->by_stripe[i].count = 0;
    }
    return merged;
}

bool ph_shared_sum_add(ph_shared_sum *sum, size_t thread, const ph_profile *fragment)
{
    adder *self = &sum->adders[thread];
    if (!add_missing(sum, self, fragment) || !sort_by_stripe(self, &fragment->contexts))
        return false;
    self->shard->flags |= fragment->flags;
    self->shard->saturated |= fragment->saturated;
    pthread_rwlock_rdlock(&sum->arrays);
    bool merged =
        merge_stripes(sum, self, fragment, false) && merge_stripes(sum, self, fragment, true);
    pthread_rwlock_unlock(&sum->arrays);
    return merged;
}

size_t ph_shared_sum_bytes(const ph_shared_sum *sum, size_t thread)
{
    return sum->adders[thread].shard->arena.bytes;
}

ph_profile *ph_shared_sum_finish(ph_shared_sum *sum)
{
    ph_profile *profile = sum->profile;
    for (adder *each = sum->adders; each < sum->adders + sum->threads; each++) {
        profile->flags |= each->shard->flags;
        ph_shard_rejoin(profile, each->shard);
        ph_id_map_clear(&each->map);
        free(each->symbols.items);
        free(each->queue.items);
        for (size_t i = 0; i < STRIPES; i++)
            free(each->by_stripe[i].items);
    }
    free(sum);
    return profile;
}
