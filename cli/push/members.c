#include "cli/push/members.h"

#include "common/memory.h"
#include "formats/container/archive.h"

#include <stdlib.h>

static ph_source *add_source(ph_members *members, char *path)
{
    ph_source *source = must_have(calloc(1, sizeof *source));
    *source = (ph_source){.path = path, .is_member = true};
    PH_APPEND(members, source);
    return source;
}

static void keep_first(ph_members *members, size_t count)
{
    while (members->count > count) {
        ph_source_clear(members->items[--members->count]);
        free(members->items[members->count]);
    }
}

/* All are read before any is sent, so that a damaged archive adds nothing. */
static void unpack(ph_members *members, const char *path, const void *data, size_t size)
{
    size_t before = members->count;
    ph_archive *archive;
    ph_archive_member member;
    ph_error error = {.message = "no files in this archive (hidden ones are skipped)"};
    ph_status status = ph_archive_open(data, size, NULL, &archive, &error);
    while (status == PH_OK && (status = ph_archive_next(archive, &member, &error)) == PH_OK &&
           member.path) {
        ph_source *source = add_source(members, ph_sprintf("%s(%s)", path, member.path));
        ph_put_bytes(&source->content, member.data, member.size);
        must(!source->content.failed);
    }
    ph_archive_close(archive);
    if (status != PH_OK || members->count == before) {
        keep_first(members, before);
        add_source(members, must_have(strdup(path)))->problem = must_have(strdup(error.message));
    }
}

bool ph_members_add(ph_members *members, const char *path, const ph_body *body)
{
    const void *data = ph_body_map(body);
    bool is_archive = data && ph_is_archive(data, body->size);
    if (is_archive)
        unpack(members, path, data, body->size);
    ph_body_unmap(body, data);
    return is_archive;
}

void ph_members_clear(ph_members *members)
{
    keep_first(members, 0);
    free((void *)members->items);
}
