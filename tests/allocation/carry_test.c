/* carry_test.c: carrying a profile that runs out of memory says so, and leaks nothing. */
#include "allocation/faults.h"
#include "support/bodies.h"
#include "support/moves.h"
#include "transform/carry.h"
#include "unit/samples.h"

#include <criterion/criterion.h>

typedef struct {
    const ph_profile *source;
    ph_buffer encoded;
    ph_profile *result;
} job;

static ph_status read_and_carry(void *closure, ph_error *err)
{
    job *j = closure;
    ph_line_moves moves;
    ph_status status =
        ph_line_moves_read(ph_cursor_over(j->encoded.data, j->encoded.size), &moves, err);
    if (status == PH_OK)
        status = ph_profile_carry(j->source, &moves, &j->result, &(ph_carry_report){0}, err);
    ph_line_moves_clear(&moves);
    return status;
}

static uint64_t finish(void *closure, ph_status status)
{
    job *j = closure;
    uint64_t sum = status == PH_OK ? fingerprint(j->result) : 0;
    ph_profile_free(j->result);
    j->result = NULL;
    return sum;
}

Test(carry, fails_cleanly_without_memory)
{
    job j = {0};
    ph_line_moves_put(&j.encoded,
                      moves_of(MOVES(EDITED("main", {1, 9, 3}), EDITED("serve", {0, 1, 2}),
                                     RENAMED("parse", "scan"), GONE("emit"))));
    for (size_t i = 0; i < PH_LENGTH(all_samples); i++) {
        j.source = body_parse(blob_of(all_samples[i]));
        cr_expect(fail_each_allocation(&(operation){"carry", &j, NULL, read_and_carry, finish}));
    }
    ph_buffer_clear(&j.encoded);
}
