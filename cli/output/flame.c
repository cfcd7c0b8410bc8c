/* The picture is complete without its script, flame_graph.js, which reads the frames back from
 * their attributes. Users' text is only ever character data or an attribute's value. */
#include "cli/output/flame.h"

#include "base/count.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/selection.h"
#include "cli/output/units.h"
#include "common/memory.h"
#include "model/names.h"
#include "query/demangle.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistr.h>

extern const unsigned char ph_embedded_flame_graph_css[];
extern const unsigned char ph_embedded_flame_graph_js[];

/* In pixels. The script repeats those that it needs to lay frames out again. */
enum { WIDTH = 1200, MARGIN = 12, HEADER = 84, ROW = 18, PADDING = 3, LETTER = 7 };

enum { SHADES = 4, FEWEST_LETTERS = 4, LONGEST_NAME = 2000, MAX_BYTES = 2000000 };

typedef struct {
    json_object *frame;
    char *name;
    char *label; /* a shorter one for inside the frame */
} named_frame;

typedef struct {
    ph_buffer *out;
    json_object *reply;
    PH_ARRAY(named_frame) frames;
    double span; /* samples across the picture */
    uint64_t rows;
    size_t rows_above;
    size_t longest_name; /* in characters */
} drawing;

__attribute__((format(printf, 2, 3))) static void put_markup(ph_buffer *out, const char *format,
                                                             ...)
{
    va_list args;
    va_start(args, format);
    char *markup = ph_vsprintf(format, args);
    va_end(args);
    ph_put_string(out, markup);
    free(markup);
}

/* `text` is printable UTF-8. Returns what is left after `most` characters. */
static const char *put_escaped(ph_buffer *out, const char *text, size_t most)
{
    for (; *text && most; most--) {
        ucs4_t character;
        const char *next = (const char *)u8_next(&character, (const uint8_t *)text);
        if (character == 0xFFFE || character == 0xFFFF) /* XML has no way to write these */
            ph_put_string(out, "\uFFFD");
        else if (character == '<')
            ph_put_string(out, "&lt;");
        else if (character == '>')
            ph_put_string(out, "&gt;");
        else if (character == '&')
            ph_put_string(out, "&amp;");
        else if (character == '"')
            ph_put_string(out, "&quot;");
        else
            ph_put_bytes(out, text, (size_t)(next - text));
        text = next;
    }
    return text;
}

static void put_start(ph_buffer *out, const char *text, size_t most)
{
    if (*put_escaped(out, text, most))
        ph_put_string(out, "…");
}

/* Drops qualifiers first, as the last part of a name is what tells it from its neighbours. */
static void put_label(ph_buffer *out, const char *text, size_t most)
{
    size_t length = u8_mbsnlen((const uint8_t *)text, strlen(text));
    for (const char *colons; length > most && (colons = strstr(text, "::")); text = colons + 2)
        length -= u8_mbsnlen((const uint8_t *)text, (size_t)(colons + 2 - text));
    put_start(out, text, length > most ? most - 1 : most);
}

static bool opens_arguments(const char *name, const char *at)
{
    size_t keyword = strlen("operator");
    return at > name && (isalnum((unsigned char)at[-1]) || at[-1] == '_' || at[-1] == ']') &&
           ((size_t)(at - name) < keyword || strncmp(at - keyword, "operator", keyword) != 0);
}

/* Takes out template arguments and ABI tags, in place. */
static void shorten(char *name)
{
    char *kept = name;
    size_t open = 0;
    for (const char *at = name; *at; at++) {
        if (*at == '<' && (open || opens_arguments(name, kept)))
            open++;
        else if (open)
            open -= *at == '>';
        else if (strncmp(at, "[abi:", strlen("[abi:")) == 0 && strchr(at, ']'))
            at = strchr(at, ']');
        else
            *kept++ = *at;
    }
    *kept = '\0';
}

static named_frame name_frame(json_object *frame)
{
    uint64_t merged = ph_member_count(frame, "merged");
    if (merged) {
        char *name = ph_sprintf("%" PRIu64 " more", merged);
        return (named_frame){frame, name, must_have(strdup(name))};
    }
    const char *spelled = ph_member_text(frame, "name");
    const char *demangled = ph_member_text(frame, "demangled");
    char *bare = *demangled ? ph_demangle(spelled, false) : NULL;
    if (bare)
        shorten(bare);
    named_frame named = {frame, ph_printable(*demangled ? demangled : spelled),
                         ph_printable(bare ? bare : spelled)};
    free(bare);
    return named;
}

static void put_frame(const drawing *self, const named_frame *named)
{
    ph_buffer *out = self->out;
    json_object *frame = named->frame;
    uint64_t start = ph_member_count(frame, "start");
    uint64_t samples = ph_member_count(frame, "samples");
    bool merged = ph_member_count(frame, "merged");
    bool inlined = json_object_get_boolean(ph_member(frame, "inlined"));
    double scale = (WIDTH - 2 * MARGIN) / self->span;
    double width = (double)samples * scale;

    /* A function has one shade, wherever it appears. */
    uint64_t shade = ph_guid_of(named->label, strlen(named->label)) % SHADES;
    put_markup(out,
               "<svg class=\"%s s%" PRIu64 "\" x=\"%.1f\" y=\"%" PRIu64 "\" width=\"%.1f\" "
               "height=\"%d\" data-span=\"%" PRIu64 " %" PRIu64 "\"",
               merged    ? "merged"
               : inlined ? "inlined"
                         : "called",
               shade, (double)MARGIN + (double)start * scale,
               HEADER + ph_member_count(frame, "depth") * ROW, width, ROW - 1, start, samples);
    if (strcmp(named->label, named->name) != 0) {
        ph_put_string(out, " data-label=\"");
        put_label(out, named->label, self->longest_name);
        ph_put_string(out, "\"");
    }
    ph_put_string(out, "><title>");
    put_start(out, named->name, self->longest_name);
    bool is_above = ph_member_count(frame, "depth") < self->rows_above;
    put_markup(out, "\n%s%s, %.2f%%", ph_count_label(samples, "sample").text,
               is_above ? " on this path" : "",
               100 * (double)samples / (double)ph_member_count(self->reply, "total_samples"));
    if (!merged && !is_above)
        put_markup(out, "; self %s", ph_member_text(frame, "self"));
    if (inlined)
        ph_put_string(out, "; inlined");
    ph_put_string(out, "</title><rect width=\"100%\" height=\"100%\"/>");
    if (width >= 2 * PADDING + FEWEST_LETTERS * LETTER) {
        size_t letters = (size_t)(width - 2 * PADDING) / LETTER;
        put_markup(out, "<text x=\"%d\" y=\"12.5\">", PADDING);
        put_label(out, named->label, letters < self->longest_name ? letters : self->longest_name);
        ph_put_string(out, "</text>");
    }
    ph_put_string(out, "</svg>\n");
}

static void put_legend(ph_buffer *out)
{
    static const struct {
        const char *class;
        const char *meaning;
        int x;
    } keys[] = {{"called", "Function", 0}, {"inlined", "Inlined", 90}, {"merged", "Merged", 170}};
    for (size_t i = 0; i < PH_LENGTH(keys); i++)
        put_markup(out,
                   "<rect class=\"%s s1\" x=\"%d\" y=\"60\" width=\"12\" height=\"12\"/>"
                   "<text class=\"note\" x=\"%d\" y=\"70\">%s</text>\n",
                   keys[i].class, MARGIN + keys[i].x, MARGIN + keys[i].x + 17, keys[i].meaning);
}

static void put_heading(const drawing *self)
{
    ph_buffer *out = self->out;
    char *profile = ph_printable(ph_member_text(ph_member(self->reply, "selection"), "profile"));
    char *described = ph_reply_describe_selection(self->reply);
    char *selection = ph_printable(described);
    put_markup(out, "<text class=\"heading\" x=\"%d\" y=\"26\">Flame graph of ", MARGIN);
    put_start(out, profile, LONGEST_NAME);
    put_markup(out, "</text>\n<text class=\"note\" x=\"%d\" y=\"48\">", MARGIN);
    put_start(out, selection, LONGEST_NAME);
    ph_put_string(out, "</text>\n");
    free(selection);
    free(described);
    free(profile);
}

/* False if it comes out too large. */
static bool put_picture(const drawing *self)
{
    ph_buffer *out = self->out;
    uint64_t height = HEADER + self->rows * ROW + MARGIN + (self->rows ? 0 : ROW);
    out->size = 0;
    put_markup(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%" PRIu64 "\" "
               "viewBox=\"0 0 %d %" PRIu64 "\" data-total=\"%s\">\n"
               "<style><![CDATA[\n%s]]></style>\n"
               "<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
               WIDTH, height, WIDTH, height, ph_member_text(self->reply, "total_samples"),
               (const char *)ph_embedded_flame_graph_css);
    put_heading(self);
    if (self->rows)
        put_legend(out);
    else
        put_markup(out, "<text x=\"%d\" y=\"%d\">This selection has no samples.</text>\n", MARGIN,
                   HEADER);
    ph_put_string(out, "<g id=\"frames\">\n");
    for (size_t i = 0; i < self->frames.count && out->size < MAX_BYTES; i++)
        put_frame(self, &self->frames.items[i]);
    put_markup(out, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
               (const char *)ph_embedded_flame_graph_js);
    must(!out->failed);
    return out->size < MAX_BYTES;
}

void ph_flame_draw(json_object *reply, size_t path_length, ph_buffer *svg)
{
    drawing self = {.out = svg, .reply = reply, .longest_name = LONGEST_NAME};
    self.rows_above = path_length ? path_length - 1 : 0;
    for (size_t i = 0; i < ph_member_length(reply, "frames"); i++) {
        json_object *frame = ph_member_item(reply, "frames", i);
        uint64_t depth = ph_member_count(frame, "depth");
        PH_APPEND(&self.frames, name_frame(frame));
        self.rows = ph_count_max(self.rows, depth + 1);
        self.span += depth ? 0 : (double)ph_member_count(frame, "samples");
    }
    /* The daemon sends so few frames that they fit, even with the largest counts. */
    while (!put_picture(&self) && self.longest_name > 1)
        self.longest_name = self.longest_name * 3 / 4;
    for (size_t i = 0; i < self.frames.count; i++) {
        free(self.frames.items[i].name);
        free(self.frames.items[i].label);
    }
    free(self.frames.items);
}
