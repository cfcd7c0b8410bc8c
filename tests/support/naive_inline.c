#include "naive_inline.h"

#include "base/digest.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A location is offset << 32 | discriminator. */
#define NOWHERE UINT64_MAX

typedef struct {
    const char *name;
    uint64_t site; /* of the call to the next frame */
} frame;

/* The site in the last frame is no part of the path. */
typedef struct {
    frame *frames;
    size_t length;
} path;

/* A record or an inlinee. */
typedef struct instance {
    path path;
    struct instance *inlined_into;
    uint64_t total;
    uint64_t head;
    uint64_t attributes;
    uint64_t lines;
    uint64_t first_line;
    uint64_t first_line_count;
    uint64_t first_inlinee;
    uint64_t first_inlinees_estimate;
    uint64_t estimate;
} instance;

typedef struct {
    path caller;
    uint64_t location;
    const char *callee;
    const instance *instance;
    uint64_t target_count;
    uint64_t count;
    uint64_t size;
    uint64_t guid;
} call;

/* The arrays are allocated once: every instance and call has a colon of its own in the text. */
typedef struct {
    bool has_contexts;
    size_t capacity;
    instance *instances;
    size_t instance_count;
    call *calls;
    size_t call_count;
} profile;

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

static uint64_t add(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static size_t occurrences(const char *text, char wanted)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == wanted;
    return count;
}

static uint64_t guid_of(const char *name)
{
    uint8_t digest[MD5_DIGEST_SIZE];
    ph_md5_of(name, strlen(name), digest);
    uint64_t guid = 0;
    for (int i = 7; i >= 0; i--)
        guid = guid << 8 | digest[i];
    return guid;
}

/* Ends the text at its last colon and returns what stood after it. */
static char *cut_last_field(char *text)
{
    char *colon = strrchr(text, ':');
    if (!colon) {
        fprintf(stderr, "not canonical profile text: %s\n", text);
        abort();
    }
    *colon = '\0';
    return colon + 1;
}

static uint64_t parse_location(char *text, char **end)
{
    uint64_t offset = strtoull(text, end, 10);
    return offset << 32 | (**end == '.' ? strtoull(*end + 1, end, 10) : 0);
}

static size_t next_slot(const profile *p, size_t *count)
{
    if (*count >= p->capacity)
        abort();
    return (*count)++;
}

static instance *add_instance(profile *p, path where, uint64_t total)
{
    instance *added = &p->instances[next_slot(p, &p->instance_count)];
    *added =
        (instance){.path = where, .total = total, .first_line = NOWHERE, .first_inlinee = NOWHERE};
    if (where.length > 1)
        p->calls[next_slot(p, &p->call_count)] =
            (call){.caller = {where.frames, where.length - 1},
                   .location = where.frames[where.length - 2].site,
                   .callee = where.frames[where.length - 1].name,
                   .instance = added};
    return added;
}

static instance *parse_header(profile *p, char *text)
{
    uint64_t head = strtoull(cut_last_field(text), NULL, 10);
    uint64_t total = strtoull(cut_last_field(text), NULL, 10);
    size_t most_callers = occurrences(text, '@');
    path where = {allocate(most_callers + 1, sizeof(frame)), 0};
    if (*text == '[') {
        p->has_contexts = true;
        text[strlen(text) - 1] = '\0';
        text++;
        for (char *separator; where.length < most_callers && (separator = strstr(text, " @ "));
             text = separator + 3) {
            *separator = '\0';
            char *end;
            where.frames[where.length++] =
                (frame){text, parse_location(cut_last_field(text), &end)};
        }
    }
    where.frames[where.length++] = (frame){text, 0};
    instance *record = add_instance(p, where, total);
    record->head = head;
    return record;
}

static instance *parse_inlinee(profile *p, instance *caller, uint64_t location, char *text)
{
    uint64_t total = strtoull(cut_last_field(text), NULL, 10);
    size_t callers = caller->path.length;
    path where = {allocate(callers + 1, sizeof(frame)), callers + 1};
    for (size_t i = 0; i < callers; i++) {
        const frame *from = &caller->path.frames[i];
        where.frames[i] = (frame){from->name, i + 1 < callers ? from->site : location};
    }
    where.frames[callers].name = text;
    if (location < caller->first_inlinee)
        caller->first_inlinee = location;
    instance *inlinee = add_instance(p, where, total);
    inlinee->inlined_into = caller;
    return inlinee;
}

static void parse_body_line(profile *p, instance *owner, uint64_t location, char *text)
{
    uint64_t count = strtoull(text, &text, 10);
    owner->lines++;
    if (location < owner->first_line) {
        owner->first_line = location;
        owner->first_line_count = count;
    }
    for (char *at = text; *at; at++) {
        if (*at != ':' || !isdigit((unsigned char)at[1]))
            continue;
        char *end;
        uint64_t calls = strtoull(at + 1, &end, 10);
        if (*end && *end != ' ')
            continue;
        *at = '\0';
        p->calls[next_slot(p, &p->call_count)] = (call){
            .caller = owner->path, .location = location, .callee = text + 1, .target_count = calls};
        text = end;
    }
}

static void parse(profile *p, char *text)
{
    instance *current = NULL;
    for (char *line; (line = strsep(&text, "\n")) && *line;) {
        size_t depth = strspn(line, " ");
        if (depth == 0 || !current) {
            current = parse_header(p, line);
            continue;
        }
        while (current->inlined_into && current->path.length > depth)
            current = current->inlined_into;
        line += depth;
        if (*line == '!') {
            if (strncmp(line, "!Attributes:", strlen("!Attributes:")) == 0)
                current->attributes = strtoull(cut_last_field(line), NULL, 10);
            continue;
        }
        uint64_t location = parse_location(line, &line);
        line += strlen(": ");
        if (isdigit((unsigned char)*line))
            parse_body_line(p, current, location, line);
        else if (strncmp(line, "vtables ", strlen("vtables ")) != 0)
            current = parse_inlinee(p, current, location, line);
    }
}

/* Backwards, so that inlinees come before what they are inlined into. */
static void estimate_heads(profile *p)
{
    for (size_t i = p->instance_count; i-- > 0;) {
        instance *it = &p->instances[i];
        if (p->has_contexts && it->head)
            it->estimate = it->head;
        else if (it->first_line < it->first_inlinee)
            it->estimate = it->first_line_count;
        else
            it->estimate = it->first_inlinees_estimate;
        if (!it->estimate && it->total)
            it->estimate = 1;

        instance *caller = it->inlined_into;
        if (caller && it->path.frames[it->path.length - 2].site == caller->first_inlinee)
            caller->first_inlinees_estimate = add(caller->first_inlinees_estimate, it->estimate);
    }
}

static uint64_t site_in(path where, size_t i)
{
    return i + 1 < where.length ? where.frames[i].site : 0;
}

static int compare_places(const call *a, const call *b)
{
    for (size_t i = 0; i < a->caller.length && i < b->caller.length; i++) {
        int order = strcmp(a->caller.frames[i].name, b->caller.frames[i].name);
        if (!order)
            order = order_of(site_in(a->caller, i), site_in(b->caller, i));
        if (order)
            return order;
    }
    if (a->caller.length != b->caller.length)
        return order_of(a->caller.length, b->caller.length);
    return order_of(a->location, b->location);
}

static int compare_identities(const void *left, const void *right)
{
    const call *a = left;
    const call *b = right;
    int order = strcmp(a->callee, b->callee);
    return order ? order : compare_places(a, b);
}

static void join_targets_with_instances(profile *p)
{
    qsort(p->calls, p->call_count, sizeof(call), compare_identities);
    size_t kept = 0;
    for (size_t i = 0; i < p->call_count; i++) {
        const call *next = &p->calls[i];
        if (kept == 0 || compare_identities(&p->calls[kept - 1], next) != 0)
            p->calls[kept++] = *next;
        else if (next->instance)
            p->calls[kept - 1].instance = next->instance;
        else
            p->calls[kept - 1].target_count = next->target_count;
    }
    p->call_count = kept;
}

typedef struct {
    const char *name;
    uint64_t lines;
} own_record;

static int compare_own_records(const void *a, const void *b)
{
    return strcmp(((const own_record *)a)->name, ((const own_record *)b)->name);
}

static void measure(profile *p)
{
    own_record *records = allocate(p->instance_count, sizeof *records);
    size_t record_count = 0;
    for (size_t i = 0; i < p->instance_count; i++) {
        const instance *it = &p->instances[i];
        if (it->path.length == 1)
            records[record_count++] = (own_record){it->path.frames[0].name, it->lines};
    }
    qsort(records, record_count, sizeof *records, compare_own_records);

    for (size_t i = 0; i < p->call_count; i++) {
        call *c = &p->calls[i];
        uint64_t estimate = c->instance ? c->instance->estimate : 0;
        uint64_t larger = estimate > c->target_count ? estimate : c->target_count;
        c->count = p->has_contexts ? larger : add(estimate, c->target_count);
        c->guid = guid_of(c->callee);
        const own_record *own = bsearch(&(own_record){c->callee, 0}, records, record_count,
                                        sizeof *records, compare_own_records);
        if (c->instance)
            c->size = c->instance->lines;
        else if (own)
            c->size = own->lines;
    }
    free(records);
}

static int compare_ranks(const void *left, const void *right)
{
    const call *a = left;
    const call *b = right;
    if (a->count != b->count)
        return order_of(b->count, a->count);
    if (a->size != b->size)
        return order_of(a->size, b->size);
    return a->guid != b->guid ? order_of(b->guid, a->guid) : compare_places(a, b);
}

static void print_location(FILE *out, uint64_t location)
{
    fprintf(out, "%" PRIu64, location >> 32);
    if ((uint32_t)location)
        fprintf(out, ".%" PRIu32, (uint32_t)location);
}

static void print_call(FILE *out, const profile *p, const call *c)
{
    bool brackets = p->has_contexts || c->caller.length > 1;
    fputs(brackets ? "[" : "", out);
    for (size_t i = 0; i < c->caller.length; i++) {
        fputs(c->caller.frames[i].name, out);
        if (i + 1 < c->caller.length) {
            fputc(':', out);
            print_location(out, c->caller.frames[i].site);
            fputs(" @ ", out);
        }
    }
    fputs(brackets ? "]\t" : "\t", out);
    print_location(out, c->location);

    const instance *it = c->instance;
    bool inlined = it && (it->attributes & 1 || (it->inlined_into && !(it->attributes & 2)));
    fprintf(out, "\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%d\n", c->callee,
            c->count, it ? it->estimate : 0, c->target_count, c->size, inlined);
}

char *naive_inline_ranking(const char *profile_text)
{
    size_t colons = occurrences(profile_text, ':');
    profile p = {.capacity = colons,
                 .instances = allocate(colons, sizeof(instance)),
                 .calls = allocate(colons, sizeof(call))};
    char *text = strdup(profile_text);
    char *ranking = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&ranking, &size);
    if (!text || !out)
        abort();

    parse(&p, text);
    estimate_heads(&p);
    join_targets_with_instances(&p);
    measure(&p);
    qsort(p.calls, p.call_count, sizeof(call), compare_ranks);
    for (size_t i = 0; i < p.call_count && p.calls[i].count; i++)
        print_call(out, &p, &p.calls[i]);

    for (size_t i = 0; i < p.instance_count; i++)
        free(p.instances[i].path.frames);
    free(p.instances);
    free(p.calls);
    free(text);
    if (fclose(out) != 0)
        abort();
    return ranking;
}
