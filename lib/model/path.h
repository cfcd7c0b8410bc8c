/* path.h: the call path to a context or an inlinee, and its text, "[main:3 @ foo:2.1 @ bar]". */
#ifndef PH_MODEL_PATH_H
#define PH_MODEL_PATH_H

#include "model/profile.h"

/* Names an inlinee or, if that is NULL, a context, which need not have a record. */
typedef struct {
    const ph_node *inlinee;
    uint32_t context;
} ph_path;

static inline ph_path ph_path_to(const ph_node *node)
{
    return node->parent ? (ph_path){node, PH_NONE} : (ph_path){NULL, node->context};
}

/* The samples at the path's end, or NULL. */
static inline const ph_node *ph_path_node(const ph_profile *profile, ph_path path)
{
    return path.inlinee ? path.inlinee : profile->contexts.items[path.context].record;
}

/* The function at the path's end. */
static inline uint32_t ph_path_name(const ph_profile *profile, ph_path path)
{
    return path.inlinee ? path.inlinee->name : profile->contexts.items[path.context].name;
}

/* Where the caller calls the path's end; 0 without a caller. */
static inline ph_location ph_path_site(const ph_profile *profile, ph_path path)
{
    return path.inlinee ? path.inlinee->site : profile->contexts.items[path.context].site;
}

static inline bool ph_path_has_caller(const ph_profile *profile, ph_path path)
{
    return path.inlinee || profile->contexts.items[path.context].parent != PH_NONE;
}

static inline ph_path ph_path_caller(const ph_profile *profile, ph_path path)
{
    if (path.inlinee)
        return ph_path_to(path.inlinee->parent);
    return (ph_path){NULL, profile->contexts.items[path.context].parent};
}

/* Steps to a callee, or from {NULL, PH_NONE} to a function at the top. False if there is none. */
bool ph_path_descend(const ph_profile *profile, ph_path *path, ph_location site, uint32_t name);

/* Frame by frame from the outermost, by name and then call site; a prefix comes first. */
int ph_path_compare(const ph_profile *profile, ph_path a, ph_path b);

/* Appends the text. A lone function has brackets only in a profile with contexts. */
void ph_put_path(ph_buffer *out, const ph_profile *profile, ph_path path);

/* The same as a string to free(), or NULL. */
char *ph_path_text(const ph_profile *profile, ph_path path);

typedef struct {
    const char *name;
    size_t length;
    ph_location site; /* of the call to the next frame */
    bool is_leaf;
} ph_frame_text;

/* Splits the next frame off the text between the brackets, and moves *at past it.
 * False if a caller's frame has a colon but no call site. */
bool ph_frame_parse(const char **at, const char *end, ph_frame_text *out);

#endif
