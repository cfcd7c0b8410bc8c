/* names.h: functions, contexts and locations as people write them. */
#ifndef PH_CLI_OUTPUT_NAMES_H
#define PH_CLI_OUTPUT_NAMES_H

#include "cli/output/units.h"

#include <profhub/profile.h>

#include <json.h>

/* Call before showing a reply, which may be NULL. Its kind says whether a location is a line
 * offset, which can be negative, or a probe's number. */
void ph_locations_follow(json_object *reply);

/* The object's "location". */
ph_location ph_member_location(json_object *object);

/* The same as file:line if the object has those, and else as an offset, where one that has wrapped,
 * such as 65501, becomes -35. Any discriminator follows a dot. Returns a string to free(). */
char *ph_readable_location(json_object *object);

/* Demangles a function or context, and shows its call sites as above. Returns a string to free().
 */
char *ph_readable_name(const char *spelled);

/* Widens a range of frames, which count from 0 at the outermost, to hold those in which two spelled
 * contexts differ. A function is one frame. */
void ph_widen_to_differing_frames(const char *a, const char *b, size_t *first, size_t *last);

/* That range of a context, as it is spelled. Returns a string to free(). */
char *ph_spelled_frames(const char *spelled, size_t first, size_t last);

#endif
