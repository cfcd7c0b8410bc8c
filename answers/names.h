/* names.h: a profile's names and paths in requests and replies, for routes that read its insides.
 */
#ifndef PH_ANSWERS_NAMES_H
#define PH_ANSWERS_NAMES_H

#include "answers/query.h"
#include "query/subject.h"

/* The spelling, or else the GUID in decimal. */
void put_name(json_object *object, const char *key, const ph_name *name);

void put_path(json_object *object, const char *key, const ph_profile *profile, ph_path path);

/* A function's name, or a context's path. */
void put_subject(json_object *object, const char *key, const ph_profile *profile,
                 const ph_subject *subject);

/* A profile's "kind", null unless `has_kind`, and its other "flags". */
void put_kind_and_flags(json_object *object, bool has_kind, unsigned flags);

/* Both look up what the request has given, as query_lookup() does. The second refuses a context,
 * in the name of the parameter, and gives the id of the function's name. */
bool find_subject(query *q, const char *given, ph_subject *out);
bool find_function_id(query *q, const char *parameter_name, const char *given, uint32_t *out);

#endif
