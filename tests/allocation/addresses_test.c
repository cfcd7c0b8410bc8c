/* addresses_test.c: from an address file to records and back, without enough memory. */
#include "addresses/file.h"
#include "addresses/records.h"
#include "allocation/faults.h"
#include "base/error.h"
#include "formats/read.h"
#include "support/scope.h"

#include <criterion/criterion.h>

typedef struct {
    const char *text;
    uint64_t hash;
} round_trip;

static ph_status read_and_write(void *closure, ph_error *err)
{
    round_trip *trip = closure;
    ph_fragment read;
    ph_status status =
        ph_fragment_read_with_addresses(trip->text, strlen(trip->text), NULL, &read, err);
    if (status != PH_OK)
        return status;
    ph_addresses addresses = {0};
    ph_buffer out = {0};
    status = ph_addresses_from_records(read.profile, &addresses);
    if (status == PH_OK) {
        ph_addresses_sort(&addresses);
        ph_address_file_put(&out, &addresses, ph_cursor_over(NULL, 0));
    }
    if (status != PH_OK || out.failed)
        status = ph_fail_memory(err);
    trip->hash = ph_profile_samples(read.profile);
    add_to_hash(&trip->hash, out.data, out.size);
    ph_buffer_clear(&out);
    ph_addresses_clear(&addresses);
    ph_profile_free(read.profile);
    return status;
}

static uint64_t take_hash(void *closure, ph_status status)
{
    if (status != PH_OK && status != PH_ENOMEM)
        fail_test("the file is refused");
    return ((round_trip *)closure)->hash;
}

Test(addresses, a_file_becomes_records_and_a_file_again)
{
    const char *traces = "profhub addresses 1\nbinary cd lib.so\nT 1 2 3 4\nbinary ab copy\n";
    for (int i = 40; i > 0; i--)
        traces = format("%sT %x %x 0 1\n", traces, i, i * 0x1000);
    const char *const endings[] = {"binary ab app\nS 5 6\nend\n", "converted 12\nf:7:1\n 1: 7\n"};
    for (size_t i = 0; i < PH_LENGTH(endings); i++) {
        round_trip trip = {.text = format("%s%s", traces, endings[i])};
        cr_expect_gt(
            fail_each_allocation(&(operation){endings[i], &trip, NULL, read_and_write, take_hash}),
            0);
    }
}
