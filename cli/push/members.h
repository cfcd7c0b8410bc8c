/* members.h: an archive among the files to push, which stands for its members as a directory does.
 */
#ifndef PH_CLI_PUSH_MEMBERS_H
#define PH_CLI_PUSH_MEMBERS_H

#include "cli/push/sources.h"
#include "cli/system/body.h"

typedef PH_ARRAY(ph_source *) ph_members;

/* False if the body is no tar or zip archive. Otherwise it adds all members, or else one source
 * with the archive's problem. */
bool ph_members_add(ph_members *members, const char *path, const ph_body *body);

void ph_members_clear(ph_members *members);

#endif
