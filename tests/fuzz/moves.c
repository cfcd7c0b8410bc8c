/* moves.c: the body of a carried export, applied to each sample profile. */
#include "checks.h"
#include "targets.h"

#include "proto/build_moves.h"
#include "tests/unit/samples.h"
#include "transform/carry.h"

#include <stdlib.h>

static void carry_sample(const char *text, const ph_line_moves *moves)
{
    ph_profile *profile = profile_from(text);
    ph_profile *carried;
    ph_carry_report report = {0};
    CHECK(ph_profile_carry(profile, moves, &carried, &report, NULL) == PH_OK);
    CHECK(ph_profile_samples(carried) <= ph_carry_report_total(&report));
    ph_buffer file = {0};
    put_profile(&file, carried, PH_FORMAT_EXTBINARY, 0);
    analyse(carried);
    ph_buffer_clear(&file);
    ph_profile_free(carried);
    ph_profile_free(profile);
}

static void carry_samples(ph_cursor encoded)
{
    ph_line_moves moves;
    ph_error err;
    ph_status status = ph_line_moves_read(encoded, &moves, &err);
    if (status != PH_OK)
        check_refusal(status, &err);
    for (size_t i = 0; status == PH_OK && i < PH_LENGTH(all_samples); i++)
        carry_sample(all_samples[i], &moves);
    ph_line_moves_clear(&moves);
}

/* The input is also tried as one build's moves, which have no size for a mutation to falsify. */
void fuzz_moves(ph_cursor input)
{
    ph_build_moves_list builds;
    ph_error err;
    ph_status status = ph_build_moves_split(input, &builds, &err);
    if (status != PH_OK)
        check_refusal(status, &err);
    carry_samples(status == PH_OK ? builds.items[0].moves : input);
    free(builds.items);
}
