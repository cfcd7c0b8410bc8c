/* Graphs as bytes, whole and damaged. */
#include "cfg/encoding.h"
#include "support/expect.h"
#include "support/opt_comparison.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static ph_block blocks[] = {
    {"entry",
     PH_ENDS_BRANCH,
     PH_TESTS_ONE_BIT,
     PH_TEST_SLT,
     PH_WITH_ONE,
     0,
     {0, 2},
     {0, 2},
     {0, 0}},
    {"",
     PH_ENDS_SWITCH,
     PH_HAS_WEIGHTS | PH_HAS_HEADER_WEIGHT,
     0,
     0,
     UINT64_MAX,
     {2, 3},
     {2, 0},
     {0, 1}},
    {"try", PH_ENDS_INVOKE, PH_HAS_COLD_CALL, 0, 0, 0, {5, 2}, {2, 0}, {1, 1}},
    {"pad", PH_ENDS_UNREACHABLE, PH_IS_EXCEPTION_PAD, 0, 0, 0, {7, 0}, {2, 0}, {2, 0}},
    {"done", PH_ENDS_OTHER, 0, 0, 0, 0, {7, 0}, {2, 0}, {2, 0}}};
static ph_cfg_edge edges[] = {{1, 0, 1, false},          {2, 0, 3, true},  {1, 7, 0, false},
                              {2, UINT32_MAX, 2, false}, {4, 0, 6, false}, {1, 0, 4, false},
                              {3, 0, 5, false}};
static ph_scope scopes[] = {{"outer", {0, 0, 0}}, {"inner", {0, 3, 2}}};
static ph_sample_point sample_points[] = {{{0, 1, 0}, 11, 0}, {{1, 65535, 300}, 0, 4}};
static ph_cfg_call calls[] = {{"direct", {1, 2, 3}, true, false, 0},
                              {"target", {0, 0, 0}, false, true, 900}};

#define ALL_OF(array) {array, PH_LENGTH(array), 0}

static const ph_cfg sample = {.name = "outer",
                              .has_entry_count = true,
                              .entry_count = 1000,
                              .blocks = ALL_OF(blocks),
                              .edges = ALL_OF(edges),
                              .scopes = ALL_OF(scopes),
                              .sample_points = ALL_OF(sample_points),
                              .calls = ALL_OF(calls)};

static blob encode(const ph_cfg *cfg)
{
    ph_buffer file = {0};
    ph_put_string(&file, PH_CFG_MAGIC);
    ph_put_cfg(&file, cfg);
    return keep_buffer(&file);
}

/* From memory of just that size, so that a sanitizer sees a read past its end. */
static bool decode(const void *data, size_t size, ph_cfg *out)
{
    void *exact = memcpy(keep_with(malloc(size + !size), free), data, size);
    ph_cfg_file file;
    ph_error err = {0};
    *out = (ph_cfg){0};
    ph_status status = ph_cfg_file_open(&file, exact, size, &err);
    if (status == PH_OK)
        status = ph_cfg_file_next(&file, out, &(ph_cursor){0}, &err);
    if (status != PH_OK && (status != PH_EFORMAT || !err.has_offset || err.offset > size))
        fail_test("status %d without a place: %s", status, err.message);
    return status == PH_OK;
}

Test(cfg_encoding, keeps_every_field)
{
    blob file = encode(&sample);
    ph_cfg read;
    cr_assert(decode(file.data, file.size, &read));
    expect_same(encode(&read), file);
    expect_count(read.blocks.items[1].header_weight, UINT64_MAX);
    expect_count(read.blocks.items[2].edges.first, 5);
    expect_count(read.edges.items[1].use_rank, 3);
    cr_expect(read.edges.items[1].unlikely);
    expect_text(read.calls.items[1].callee, "target");
    ph_cfg_clear(&read);
}

Test(cfg_encoding, refuses_a_file_cut_anywhere)
{
    blob file = encode(&sample);
    for (size_t size = 0; size < file.size; size++) {
        ph_cfg read;
        cr_expect_not(decode(file.data, size, &read), "cut at %zu", size);
        ph_cfg_clear(&read);
    }
}

static bool is_sound(const ph_cfg *cfg)
{
    bool sound = cfg->blocks.count > 0;
    for (size_t i = 0; i < cfg->scopes.count; i++)
        sound &= i == 0 || cfg->scopes.items[i].site.scope < i;
    for (size_t i = 0; i < cfg->sample_points.count; i++)
        sound &= cfg->sample_points.items[i].place.scope < cfg->scopes.count;
    for (const ph_cfg_call *call = cfg->calls.items; call < cfg->calls.items + cfg->calls.count;
         call++)
        sound &= !call->has_place || call->place.scope < cfg->scopes.count;
    for (size_t i = 0; i < cfg->edges.count; i++)
        sound &= cfg->edges.items[i].target > 0 && cfg->edges.items[i].target < cfg->blocks.count;
    for (ph_rules rules = PH_RULES_LLVM22; sound && rules <= PH_RULES_CLASSIC; rules++) {
        const ph_odds *odds = odds_of(cfg, rules);
        for (size_t i = 0; i < cfg->edges.count; i++)
            sound &= odds[i].probability <= PH_CERTAIN;
    }
    return sound;
}

Test(cfg_encoding, any_changed_byte_is_refused_or_gives_a_sound_graph)
{
    blob file = encode(&sample);
    size_t refused = 0, accepted = 0;
    for (size_t at = 0; at < file.size; at++) {
        char *damaged = memcpy(keep_new(file.size), file.data, file.size);
        for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
            ph_cfg read;
            damaged[at] = (char)byte;
            if (!decode(damaged, file.size, &read))
                refused++;
            else if (is_sound(&read))
                accepted++;
            else
                fail_test("%#x at byte %zu gives an unsound graph", byte, at);
            ph_cfg_clear(&read);
        }
    }
    cr_expect_gt(refused, 0);
    cr_expect_gt(accepted, file.size);
}
