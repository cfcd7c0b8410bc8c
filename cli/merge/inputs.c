/* inputs.c: only reading a file shows that it is an archive. So archives are passed over in the
 * first round, and then each has a round of its own, in which its members are the inputs. */
#include "cli/merge/inputs.h"

#include "base/error.h"
#include "cli/output/message.h"
#include "cli/output/progress.h"
#include "cli/push/members.h"
#include "cli/system/input.h"
#include "common/memory.h"
#include "export/merge_files.h"
#include "formats/container/archive.h"
#include "model/merge.h"

#include <stdlib.h>

/* What reading an input has shown. There may be millions of these. */
typedef struct {
    size_t size;
    ph_body *archive; /* NULL for any other file; loaded only if it cannot be read again */
} finding;

typedef struct {
    const ph_input *files;
    size_t count;
    const ph_members *members; /* that the files stand for; NULL in the first round */
    finding *findings;
} merge_round;

typedef struct {
    size_t threads;
    ph_failure_mode mode;
    ph_input_sum *sum;
    const merge_round *round;
    size_t expected; /* files, as far as is known */
    ph_names warnings_shown;
    const char *warning_about;
    bool has_complained;
} merger;

static const char *name_of(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

void ph_complain_of_file(const char *path, const char *label, const ph_error *why)
{
    if (why->line)
        ph_complain("%s:%zu: %s%s", name_of(path), why->line, label, why->message);
    else if (why->has_offset)
        ph_complain("%s: offset %zu: %s%s", name_of(path), why->offset, label, why->message);
    else
        ph_complain("%s: %s%s", name_of(path), label, why->message);
}

bool ph_inputs_add(ph_inputs *inputs, const char *path, uint64_t weight)
{
    ph_sources sources = {0};
    ph_sources_add(&sources, path);
    bool listed = true;
    for (size_t i = 0; i < sources.files.count; i++) {
        const ph_source *source = &sources.files.items[i];
        if (source->problem)
            ph_complain("%s: %s", source->path, source->problem);
        listed &= !source->problem;
        size_t size = strlen(source->path) + 1;
        char *copy = memcpy(must_have(ph_arena_alloc(&inputs->paths, size)), source->path, size);
        PH_APPEND(&inputs->files, (ph_input){copy, weight});
    }
    ph_sources_clear(&sources);
    return listed;
}

void ph_inputs_clear(ph_inputs *inputs)
{
    free(inputs->files.items);
    ph_arena_clear(&inputs->paths);
    *inputs = (ph_inputs){0};
}

static const char *read_file(const char *path, ph_buffer *content, finding *found)
{
    bool is_stream;
    const char *problem = ph_input_read_into(path, content, &is_stream);
    if (problem || !ph_is_archive(content->data, content->size))
        return problem;
    found->archive = must_have(calloc(1, sizeof *found->archive));
    if (is_stream) {
        *found->archive = (ph_body){.size = content->size, .memory = *content};
        *content = (ph_buffer){0};
    }
    return "the file is an archive";
}

static const char *read_member(const ph_source *member, ph_buffer *content)
{
    ph_put_bytes(content, member->content.data, member->content.size);
    return member->problem;
}

static ph_status load(void *closure, size_t index, ph_buffer *content, uint64_t *weight,
                      ph_error *err)
{
    const merge_round *round = ((const merger *)closure)->round;
    finding *found = &round->findings[index];
    const char *problem = round->members ? read_member(round->members->items[index], content)
                                         : read_file(round->files[index].path, content, found);
    found->size = content->size;
    *weight = round->files[index].weight;
    return problem ? ph_fail(err, PH_EIO, "%s", problem) : PH_OK;
}

/* As `push` does, this shows each warning for the first file that has it. */
static void warn(void *closure, const char *warning)
{
    merger *m = closure;
    size_t shown = m->warnings_shown.count;
    if (ph_names_intern(&m->warnings_shown, warning, strlen(warning)) >= shown)
        ph_complain("%s: warning: %s", name_of(m->warning_about), warning);
}

static void note_merged(void *closure, size_t index, const ph_read_report *report)
{
    merger *m = closure;
    /* Only the whole sum tells whether counts saturate. */
    ph_read_report own = *report;
    own.saturated = false;
    m->warning_about = m->round->files[index].path;
    ph_read_warnings(&own, warn, m);
    m->sum->files++;
    m->sum->bytes += m->round->findings[index].size;
    ph_progress_show(m->sum->files + m->sum->skipped, m->expected, m->sum->bytes);
}

static bool skip_bad(void *closure, size_t index, ph_status status, const ph_error *why)
{
    merger *m = closure;
    if (m->round->findings[index].archive)
        return true;
    /* Of two kinds, which is the bad one would depend on the order of the files. */
    bool skips = m->mode != PH_FAIL_ON_ANY && status != PH_EKIND;
    ph_complain_of_file(m->round->files[index].path, skips ? "warning: skipped: " : "", why);
    m->sum->skipped += skips;
    m->has_complained = !skips;
    return skips;
}

/* The caller frees the round's findings, and the profile, which is NULL after a failure. */
static ph_profile *run_round(merger *m, merge_round *round)
{
    round->findings = must_have(calloc(round->count + 1, sizeof *round->findings));
    m->round = round;
    const ph_merge_inputs inputs = {.count = round->count,
                                    .threads = m->threads,
                                    .closure = m,
                                    .load = load,
                                    .merged = note_merged,
                                    .skip_bad = skip_bad};
    ph_profile *profile;
    ph_error error;
    if (ph_merge_files(&inputs, &profile, &error) != PH_OK && !m->has_complained)
        ph_complain("%s", error.message);
    m->round = NULL;
    return profile;
}

static ph_profile *merge_members(merger *m, const ph_members *members, uint64_t weight)
{
    ph_input *files = must_have(calloc(members->count, sizeof *files));
    for (size_t i = 0; i < members->count; i++)
        files[i] = (ph_input){members->items[i]->path, weight};
    m->expected += members->count - 1;
    merge_round round = {files, members->count, .members = members};
    ph_profile *profile = run_round(m, &round);
    free(round.findings);
    free(files);
    return profile;
}

static bool add_archive(merger *m, const ph_input *archive, ph_body *body)
{
    ph_members members = {0};
    if ((!body->size && ph_body_load(body, archive->path)) ||
        !ph_members_add(&members, name_of(archive->path), body)) {
        ph_complain("%s: the file changed while it was being read", archive->path);
        return false;
    }
    ph_profile *part = merge_members(m, &members, archive->weight);
    ph_members_clear(&members);

    ph_error error;
    bool added = part && ph_profile_merge_without_undo(m->sum->profile, part, &error) == PH_OK;
    if (part && !added)
        ph_complain_of_file(archive->path, "", &error);
    ph_profile_free(part);
    return added;
}

bool ph_inputs_merge(const ph_inputs *inputs, size_t threads, ph_failure_mode mode,
                     ph_input_sum *out)
{
    *out = (ph_input_sum){0};
    merge_round first = {inputs->files.items, .count = inputs->files.count};
    merger m = {threads, mode, out, .expected = first.count};
    out->profile = run_round(&m, &first);
    bool merged = out->profile;
    for (size_t i = 0; i < first.count; i++) {
        ph_body *archive = first.findings[i].archive;
        if (!archive)
            continue;
        merged = merged && add_archive(&m, &first.files[i], archive);
        ph_body_clear(archive);
        free(archive);
    }
    free(first.findings);
    ph_names_clear(&m.warnings_shown);
    ph_progress_erase();
    if (merged && mode == PH_FAIL_ON_ALL && !out->files) {
        ph_complain("none of the files could be merged");
        return false;
    }
    return merged;
}
