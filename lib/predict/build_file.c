#include "predict/build_file.h"

#include "base/error.h"

enum { PIECE_SIZE = 64 << 10 };

ph_name_fit ph_name_fit_in(const ph_name *name, ph_name_syntax can_hold)
{
    /* An MD5 profile that went through the text format has its hashes for names. */
    uint64_t hash = 0;
    if (!name->text || ph_count_parse(name->text, name->length, &hash))
        return PH_NAME_HASHED;
    return name->length && can_hold(name) ? PH_NAME_FITS : PH_NAME_UNWRITABLE;
}

bool ph_build_file_admit(ph_build_file *file, const ph_name *first, const ph_name *second,
                         ph_name_syntax can_hold)
{
    uint64_t worst =
        ph_count_max(ph_name_fit_in(first, can_hold), ph_name_fit_in(second, can_hold));
    file->hashed += worst == PH_NAME_HASHED;
    file->unwritable += worst == PH_NAME_UNWRITABLE;
    return worst == PH_NAME_FITS;
}

static const char *blame_names(const ph_build_file *file, const char *otherwise)
{
    if (file->hashed)
        return "the file needs names, and the profile has only MD5 hashes for these functions; "
               "push a fragment that spells them";
    return file->unwritable ? "every entry has a name that the file's syntax cannot hold"
                            : otherwise;
}

ph_status ph_build_file_send(const ph_build_file *file, ph_line_printer print, const void *source,
                             const char *why_empty, ph_error *err)
{
    if (!file->lines)
        return ph_fail(err, PH_EUNSUPPORTED, "nothing to write: %s", blame_names(file, why_empty));

    ph_buffer piece = {0};
    ph_status status = PH_OK;
    for (size_t i = 0; i < file->lines && status == PH_OK; i++) {
        print(&piece, source, i);
        ph_put_string(&piece, "\n");
        if (piece.failed) {
            status = ph_fail_memory(err);
        } else if (piece.size >= PIECE_SIZE || i + 1 == file->lines) {
            if (!file->sink(file->closure, piece.data, piece.size))
                status = ph_fail(err, PH_EIO, "the output was not taken");
            piece.size = 0;
        }
    }
    ph_buffer_clear(&piece);
    return status;
}

bool ph_instance_is_inline(const ph_node *instance)
{
    return instance &&
           (instance->parent || instance->attributes & (PH_WAS_INLINED | PH_SHOULD_INLINE));
}
