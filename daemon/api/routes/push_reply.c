/* push_reply.c: the line of JSON for a stored fragment. The writer makes one for each, and a tree
 * of objects would take it longer than storing a small fragment does. */
#include "daemon/api/routes/push.h"

#include "common/values.h"
#include "daemon/api/fragment_list.h"

#include <stdio.h>

static void put_quoted(ph_buffer *out, const char *text, size_t length)
{
    bool is_plain = true;
    for (size_t i = 0; i < length; i++)
        is_plain &= (unsigned char)text[i] >= ' ' && text[i] != '"' && text[i] != '\\';
    if (is_plain) {
        ph_put_string(out, "\"");
        ph_put_bytes(out, text, length);
        ph_put_string(out, "\"");
        return;
    }
    json_object *string = must_have(json_object_new_string_len(text, (int)length));
    ph_put_string(out, json_text(string));
    json_object_put(string);
}

/* `before` ends with the member's key. NULL is null. */
static void put_text_after(ph_buffer *out, const char *before, const char *text)
{
    ph_put_string(out, before);
    if (text)
        put_quoted(out, text, strlen(text));
    else
        ph_put_string(out, "null");
}

static void put_count_after(ph_buffer *out, const char *before, uint64_t count)
{
    ph_put_string(out, before);
    ph_put_decimal(out, count);
}

void put_push_reply(ph_buffer *out, const char *profile, const push_summary *summary,
                    bool is_duplicate)
{
    char id[sizeof "0123456789abcdef"];
    snprintf(id, sizeof id, FRAGMENT_ID, summary->fragment);
    put_count_after(out, "{\"seq\":", summary->seq);
    put_text_after(out, ",\"id\":", summary->fragment ? id : NULL);
    put_text_after(out, ",\"profile\":", profile);
    put_text_after(out, ",\"build\":", summary->build);
    put_text_after(out, ",\"workload\":", summary->workload);
    put_text_after(out, ",\"window\":", ph_format_time(summary->window_start).text);
    put_text_after(out, ",\"kind\":", summary->records ? ph_kind_name(summary->kind) : NULL);
    put_count_after(out, ",\"records\":", summary->records);
    put_count_after(out, ",\"samples\":", summary->samples);
    if (summary->method) {
        put_text_after(out, ",\"method\":", ph_method_name(summary->method));
        put_count_after(out, ",\"observations\":", summary->amount.observations);
        ph_put_string(out, ",\"estimated\":");
        ph_put_string(out, summary->amount.estimated_fragments ? "true" : "false");
    }
    ph_put_string(out, ",\"warnings\":[");
    for (const char *line = summary->warnings, *end; (end = strchr(line, '\n')); line = end + 1) {
        ph_put_string(out, line == summary->warnings ? "" : ",");
        put_quoted(out, line, (size_t)(end - line));
    }
    ph_put_string(out, is_duplicate ? "],\"duplicate\":true}\n" : "],\"duplicate\":false}\n");
}
