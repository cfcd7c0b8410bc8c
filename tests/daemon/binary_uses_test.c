/* binary_uses_test.c: a message from the fleet may name anything, unlike a pushed file. */
#include "daemon/store/append.h"
#include "formats/read.h"
#include "support/expect.h"

#include <criterion/criterion.h>

static failure_code refusal_of(const char *text)
{
    ph_fragment read;
    failure why = {0};
    cr_assert_eq(ph_fragment_read(text, strlen(text), NULL, &read, &why.error), PH_OK, "%s",
                 why.error.message);
    parsed_fragment fragment = {.to.method = PH_METHOD_SOFTWARE, .tables = read.profile};
    fragment_set_samples(&fragment, ph_encode_samples(fragment.tables));
    fragment_find_addresses(&fragment, &why);
    fragment_clear(&fragment);
    return why.code;
}

Test(binary_uses, the_names_of_address_records_have_no_other_use)
{
    expect_count(refusal_of("<addresses> T abcd 0 app:1:0\n"), FAIL_NONE);
    expect_count(refusal_of("<addresses> nonsense:1:0\n"), FAIL_BAD_FRAGMENT);
    expect_count(refusal_of("<addresses> T abcd 0 app:1:0\n 1: 1 f:1\n"), FAIL_BAD_FRAGMENT);
    expect_count(refusal_of("f:1:0\n 1: <addresses> T abcd 0 app:1\n  1: 1\n"), FAIL_BAD_FRAGMENT);
    expect_count(refusal_of("[<addresses> T abcd 0 app:1 @ f]:1:0\n 1: 1\n"), FAIL_BAD_FRAGMENT);
}
