/* lists.c: the input list, the symbol list and the remapping file of `profhub merge`. */
#include "cli/merge/lists.h"

#include "checks.h"
#include "common/memory.h"
#include "targets.h"

#include <inttypes.h>

static bool is_accepted(ph_status status, const ph_error *err)
{
    if (status != PH_OK) {
        check_refusal(status, err);
        CHECK(err->line);
    }
    return status == PH_OK;
}

static void put_paths(ph_buffer *out, const ph_weighted_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        CHECK(paths->items[i].weight && *paths->items[i].path);
        ph_put_format(out, "%" PRIu64 ",%s\n", paths->items[i].weight, paths->items[i].path);
    }
}

void fuzz_input_list(ph_cursor input)
{
    ph_weighted_paths paths = {0}, again = {0};
    ph_buffer text = {0}, text_again = {0};
    ph_error err;
    if (is_accepted(ph_parse_input_list(input, &paths, &err), &err)) {
        put_paths(&text, &paths);
        /* A weight may take a line past the limit. */
        if (ph_parse_input_list(ph_cursor_over(text.data, text.size), &again, &err) == PH_OK) {
            put_paths(&text_again, &again);
            CHECK(same_bytes(&text, &text_again));
        } else {
            CHECK(strstr(err.message, "over the limit"));
        }
    }
    ph_buffer_clear(&text);
    ph_buffer_clear(&text_again);
    ph_weighted_paths_clear(&paths);
    ph_weighted_paths_clear(&again);
}

/* Returns the number of symbols that the profile has once it is written and read. */
static size_t check_readable(const ph_profile *profile)
{
    ph_buffer file = {0};
    ph_profile *again = ph_profile_new();
    CHECK(put_profile(&file, profile, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST));
    CHECK(ph_profile_add(again, file.data, file.size, NULL, NULL) == PH_OK);
    CHECK(ph_profile_samples(again) == ph_profile_samples(profile));
    size_t symbols = again->symbols.count;
    ph_profile_free(again);
    ph_buffer_clear(&file);
    return symbols;
}

void fuzz_symbol_list(ph_cursor input)
{
    ph_profile *profile = profile_from("main:1:1\n 1: 1\n");
    ph_error err;
    if (is_accepted(ph_parse_symbol_list(input, &profile->symbols, &err), &err))
        CHECK(check_readable(profile) == profile->symbols.count);
    ph_profile_free(profile);
}

void fuzz_renaming(ph_cursor input)
{
    ph_renaming renaming = {0};
    ph_error err;
    if (is_accepted(ph_parse_renaming(input, &renaming, &err), &err)) {
        ph_profile *renamed, *profile = profile_from("f:9:1\n 1: 4 g:3 h:1\n 2: g:2\n  1: 2\n"
                                                     " 2: h:3\n  1: f:3\n   1: 3\ng:5:2\n 1: 5\n");
        CHECK(ph_profile_rename(profile, &renaming, &renamed, NULL) == PH_OK);
        CHECK(ph_profile_samples(renamed) == ph_profile_samples(profile));
        check_readable(renamed);
        ph_profile_free(renamed);
        ph_profile_free(profile);
    }
    ph_renaming_clear(&renaming);
}
