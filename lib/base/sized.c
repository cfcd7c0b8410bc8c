#include "base/sized.h"

#include "base/error.h"

static void copy_fields(void *to, size_t to_size, const void *from, size_t from_size)
{
    size_t shared = to_size < from_size ? to_size : from_size;
    if (shared > sizeof(size_t))
        memcpy((size_t *)to + 1, (const size_t *)from + 1, shared - sizeof(size_t));
}

ph_status ph_sized_read(void *ours, size_t our_size, const void *theirs, ph_error *err)
{
    if (!theirs)
        return PH_OK;
    size_t their_size = *(const size_t *)theirs;
    if (their_size < sizeof(size_t))
        return ph_fail(err, PH_EUNSUPPORTED,
                       "the options' size field is not set: set it to the sizeof of the struct");
    for (size_t i = our_size; i < their_size; i++) {
        if (((const unsigned char *)theirs)[i])
            return ph_fail(err, PH_EUNSUPPORTED,
                           "an option is set that this version of libprofhub does not have");
    }
    copy_fields(ours, our_size, theirs, their_size);
    return PH_OK;
}

void ph_sized_write(void *theirs, const void *ours, size_t our_size)
{
    if (!theirs)
        return;
    size_t their_size = *(size_t *)theirs;
    copy_fields(theirs, their_size, ours, our_size);
    if (their_size > our_size)
        memset((char *)theirs + our_size, 0, their_size - our_size);
}
