/* fit.c: cutting a profile down to a size. Only writing it tells its size, so this bisects. */
#include "analysis/rewrite/rewrite.h"
#include "formats/write.h"

#include <inttypes.h>

static bool take_room(void *room, const void *data, size_t size)
{
    (void)data;
    return !__builtin_sub_overflow(*(uint64_t *)room, size, (uint64_t *)room);
}

static void keep_first(ph_profile *profile, const ph_writer *order, size_t count)
{
    while (profile->records > count)
        ph_profile_hide_record(profile, order->records.items[profile->records - 1]->context);
    while (profile->records < count)
        ph_profile_show_record(profile, (ph_node *)order->records.items[profile->records]);
}

ph_status ph_profile_fit(ph_profile *profile, ph_format format, unsigned write_options,
                         uint64_t max_size, ph_kept *kept, ph_error *err)
{
    ph_writer order = {.profile = profile, .err = err};
    ph_status status = ph_writer_prepare(&order);
    size_t all = order.records.count;
    size_t fits = 0;
    for (size_t count = all, too_many = all + 1; status == PH_OK && count > fits;
         count = fits + (too_many - fits) / 2) {
        uint64_t room = max_size;
        keep_first(profile, &order, count);
        status = ph_profile_write(profile, format, write_options, take_room, &room, err);
        *(status == PH_OK ? &fits : &too_many) = count;
        status = status == PH_EIO ? PH_OK : status;
    }
    if (status == PH_OK && !fits && all)
        status = ph_fail(err, PH_EUNSUPPORTED,
                         "not even the hottest record fits in %" PRIu64 " bytes", max_size);
    if (status == PH_OK) {
        keep_first(profile, &order, fits);
        *kept = (ph_kept){fits, ph_profile_samples(profile)};
    }
    ph_writer_release(&order);
    return status;
}
