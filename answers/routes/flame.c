/* flame.c: the frames of a flame graph, as JSON or drawn for the web page. */
#include "query/flame.h"
#include "answers/answer.h"
#include "answers/names.h"
#include "common/flame_svg.h"
#include "query/demangle.h"

#include <stdlib.h>

static bool read_path(query *q, ph_id_list *under)
{
    size_t position = 0;
    for (const char *given; (given = parameter_next_value(q->parameters, "under", &position));) {
        uint32_t function;
        if (!find_function_id(q, "under", given, &function))
            return false;
        must(PH_PUSH(under, function));
    }
    return true;
}

static void put_frames(query *q, const ph_flame *flame, bool to_draw, bool was_searched)
{
    json_object *frames = put_array(q->reply, "frames");
    size_t demangled_bytes = 0;
    for (size_t i = 0; i < flame->frames.count; i++) {
        const ph_flame_frame *frame = &flame->frames.items[i];
        json_object *out = to_draw ? append_object(frames) : append_row(q, frames);
        char *demangled = NULL;
        if (frame->merged) {
            put_text(out, "name", NULL);
        } else {
            const ph_name *name = &q->profile->names.items[frame->name];
            put_name(out, "name", name);
            if (name->text && demangled_bytes < PH_MAX_DEMANGLED_REPLY)
                demangled = ph_demangle(name->text, true);
        }
        put_text(out, "demangled", demangled);
        demangled_bytes += demangled ? strlen(demangled) : 0;
        free(demangled);
        put_count(out, "depth", frame->depth);
        put_count(out, "start", frame->start);
        put_count(out, "samples", frame->samples);
        put_count(out, "self", frame->self);
        put_bool(out, "inlined", frame->inlined);
        put_count(out, "merged", frame->merged);
        if (was_searched) {
            put_bool(out, "matches", frame->matches);
            put_count(out, "matched", frame->matched);
        }
    }
}

static void reply_with_picture(query *q, size_t path_length)
{
    ph_flame_svg_options options = {.path_length = path_length,
                                    .max_bytes = SIZE_MAX,
                                    .max_name_length = SIZE_MAX,
                                    .with_symbols = true};
    q->svg = ph_flame_svg(q->reply, options, NULL);
}

static void run(query *q)
{
    enum { AS_JSON, AS_SVG };
    static const char *const formats[] = {[AS_JSON] = "json", [AS_SVG] = "svg", NULL};
    size_t format = AS_JSON;
    ph_flame_options options = {.narrowest = parameter_number(q->parameters, "narrowest", 0),
                                .search = parameter_value(q->parameters, "search")};
    ph_flame flame = {0};
    if (parameter_choice(q->parameters, "format", formats, &format, q->why) &&
        read_path(q, &options.under) &&
        query_check(q, ph_flame_build(q->profile, &options, &flame, query_error(q)))) {
        put_count(q->reply, "total_samples", flame.total_samples);
        if (options.search)
            put_text(q->reply, "search", options.search);
        put_frames(q, &flame, format == AS_SVG, options.search != NULL);
        if (format == AS_SVG)
            reply_with_picture(q, options.under.count + (options.narrowest != 0));
    }
    free(flame.frames.items);
    free(options.under.items);
}

const route_answer flame_answer = {.run = run};
