/* name_index.c: finding a function by the ways in which people spell its demangled name.
 *
 * Only hashes of the spellings are kept, so a hit is confirmed by demangling its name again. Both
 * parts of an index are built under its lock, and then read without the lock: they change again
 * only after the profile has changed, which no reader lives to see. */
#include "query/name_index.h"

#include "query/demangle.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    uint32_t hash;
    uint32_t name;
} spelling_key;

struct ph_name_index {
    pthread_mutex_t lock;

    ph_usage usage; /* zeroed until it is needed */
    size_t usage_names;
    size_t usage_contexts;

    PH_ARRAY(spelling_key) spellings; /* sorted */
    size_t indexed_names;
    size_t respelled; /* the profile's count when the names were indexed */

    _Atomic size_t bytes;
};

/* Returns false when out of memory. */
typedef bool (*spelling_visitor)(void *closure, const char *spelling, ph_name_fit fit);

static void measure(ph_name_index *index)
{
    index->bytes = sizeof *index + index->spellings.capacity * sizeof(spelling_key) +
                   index->usage_names * sizeof *index->usage.names +
                   index->usage_contexts * sizeof *index->usage.contexts;
}

ph_name_index *ph_name_index_new(void)
{
    ph_name_index *index = calloc(1, sizeof *index);
    if (!index || pthread_mutex_init(&index->lock, NULL) != 0) {
        free(index);
        return NULL;
    }
    measure(index);
    return index;
}

void ph_name_index_free(ph_name_index *index)
{
    if (!index)
        return;
    ph_usage_clear(&index->usage);
    free(index->spellings.items);
    pthread_mutex_destroy(&index->lock);
    free(index);
}

/* Names keep their ids as a profile grows, so the spellings stay good. */
void ph_name_index_invalidate(ph_name_index *index)
{
    ph_usage_clear(&index->usage);
    index->usage_names = index->usage_contexts = 0;
    measure(index);
}

size_t ph_name_index_bytes(const ph_name_index *index)
{
    return index->bytes;
}

const ph_usage *ph_name_index_usage(ph_name_index *index, const ph_profile *profile)
{
    pthread_mutex_lock(&index->lock);
    /* The sizes are compared so that a forgotten invalidation never reads out of bounds. */
    bool known = index->usage.names && index->usage_names == profile->names.count &&
                 index->usage_contexts == profile->contexts.count;
    if (!known) {
        ph_name_index_invalidate(index);
        known = ph_usage_find(profile, &index->usage);
        if (known) {
            index->usage_names = profile->names.count;
            index->usage_contexts = profile->contexts.count;
            measure(index);
        } else {
            ph_usage_clear(&index->usage);
        }
    }
    pthread_mutex_unlock(&index->lock);
    return known ? &index->usage : NULL;
}

/* People space "f(int, char const*)" in many ways. Returns a string to free(), or NULL. */
static char *without_spaces(const char *text)
{
    char *copy = malloc(strlen(text) + 1);
    if (!copy)
        return NULL;
    char *end = copy;
    for (; *text; text++) {
        if (*text != ' ')
            *end++ = *text;
    }
    *end = '\0';
    return copy;
}

/* Visits a::b::f, b::f and f. */
static bool visit_scopes(const char *readable, ph_name_fit fit, spelling_visitor visit,
                         void *closure)
{
    char *text = without_spaces(readable);
    bool allocated = text && visit(closure, text, fit);
    int depth = 0;
    for (const char *at = text; allocated && *at; at++) {
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
        if (depth == 0 && at[0] == ':' && at[1] == ':')
            allocated = visit(closure, at + 2, PH_FIT_WITHOUT_NAMESPACE);
    }
    free(text);
    return allocated;
}

bool ph_name_is_clone(const ph_name *name)
{
    /* Rust's older mangling has dots inside the name. */
    bool ends_mangled = strncmp(name->text, "_ZN", 3) == 0 && name->text[name->length - 1] == 'E';
    return !ends_mangled && ph_canonical_length(name->text, name->length, true) < name->length;
}

static bool visit_spellings(const ph_name *name, spelling_visitor visit, void *closure)
{
    if (!name->text)
        return true;
    char *whole;
    char *bare = NULL;
    if (!ph_try_demangle(name->text, true, &whole))
        return false;
    bool allocated = true;
    if (ph_name_is_clone(name)) {
        /* A clone can be told from its function only where the demangler shows the suffix. */
        if (whole && strstr(whole, " [clone "))
            allocated = visit_scopes(whole, PH_FIT_WHOLE, visit, closure);
    } else if (whole) {
        allocated = ph_try_demangle(name->text, false, &bare) &&
                    visit_scopes(whole, PH_FIT_WHOLE, visit, closure);
        if (allocated && bare && strcmp(bare, whole) != 0)
            allocated = visit_scopes(bare, PH_FIT_WITHOUT_PARAMETERS, visit, closure);
    } else if (strpbrk(name->text, ".:")) {
        /* The name has a unique suffix, or the profiler has demangled it. */
        bare = strndup(name->text, strcspn(name->text, "."));
        allocated = bare && visit_scopes(bare, PH_FIT_WITHOUT_NAMESPACE, visit, closure);
    }
    free(bare);
    free(whole);
    return allocated;
}

static bool add_spelling(void *closure, const char *spelling, ph_name_fit fit)
{
    (void)fit;
    ph_name_index *index = closure;
    spelling_key key = {ph_hash_bytes(spelling, strlen(spelling)), (uint32_t)index->indexed_names};
    return PH_PUSH(&index->spellings, key);
}

static int compare_keys(const void *left, const void *right, void *unused)
{
    (void)unused;
    const spelling_key *a = left;
    const spelling_key *b = right;
    return a->hash != b->hash ? ph_compare(a->hash, b->hash) : ph_compare(a->name, b->name);
}

/* After a failure, the next call goes on from the name that failed. Its repeated keys do no harm.
 */
static bool index_new_names(ph_name_index *index, const ph_names *names)
{
    pthread_mutex_lock(&index->lock);
    if (index->respelled != names->respelled || index->indexed_names > names->count) {
        index->respelled = names->respelled;
        index->spellings.count = index->indexed_names = 0;
    }
    if (index->indexed_names < names->count) {
        while (index->indexed_names < names->count &&
               visit_spellings(&names->items[index->indexed_names], add_spelling, index))
            index->indexed_names++;
        PH_SORT(&index->spellings, compare_keys, NULL);
        measure(index);
    }
    bool complete = index->indexed_names == names->count;
    pthread_mutex_unlock(&index->lock);
    return complete;
}

static size_t first_key_from(const ph_name_index *index, uint32_t hash)
{
    size_t low = 0;
    for (size_t high = index->spellings.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (index->spellings.items[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    const char *wanted;
    ph_name_fit fit;
} comparison;

static bool compare_spelling(void *closure, const char *spelling, ph_name_fit fit)
{
    comparison *best = closure;
    if (fit < best->fit && strcmp(spelling, best->wanted) == 0)
        best->fit = fit;
    return true;
}

/* Leaves best->fit as it is for a name that no record uses. */
static bool compare_name(ph_name_index *index, const ph_profile *profile, uint32_t name,
                         comparison *best)
{
    if (!ph_instance_first(profile, name)) {
        const ph_usage *usage = ph_name_index_usage(index, profile);
        if (!usage || !usage->names[name])
            return usage != NULL;
    }
    return visit_spellings(&profile->names.items[name], compare_spelling, best);
}

bool ph_name_index_find(ph_name_index *index, const ph_profile *profile, const char *demangled,
                        ph_name_fit *fit, ph_id_list *out)
{
    char *wanted = index_new_names(index, &profile->names) ? without_spaces(demangled) : NULL;
    if (!wanted)
        return false;
    uint32_t hash = ph_hash_bytes(wanted, strlen(wanted));
    const spelling_key *keys = index->spellings.items;
    uint32_t previous = PH_NONE;
    bool allocated = true;
    for (size_t i = first_key_from(index, hash);
         allocated && i < index->spellings.count && keys[i].hash == hash;
         previous = keys[i++].name) {
        if (keys[i].name == previous)
            continue;
        comparison best = {wanted, PH_FIT_NONE};
        allocated = compare_name(index, profile, keys[i].name, &best);
        if (best.fit < *fit) {
            *fit = best.fit;
            out->count = 0;
        }
        allocated = allocated && (best.fit != *fit || PH_PUSH(out, keys[i].name));
    }
    free(wanted);
    if (!out->count)
        *fit = PH_FIT_NONE;
    return allocated;
}
