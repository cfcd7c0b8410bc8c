#include "daemon/fixture.h"

#include "daemon/runtime/log.h"
#include "formats/read.h"

static void close_store(void *self)
{
    store_close(self);
}

store *store_new(uint64_t dictionary_budget)
{
    log_set_level(LEVEL_ERROR);
    const char *path = temp_path("store.db");
    store *self = keep_new(sizeof *self);
    failure why;
    cr_assert(store_open(self, path, dictionary_budget, &why), "%s", why.error.message);
    return keep_with(self, close_store);
}

static void close_reader(void *db)
{
    db_close(db);
}

database *reader_of(const store *written)
{
    database *db = keep_new(sizeof *db);
    db_open_early(db, written->db.path);
    return keep_with(db, close_reader);
}

static void clear_fragment(void *fragment)
{
    fragment_clear(fragment);
}

static parsed_fragment *fragment_from(blob file, fragment_labels labels)
{
    ph_fragment read;
    ph_error err;
    cr_assert_eq(ph_fragment_read(file.data, file.size, NULL, &read, &err), PH_OK, "%s",
                 err.message);
    int64_t start = FIRST_DAY + labels.hour * PH_HOUR;
    parsed_fragment *fragment = keep_new(sizeof *fragment);
    *fragment = (parsed_fragment){.to = {"app", labels.build ? labels.build : "default",
                                         labels.workload ? labels.workload : "default", start,
                                         start * 1000, labels.method},
                                  .received = start,
                                  .fragments = 1,
                                  .tables = read.profile,
                                  .amount.observations = labels.observations};
    fragment_set_samples(fragment, ph_encode_samples(read.profile));
    return keep_with(fragment, clear_fragment);
}

parsed_fragment *fragment_of(const char *text, fragment_labels labels)
{
    return fragment_from(blob_of(text), labels);
}

uint64_t store_text(store *into, const char *text, fragment_labels labels)
{
    return store_file(into, blob_of(text), labels);
}

uint64_t store_file(store *into, blob file, fragment_labels labels)
{
    appender run = {0};
    append_outcome outcome;
    failure why;
    into->max_series = UINT64_MAX;
    store_begin(into);
    bool appended = store_append(into, &run, fragment_from(file, labels), &outcome, &why);
    appender_finish(into, &run);
    cr_assert(appended && store_commit(into, &why), "%s", why.error.message);
    return outcome.seq;
}

static void clear_selection(void *selection)
{
    ph_selection_clear(selection);
}

const ph_selection *selection_with(const char *const *pairs)
{
    ph_selection *selection = keep_new(sizeof *selection);
    *selection = ph_selection_of("app");
    for (; pairs && *pairs; pairs += 2)
        cr_assert_null(ph_selection_set(selection, pairs[0], pairs[1], FIRST_DAY));
    return keep_with(selection, clear_selection);
}

static bool collect(void *buffer, const void *data, size_t size)
{
    ph_put_bytes(buffer, data, size);
    return true;
}

const char *text_of_profile(const ph_profile *profile)
{
    ph_buffer text = {0};
    ph_error err = {0};
    if (ph_profile_write(profile, PH_FORMAT_TEXT, 0, collect, &text, &err) != PH_OK)
        ph_put_string(&text, err.message);
    return keep_buffer(&text).data;
}
