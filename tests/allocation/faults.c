#include "allocation/faults.h"

#include "model/profile.h"

#include <criterion/criterion.h>
#include <string.h>

enum { MAX_LIVE = 1 << 16 };

/* Volatile, as the compiler may take it that malloc() leaves our variables alone. */
static _Thread_local volatile struct {
    bool tracking;
    size_t calls;
    size_t first_fault; /* counted from 1; 0 for none */
    size_t last_fault;
    size_t live_count;
} heap;

static void *volatile live[MAX_LIVE];

static bool fails(void)
{
    if (!heap.first_fault)
        return false;
    heap.calls++;
    return heap.calls >= heap.first_fault && heap.calls <= heap.last_fault;
}

static void *track(void *memory)
{
    if (heap.tracking && memory) {
        if (heap.live_count == MAX_LIVE)
            abort();
        live[heap.live_count++] = memory;
    }
    return memory;
}

static void forget(uintptr_t address)
{
    for (size_t i = heap.live_count; address && i-- > 0;) {
        if ((uintptr_t)live[i] == address) {
            live[i] = live[--heap.live_count];
            return;
        }
    }
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage,bugprone-macro-parentheses):
 * the linker's --wrap chooses these names. */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    __attribute__((used)) type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return fails() ? NULL : track(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return fails() ? NULL : track(__real_calloc(count, size));
}

WRAP(void *, reallocarray, void *old, size_t count, size_t size)
{
    if (fails())
        return NULL;
    forget((uintptr_t)old);
    return track(__real_reallocarray(old, count, size));
}

WRAP(char *, strdup, const char *text)
{
    return fails() ? NULL : track(__real_strdup(text));
}

WRAP(char *, strndup, const char *text, size_t length)
{
    return fails() ? NULL : track(__real_strndup(text, length));
}

WRAP(void, free, void *memory)
{
    forget((uintptr_t)memory);
    __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage,bugprone-macro-parentheses)
 */

typedef struct {
    ph_status status;
    uint64_t sum;
    size_t allocations;
} outcome;

static outcome run_with_faults(const operation *op, size_t first, size_t last)
{
    ph_error err = {0};
    heap.tracking = true;
    if (op->set_up)
        op->set_up(op->closure);
    heap.calls = 0;
    heap.first_fault = first;
    heap.last_fault = last;
    outcome out = {.status = op->attempt(op->closure, &err)};
    heap.first_fault = 0;
    out.allocations = heap.calls;
    out.sum = op->finish(op->closure, out.status);
    heap.tracking = false;
    if (heap.live_count)
        cr_assert_fail("%s leaks %zu blocks if allocation %zu fails", op->name, heap.live_count,
                       first);
    if (out.status == PH_ENOMEM && !strstr(err.message, "out of memory"))
        cr_assert_fail("%s says '%s' if allocation %zu fails", op->name, err.message, first);
    return out;
}

size_t fail_each_allocation(const operation *op)
{
    const outcome expected = run_with_faults(op, SIZE_MAX, SIZE_MAX);
    cr_assert_neq(expected.status, PH_ENOMEM, "%s", op->name);
    size_t failures = 0;
    for (size_t i = 0; i < 2 * expected.allocations; i++) {
        size_t first = i / 2 + 1;
        outcome found = run_with_faults(op, first, i % 2 ? SIZE_MAX : first);
        failures += found.status == PH_ENOMEM;
        if (found.status != PH_ENOMEM &&
            (found.status != expected.status || found.sum != expected.sum))
            cr_assert_fail("%s gives a wrong result, with status %d, if allocation %zu fails",
                           op->name, found.status, first);
    }
    return failures;
}

bool add_to_hash(void *hash, const void *data, size_t size)
{
    uint64_t *sum = hash;
    for (size_t i = 0; i < size; i++)
        *sum = (*sum + ((const uint8_t *)data)[i] + 1) * 0x100000001b3U;
    return true;
}

static void add_number(uint64_t *hash, uint64_t number)
{
    add_to_hash(hash, &number, sizeof number);
}

uint64_t fingerprint(const ph_profile *profile)
{
    uint64_t hash = 0;
    add_number(&hash, ph_profile_write(profile, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST,
                                       add_to_hash, &hash, NULL));
    add_number(&hash, ph_profile_flags(profile));
    add_number(&hash, ph_profile_samples(profile));
    add_number(&hash, ph_profile_left_out(profile));
    add_number(&hash, profile->records);
    add_number(&hash, profile->saturated);
    /* Queries find names and contexts that no record uses, and sum over a function's instances. */
    add_number(&hash, profile->contexts.count);
    for (uint32_t id = 0; id < profile->names.count; id++) {
        const ph_name *name = &profile->names.items[id];
        add_to_hash(&hash, name->text, name->length);
        add_number(&hash, ph_names_find_guid(&profile->names, name->guid));
        for (const ph_node *node = ph_instance_first(profile, id); node;
             node = ph_instance_next(profile, node))
            add_number(&hash, node->total);
    }
    return hash;
}
