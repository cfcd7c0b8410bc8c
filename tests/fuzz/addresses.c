/* addresses.c: the address file, and the records that are made of it. */
#include "addresses/file.h"
#include "addresses/records.h"
#include "checks.h"
#include "formats/read.h"
#include "targets.h"

/* As the writer takes them, and without the binaries that have nothing, which records leave out. */
static void put_file(ph_buffer *out, const ph_addresses *read, ph_cursor converted)
{
    ph_addresses copy = {0};
    for (size_t i = 0; i < read->count; i++) {
        const ph_binary_addresses *binary = &read->items[i];
        for (ph_trace_kind kind = 0; kind < PH_TRACE_KINDS; kind++) {
            CHECK(!binary->traces[kind].count ||
                  (kind == PH_CONVERTED_TRACES) == (ph_cursor_left(&converted) > 0));
            for (size_t k = 0; k < binary->traces[kind].count; k++) {
                ph_binary_addresses *own =
                    ph_addresses_binary(&copy, binary->build_id, binary->name);
                CHECK(own && ph_traces_add(&own->traces[kind == PH_HITS ? PH_HITS : PH_TRACES],
                                           binary->traces[kind].items[k]));
            }
        }
    }
    ph_addresses_sort(&copy);
    ph_address_file_put(out, &copy, converted);
    ph_addresses_clear(&copy);
}

static void check_same(const ph_buffer *wanted, ph_addresses *addresses, ph_cursor converted)
{
    ph_buffer found = {0};
    put_file(&found, addresses, converted);
    CHECK(same_bytes(&found, wanted));
    ph_buffer_clear(&found);
    ph_addresses_clear(addresses);
}

static void check_round_trips(const ph_addresses *addresses, ph_cursor converted)
{
    ph_buffer written = {0};
    put_file(&written, addresses, converted);
    ph_addresses again = {0};
    ph_cursor converted_again;
    CHECK(ph_address_file_read(ph_cursor_over(written.data, written.size), &again, &converted_again,
                               NULL) == PH_OK);
    check_same(&written, &again, converted_again);

    ph_profile *records = ph_profile_new();
    CHECK(ph_addresses_to_records(addresses, records) == PH_OK);
    CHECK(ph_addresses_from_records(records, &again) == PH_OK);
    check_same(&written, &again, converted);
    ph_profile_free(records);
    ph_buffer_clear(&written);
}

void fuzz_addresses(ph_cursor input)
{
    ph_addresses addresses = {0};
    ph_cursor converted;
    ph_error err;
    ph_status status = ph_address_file_read(input, &addresses, &converted, &err);
    if (status == PH_OK)
        check_round_trips(&addresses, converted);
    else
        check_refusal(status, &err);
    ph_addresses_clear(&addresses);
    if (status != PH_OK)
        return;

    /* As a push reads it. Only the converted profile can still be at fault. */
    ph_fragment fragment;
    status =
        ph_fragment_read_with_addresses(input.at, ph_cursor_left(&input), NULL, &fragment, &err);
    if (status != PH_OK) {
        CHECK(ph_cursor_left(&converted));
        check_refusal(status, &err);
    }
    ph_profile_free(fragment.profile);
}
