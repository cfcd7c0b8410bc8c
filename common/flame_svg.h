/* flame_svg.h: draws the frames of a reply from the flame route as an <svg> element.
 *
 * The web page shows this element, and `profhub flame` wraps it in a file. In both,
 * web/flame_graph.css colours it and web/flame_graph.js makes it respond. */
#ifndef PH_COMMON_FLAME_SVG_H
#define PH_COMMON_FLAME_SVG_H

#include "base/bytes.h"

#include <json.h>

/* The element fills its parent's width. Until a script runs, its labels suit this many pixels. */
enum { PH_FLAME_SVG_WIDTH = 1176 };

typedef struct {
    size_t path_length;     /* the request's `under`, and one more for `narrowest` */
    size_t max_bytes;       /* names are cut until the element fits */
    size_t max_name_length; /* in characters */
    bool with_symbols;      /* adds each frame's exact name, for links and further requests */
} ph_flame_svg_options;

/* Returns the markup, to free(). `height`, in pixels, may be NULL. */
char *ph_flame_svg(json_object *reply, ph_flame_svg_options options, uint64_t *height);

/* Appends text as XML character data or an attribute's value, cut with "…" after `max_length`
 * characters. */
void ph_put_xml_text(ph_buffer *out, const char *text, size_t max_length);

#endif
