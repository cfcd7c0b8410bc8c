/* archive_test.c: moving deltas from the journal into the archive. */
#include "daemon/fixture.h"
#include "daemon/store/deltas.h"
#include "daemon/store/sql.h"

static bool same_bytes(ph_cursor a, ph_cursor b)
{
    return ph_cursor_left(&a) == ph_cursor_left(&b) && memcmp(a.at, b.at, ph_cursor_left(&a)) == 0;
}

static bool expect_delta(void *closure, const stored_delta *found)
{
    const stored_delta *wanted = closure;
    cr_assert(same_bytes(found->ids, wanted->ids) && same_bytes(found->samples, wanted->samples));
    return true;
}

Test(archive, a_large_delta_takes_several_steps_and_can_be_read_after_each)
{
    store *self = store_new(0);
    database *db = &self->db;
    ph_buffer samples = {0};
    for (uint64_t i = 0; samples.size < 17 << 20; i++)
        ph_put_u64(&samples, i / 1000);
    const size_t sizes[] = {0, 100, samples.size};
    for (size_t i = 0; i < PH_LENGTH(sizes); i++) {
        stored_delta delta = {i + 1, ph_cursor_over("ids", 3),
                              ph_cursor_over(samples.data, sizes[i])};
        delta_archiver archiver = {0};
        size_t steps = 0;
        store_begin(self);
        delta_write(db, &delta);
        for (uint64_t freed = 0; !freed && db_ok(db); steps++) {
            freed = delta_archive_some(db, &archiver, delta.seq);
            cr_assert(delta_visit(db, delta.seq, expect_delta, &delta));
        }
        cr_assert_eq(steps > 3, sizes[i] == samples.size);
        cr_assert_eq(db_number(db, "SELECT count(*) FROM journal") + archiver.seq, 0);
        cr_assert(store_commit(self, &(failure){0}));
    }
    ph_buffer_clear(&samples);
}
