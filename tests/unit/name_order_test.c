/* Sorting names a word at a time agrees with comparing them. */
#include "model/name_order.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>

enum { NAMES = 3000, LONGEST = 300 };

Test(name_order, hashes_and_spellings_with_common_starts_of_any_length)
{
    random_source source = {1};
    ph_names names = {0};
    while (names.count < NAMES) {
        char text[LONGEST];
        size_t length = 1 + random_below(&source, LONGEST);
        memset(text, 'm', length);
        for (uint64_t n = random_below(&source, 3); n > 0; n--)
            text[random_below(&source, length)] = "az\xc3"[random_below(&source, 3)];
        uint32_t id =
            random_below(&source, 8)
                ? ph_names_intern(&names, text, length)
                : ph_names_intern_guid(&names, random_below(&source, UINT64_MAX), NULL, 0);
        if (id == PH_NONE)
            cr_assert_fail("out of memory");
    }
    uint32_t ids[NAMES];
    for (uint32_t id = 0; id < NAMES; id++)
        ids[id] = id;
    cr_assert(ph_names_sort(&names, ids, NAMES));
    for (size_t i = 1; i < NAMES; i++) {
        if (ph_name_compare(&names.items[ids[i - 1]], &names.items[ids[i]]) >= 0)
            cr_assert_fail("name %zu is out of order", i);
    }
    ph_names_clear(&names);
}
