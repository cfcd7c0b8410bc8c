#include "random_profile.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_NESTING = 4, MAX_FRAMES = 4 };

/* In agreeing fragments a function always has the same checksum and attributes. */
typedef struct {
    const char *name;
    uint64_t checksum;
    unsigned attributes;
} function;

static const function functions[] = {
    {"main", 11, 0},
    {"a", 563022570642068, 0},
    {"ab", 13, 1},
    {"_Z5parsePKc", UINT64_MAX, 0},
    {"Zeta", 15, 2},
    {"emit.llvm.42", 16, 3},
    {"größe", 17, 4},
    /* Last, to be kept out of contexts: llvm-profdata cuts a frame at its first colon. */
    {"ns::get<char *>", 18, 0},
};
enum { FUNCTIONS = sizeof functions / sizeof *functions };

typedef struct {
    random_source *source;
    FILE *out;
    bool contexts;
    bool probes;
    bool conflicting;
} generator;

/* SplitMix64. */
uint64_t random_below(random_source *source, uint64_t bound)
{
    uint64_t mixed = source->state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return (mixed ^ mixed >> 31) % bound;
}

void random_order(random_source *source, size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = random_below(source, i + 1);
        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
}

static uint64_t below(generator *g, uint64_t bound)
{
    return random_below(g->source, bound);
}

static bool one_in(generator *g, uint64_t chances)
{
    return below(g, chances) == 0;
}

static const function *pick_function(generator *g)
{
    return &functions[below(g, g->contexts ? FUNCTIONS - 1 : FUNCTIONS)];
}

static void put_count(generator *g, const char *before)
{
    /* Small ranges make zeros and ties; large ones make long varints. */
    static const uint64_t ranges[] = {1, 3, 3, 10, 200, 200, 40000, 40000};
    uint64_t count = below(g, ranges[below(g, sizeof ranges / sizeof *ranges)]);
    if (g->conflicting && one_in(g, 60))
        count = UINT64_MAX - below(g, UINT64_MAX / 2);
    fprintf(g->out, "%s%" PRIu64, before, count);
}

static void put_location(generator *g)
{
    static const unsigned offsets[] = {0, 1, 1, 1, 2, 2, 10, 65535};
    static const unsigned discriminators[] = {0, 2, 10, UINT32_MAX};
    fprintf(g->out, "%u", offsets[below(g, sizeof offsets / sizeof *offsets)]);
    if (one_in(g, 5))
        fprintf(g->out, ".%u",
                discriminators[below(g, sizeof discriminators / sizeof *discriminators)]);
}

static void put_body_line(generator *g)
{
    put_count(g, ": ");
    for (uint64_t targets = one_in(g, 2) ? below(g, 4) : 0; targets > 0; targets--) {
        fprintf(g->out, " %s", pick_function(g)->name);
        put_count(g, ":");
    }
    fputc('\n', g->out);
}

static void put_metadata(generator *g, const function *owner, int depth)
{
    uint64_t checksum = g->conflicting && one_in(g, 3) ? 1 + below(g, 3) : owner->checksum;
    uint64_t attributes = g->conflicting && one_in(g, 4) ? below(g, 8) : owner->attributes;
    /* Only an inlinee's may be 0: a file whose functions all have 0 is line-based. */
    if (g->conflicting && depth > 1 && one_in(g, 8))
        checksum = 0;
    if (g->probes)
        fprintf(g->out, "%*s!CFGChecksum: %" PRIu64 "\n", depth, "", checksum);
    if (attributes)
        fprintf(g->out, "%*s!Attributes: %" PRIu64 "\n", depth, "", attributes);
}

static void put_body(generator *g, const function *owner, int depth)
{
    for (uint64_t lines = below(g, depth == 1 ? 8 : 5); lines > 0; lines--) {
        fprintf(g->out, "%*s", depth, "");
        put_location(g);
        if (g->contexts || depth == MAX_NESTING || !one_in(g, 3)) {
            put_body_line(g);
            continue;
        }
        const function *inlinee = pick_function(g);
        fprintf(g->out, ": %s", inlinee->name);
        put_count(g, ":");
        fputc('\n', g->out);
        put_body(g, inlinee, depth + 1);
    }
    put_metadata(g, owner, depth);
}

static void put_callers(generator *g)
{
    for (uint64_t callers = below(g, MAX_FRAMES); callers > 0; callers--) {
        /* Mostly the same few, or contexts would hardly ever meet their parents. */
        const function *caller = one_in(g, 4) ? pick_function(g) : &functions[below(g, 2)];
        fprintf(g->out, "%s:", caller->name);
        put_location(g);
        fputs(" @ ", g->out);
    }
}

static void put_record(generator *g)
{
    const function *owner = pick_function(g);
    if (g->contexts) {
        fputc('[', g->out);
        put_callers(g);
    }
    fprintf(g->out, "%s%s", owner->name, g->contexts ? "]" : "");
    put_count(g, ":");
    put_count(g, ":");
    fputc('\n', g->out);
    put_body(g, owner, 1);
}

char *random_profile(random_source *source, random_kind kind, random_mode mode)
{
    char *text = NULL;
    size_t size = 0;
    generator g = {.source = source,
                   .out = open_memstream(&text, &size),
                   .contexts = kind == RANDOM_CS_LINE || kind == RANDOM_CS_PROBE,
                   .probes = kind == RANDOM_PROBE || kind == RANDOM_CS_PROBE,
                   .conflicting = mode == RANDOM_CONFLICTING};
    if (!g.out)
        abort();
    for (uint64_t records = 1 + below(&g, g.contexts ? 30 : 8); records > 0; records--)
        put_record(&g);
    if (fclose(g.out) != 0)
        abort();
    return text;
}
