/* graphs.c: encoded control-flow graphs, and the analyses of those that decode. */
#include "checks.h"
#include "targets.h"

#include "cfg/encoding.h"
#include "proto/blocks.h"
#include "query/sampled_blocks.h"
#include "tests/unit/samples.h"

#include <stdlib.h>

static void check_round_trip(const ph_cfg *cfg)
{
    ph_buffer first = {0}, second = {0};
    ph_put_cfg(&first, cfg);
    ph_cursor bytes = ph_cursor_over(first.data, first.size);
    CHECK(ph_get_varint(&bytes) > 0);
    ph_cfg again;
    CHECK(ph_cfg_decode(bytes, &again, NULL) == PH_OK);
    ph_put_cfg(&second, &again);
    CHECK(same_bytes(&first, &second));
    ph_cfg_clear(&again);
    ph_buffer_clear(&first);
    ph_buffer_clear(&second);
}

static void report_and_clear(ph_blocks *blocks)
{
    enum { TOP = 2 };
    for (size_t i = 0; i < blocks->cfg->edges.count; i++)
        CHECK(blocks->odds[i].probability <= PH_CERTAIN);
    json_object *reply = new_object();
    append_blocks(put_array(reply, "functions"), blocks, TOP);
    json_object_put(reply);
    ph_blocks_clear(blocks);
}

static bool has_no_graph(void *closure, uint64_t guid)
{
    (void)closure;
    (void)guid;
    return false;
}

static void join_with_samples(const ph_cfg *cfg, const char *sample)
{
    ph_profile *profile = profile_from(sample);
    ph_subject subject;
    if (ph_subject_find(profile, cfg->name, &subject, NULL) == PH_OK) {
        ph_blocks blocks;
        CHECK(ph_blocks_join(profile, &subject, cfg, PH_RULES_LLVM22, &blocks));
        report_and_clear(&blocks);
    }
    ph_estimated_calls calls = {0};
    CHECK(ph_calls_estimate(profile, cfg, has_no_graph, NULL, &calls));
    ph_estimated_calls_settle(&calls);
    free(calls.items);
    ph_profile_free(profile);
}

static void analyse_graph(const ph_cfg *cfg)
{
    for (ph_rules rules = PH_RULES_LLVM22; rules <= PH_RULES_CLASSIC; rules++) {
        ph_blocks blocks = {cfg, cfg->has_entry_count, .entry_count = cfg->entry_count};
        CHECK(ph_blocks_compute(&blocks, rules));
        report_and_clear(&blocks);
    }
    if (cfg->scopes.count)
        join_with_samples(cfg, all_samples[cfg->entry_count % PH_LENGTH(all_samples)]);
}

/* Analyses the graph if it was decoded, and clears it. */
static bool take_graph(ph_status status, ph_cfg *cfg, const ph_error *err)
{
    if (status == PH_OK) {
        check_round_trip(cfg);
        analyse_graph(cfg);
    } else {
        check_refusal(status, err);
    }
    ph_cfg_clear(cfg);
    return status == PH_OK;
}

/* A file, or else one graph as it is stored, which has no size for a mutation to falsify. */
void fuzz_cfg(ph_cursor input)
{
    ph_cfg_file file;
    ph_cfg cfg;
    ph_cursor bytes;
    ph_error err;
    if (ph_cfg_file_open(&file, input.at, ph_cursor_left(&input), &err) != PH_OK) {
        take_graph(ph_cfg_decode(input, &cfg, &err), &cfg, &err);
        return;
    }
    for (bool valid = true; valid && ph_cursor_left(&file.rest);)
        valid = take_graph(ph_cfg_file_next(&file, &cfg, &bytes, &err), &cfg, &err);
}
