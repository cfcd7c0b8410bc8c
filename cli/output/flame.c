#include "cli/output/flame.h"

#include "cli/output/json.h"
#include "cli/output/selection.h"
#include "common/flame_svg.h"
#include "common/memory.h"

#include <inttypes.h>
#include <stdlib.h>

extern const unsigned char ph_embedded_theme_css[], ph_embedded_flame_graph_css[],
    ph_embedded_flame_graph_js[], ph_embedded_flame_file_js[];

enum { MARGIN = 12, HEADING_HEIGHT = 60 }; /* in pixels */

/* This leaves 100 KB of the file's 2 MB for the heading, the stylesheets and the scripts. The
 * daemon sends so few frames that they fit once their names are cut, whatever their counts. */
enum { MAX_PICTURE_BYTES = 1900000, MAX_NAME_LENGTH = 2000 };

static void put_heading(ph_buffer *out, json_object *reply)
{
    ph_put_format(out, "<text id=\"heading\" x=\"%d\" y=\"26\">Flame graph of ", MARGIN);
    ph_put_xml_text(out, ph_member_text(ph_member(reply, "selection"), "profile"), MAX_NAME_LENGTH);
    ph_put_format(out, "</text>\n<text id=\"selection\" x=\"%d\" y=\"48\">", MARGIN);
    char *selection = ph_reply_describe_selection(reply);
    ph_put_xml_text(out, selection, MAX_NAME_LENGTH);
    free(selection);
    ph_put_string(out, "</text>\n");
}

void ph_flame_draw(json_object *reply, size_t path_length, ph_buffer *svg)
{
    ph_flame_svg_options options = {.path_length = path_length,
                                    .max_bytes = MAX_PICTURE_BYTES,
                                    .max_name_length = MAX_NAME_LENGTH};
    uint64_t height;
    char *picture = ph_flame_svg(reply, options, &height);
    int width = PH_FLAME_SVG_WIDTH + 2 * MARGIN;
    height += HEADING_HEIGHT + MARGIN;
    ph_put_format(svg,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"flame-file\" width=\"%d\" "
                  "height=\"%" PRIu64 "\" viewBox=\"0 0 %d %" PRIu64 "\">\n"
                  "<style><![CDATA[\n%s%s]]></style>\n"
                  "<rect id=\"background\" width=\"100%%\" height=\"100%%\"/>\n",
                  width, height, width, height, (const char *)ph_embedded_theme_css,
                  (const char *)ph_embedded_flame_graph_css);
    put_heading(svg, reply);
    ph_put_format(svg,
                  "<svg x=\"%d\" y=\"%d\" width=\"%d\">\n%s</svg>\n"
                  "<script><![CDATA[\n%s%s]]></script>\n</svg>\n",
                  MARGIN, HEADING_HEIGHT, PH_FLAME_SVG_WIDTH, picture,
                  (const char *)ph_embedded_flame_graph_js,
                  (const char *)ph_embedded_flame_file_js);
    free(picture);
    must(!svg->failed);
}
