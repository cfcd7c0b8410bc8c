#include "daemon/query/name_index.h"

#include "daemon/runtime/failure.h"
#include "query/demangle.h"

#include <stdlib.h>

typedef void (*spelling_visitor)(void *closure, const char *spelling, name_fit fit);

void name_index_init(name_index *self)
{
    *self = (name_index){0};
    must(uv_mutex_init(&self->lock) == 0);
}

void name_index_destroy(name_index *self)
{
    ph_usage_clear(&self->usage);
    free(self->spellings.items);
    uv_mutex_destroy(&self->lock);
}

/* Names keep their ids as a profile grows, so the spellings stay good. */
void name_index_outdate(name_index *self)
{
    ph_usage_clear(&self->usage);
}

const ph_usage *name_index_usage(name_index *self, const ph_profile *profile)
{
    uv_mutex_lock(&self->lock);
    must(self->usage.names || ph_usage_find(profile, &self->usage));
    uv_mutex_unlock(&self->lock);
    return &self->usage;
}

/* People space "f(int, char const*)" in many ways. Returns a string to free(). */
static char *without_spaces(const char *text)
{
    char *copy = must_have(malloc(strlen(text) + 1));
    char *end = copy;
    for (; *text; text++) {
        if (*text != ' ')
            *end++ = *text;
    }
    *end = '\0';
    return copy;
}

/* Visits a::b::f, b::f and f. */
static void visit_scopes(const char *readable, name_fit fit, spelling_visitor visit, void *closure)
{
    char *text = without_spaces(readable);
    visit(closure, text, fit);
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
        if (depth == 0 && at[0] == ':' && at[1] == ':')
            visit(closure, at + 2, FIT_WITHOUT_NAMESPACE);
    }
    free(text);
}

static bool is_clone(const ph_name *name)
{
    /* Rust's older mangling has dots inside the name. */
    bool ends_mangled = strncmp(name->text, "_ZN", 3) == 0 && name->text[name->length - 1] == 'E';
    return !ends_mangled && ph_canonical_length(name->text, name->length, true) < name->length;
}

static void visit_spellings(const ph_name *name, spelling_visitor visit, void *closure)
{
    if (!name->text)
        return;
    char *whole = ph_demangle(name->text, true);
    if (is_clone(name)) {
        /* Only where the demangler shows the suffix is a clone told from its function. */
        if (whole && strstr(whole, " [clone "))
            visit_scopes(whole, FIT_WHOLE, visit, closure);
    } else if (whole) {
        char *bare = ph_demangle(name->text, false);
        visit_scopes(whole, FIT_WHOLE, visit, closure);
        if (bare && strcmp(bare, whole) != 0)
            visit_scopes(bare, FIT_WITHOUT_PARAMETERS, visit, closure);
        free(bare);
    } else if (strpbrk(name->text, ".:")) {
        /* It has a unique suffix, or the profiler has demangled it. */
        char *plain = must_have(strndup(name->text, strcspn(name->text, ".")));
        visit_scopes(plain, FIT_WITHOUT_NAMESPACE, visit, closure);
        free(plain);
    }
    free(whole);
}

static void add_spelling(void *closure, const char *spelling, name_fit fit)
{
    (void)fit;
    name_index *self = closure;
    spelling_key key = {ph_hash_bytes(spelling, strlen(spelling)), (uint32_t)self->indexed_names};
    must(PH_PUSH(&self->spellings, key));
}

static int compare_keys(const void *left, const void *right, void *unused)
{
    (void)unused;
    const spelling_key *a = left;
    const spelling_key *b = right;
    return a->hash != b->hash ? ph_compare(a->hash, b->hash) : ph_compare(a->name, b->name);
}

static void index_new_names(name_index *self, const ph_names *names)
{
    uv_mutex_lock(&self->lock);
    if (self->respelled != names->respelled) {
        self->respelled = names->respelled;
        self->spellings.count = self->indexed_names = 0;
    }
    if (self->indexed_names < names->count) {
        for (; self->indexed_names < names->count; self->indexed_names++)
            visit_spellings(&names->items[self->indexed_names], add_spelling, self);
        PH_SORT(&self->spellings, compare_keys, NULL);
        self->spelling_bytes = self->spellings.capacity * sizeof(spelling_key);
    }
    uv_mutex_unlock(&self->lock);
}

static size_t first_key_from(const name_index *self, uint32_t hash)
{
    size_t low = 0;
    for (size_t high = self->spellings.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (self->spellings.items[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    const char *wanted;
    name_fit fit;
} comparison;

static void compare_spelling(void *closure, const char *spelling, name_fit fit)
{
    comparison *best = closure;
    if (fit < best->fit && strcmp(spelling, best->wanted) == 0)
        best->fit = fit;
}

name_fit name_index_find(name_index *self, const ph_profile *profile, const char *demangled,
                         name_fit loosest, ph_id_list *out)
{
    index_new_names(self, &profile->names);
    char *wanted = without_spaces(demangled);
    uint32_t hash = ph_hash_bytes(wanted, strlen(wanted));
    const spelling_key *keys = self->spellings.items;
    uint32_t previous = PH_NONE;
    for (size_t i = first_key_from(self, hash); i < self->spellings.count && keys[i].hash == hash;
         previous = keys[i++].name) {
        uint32_t name = keys[i].name;
        if (name == previous ||
            !(ph_instance_first(profile, name) || name_index_usage(self, profile)->names[name]))
            continue;
        comparison best = {wanted, FIT_NONE};
        visit_spellings(&profile->names.items[name], compare_spelling, &best);
        if (best.fit < loosest) {
            loosest = best.fit;
            out->count = 0;
        }
        must(best.fit != loosest || PH_PUSH(out, name));
    }
    free(wanted);
    return out->count ? loosest : FIT_NONE;
}
