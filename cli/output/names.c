#include "cli/output/names.h"

#include "cli/output/json.h"
#include "common/memory.h"
#include "model/path.h"
#include "query/demangle.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define BETWEEN_FRAMES " @ "

static bool locations_are_probes;

void ph_locations_follow(json_object *reply)
{
    locations_are_probes = strstr(ph_member_text(ph_member(reply, "selection"), "kind"), "probe");
}

/* Profilers wrap a negative offset at 2^16, and LLVM wraps that of a call site at 2^32. */
static long long signed_offset(uint32_t offset)
{
    if (locations_are_probes)
        return offset;
    return offset <= UINT16_MAX ? (int16_t)offset : (int32_t)offset;
}

static ph_label label_of(ph_location location)
{
    ph_label label;
    long long offset = signed_offset(ph_location_offset(location));
    unsigned discriminator = ph_location_discriminator(location);
    if (discriminator)
        snprintf(label.text, sizeof label.text, "%lld.%u", offset, discriminator);
    else
        snprintf(label.text, sizeof label.text, "%lld", offset);
    return label;
}

ph_location ph_member_location(json_object *object)
{
    char *rest;
    uint32_t offset = (uint32_t)strtoul(ph_member_text(object, "location"), &rest, 10);
    uint32_t discriminator = *rest == '.' ? (uint32_t)strtoul(rest + 1, NULL, 10) : 0;
    return ph_location_at(offset, discriminator);
}

char *ph_readable_location(json_object *object)
{
    if (!ph_member(object, "file"))
        return must_have(strdup(label_of(ph_member_location(object)).text));
    const char *discriminator = strchrnul(ph_member_text(object, "location"), '.');
    return ph_sprintf("%s:%s%s", ph_member_text(object, "file"), ph_member_text(object, "line"),
                      discriminator);
}

static bool put_signed_context(ph_buffer *out, const char *at, const char *end)
{
    ph_put_string(out, "[");
    for (ph_frame_text frame; ph_frame_parse(&at, end, &frame);) {
        if (frame.is_leaf) {
            ph_put_string(out, frame.name);
            return true;
        }
        ph_put_bytes(out, frame.name, frame.length);
        ph_put_string(out, ":");
        ph_put_string(out, label_of(frame.site).text);
        ph_put_string(out, " @ ");
    }
    return false;
}

char *ph_readable_name(const char *spelled)
{
    size_t length = strlen(spelled);
    ph_buffer context = {0};
    bool is_context = length > 2 && spelled[0] == '[' && spelled[length - 1] == ']' &&
                      put_signed_context(&context, spelled + 1, spelled + length - 1);
    must(!context.failed);
    char *readable =
        must_have(ph_demangle_subject(is_context ? ph_buffer_text(&context) : spelled));
    ph_buffer_clear(&context);
    return readable;
}

static size_t frame_length(const char *frame)
{
    const char *end = strstr(frame, BETWEEN_FRAMES);
    return end ? (size_t)(end - frame) : strlen(frame);
}

/* The empty string after the last frame. */
static const char *next_frame(const char *frame)
{
    frame += frame_length(frame);
    return *frame ? frame + strlen(BETWEEN_FRAMES) : frame;
}

void ph_widen_to_differing_frames(const char *a, const char *b, size_t *first, size_t *last)
{
    for (size_t i = 0; *a || *b; i++, a = next_frame(a), b = next_frame(b)) {
        if (frame_length(a) == frame_length(b) && memcmp(a, b, frame_length(a)) == 0)
            continue;
        *first = MIN(*first, i);
        *last = MAX(*last, i);
    }
}

char *ph_spelled_frames(const char *spelled, size_t first, size_t last)
{
    bool is_context = spelled[0] == '[';
    const char *start = spelled + is_context;
    for (size_t i = 0; i < first; i++)
        start = next_frame(start);
    const char *end = start;
    for (size_t i = first; i < last; i++)
        end = next_frame(end);
    end += frame_length(end);
    if (is_context && !*end && end > start)
        end--;
    return must_have(strndup(start, (size_t)(end - start)));
}
