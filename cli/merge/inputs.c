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

#include <stdlib.h>

typedef struct {
    const char *path;
    uint64_t weight;
    const char *problem; /* that is known before it is read, or NULL */
    bool is_member;
    bool is_archive;
    ph_buffer content; /* of a member, or of an archive that cannot be read again */
    size_t size;       /* once it is read */
} input;

typedef PH_ARRAY(input) input_list;

typedef struct {
    size_t threads;
    ph_failure_mode mode;
    ph_input_sum *sum;
    input_list *round;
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
    ph_sources_add(&inputs->sources, path);
    bool listed = true;
    while (inputs->weights.count < inputs->sources.files.count) {
        const ph_source *source = &inputs->sources.files.items[inputs->weights.count];
        if (source->problem)
            ph_complain("%s: %s", source->path, source->problem);
        listed &= !source->problem;
        PH_APPEND(&inputs->weights, weight);
    }
    return listed;
}

void ph_inputs_clear(ph_inputs *inputs)
{
    ph_sources_clear(&inputs->sources);
    free(inputs->weights.items);
    *inputs = (ph_inputs){0};
}

static const char *read_file(input *file, ph_buffer *content)
{
    bool is_stream;
    const char *problem = ph_input_read_into(file->path, content, &is_stream);
    file->is_archive = !problem && ph_is_archive(content->data, content->size);
    if (file->is_archive && is_stream)
        ph_put_bytes(&file->content, content->data, content->size);
    must(!file->content.failed);
    return file->is_archive ? "the file is an archive" : problem;
}

static ph_status load(void *closure, size_t index, ph_buffer *content, uint64_t *weight,
                      ph_error *err)
{
    const merger *m = closure;
    input *file = &m->round->items[index];
    const char *problem = file->problem;
    if (file->is_member)
        ph_put_bytes(content, file->content.data, file->content.size);
    else
        problem = read_file(file, content);
    file->size = content->size;
    *weight = file->weight;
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
    const input *file = &m->round->items[index];
    /* Only the whole sum tells whether counts saturate. */
    ph_read_report own = *report;
    own.saturated = false;
    m->warning_about = file->path;
    ph_read_warnings(&own, warn, m);
    m->sum->files++;
    m->sum->bytes += file->size;
    ph_progress_show(m->sum->files + m->sum->skipped, m->expected, m->sum->bytes);
}

static bool skip_bad(void *closure, size_t index, ph_status status, const ph_error *why)
{
    merger *m = closure;
    if (m->round->items[index].is_archive)
        return true;
    /* Of two kinds, which is the bad one would depend on the order of the files. */
    bool skips = m->mode != PH_FAIL_ON_ANY && status != PH_EKIND;
    ph_complain_of_file(m->round->items[index].path, skips ? "warning: skipped: " : "", why);
    m->sum->skipped += skips;
    m->has_complained = !skips;
    return skips;
}

/* The caller frees the profile, which is NULL after a failure. */
static ph_profile *merge_round(merger *m, input_list *round)
{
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
    return profile;
}

/* Takes over the archive's content. False if the file is no longer an archive. */
static bool unpack(input *archive, ph_members *members)
{
    ph_body body = {.size = archive->content.size, .memory = archive->content};
    archive->content = (ph_buffer){0};
    bool unpacked = (body.size || !ph_body_load(&body, archive->path)) &&
                    ph_members_add(members, name_of(archive->path), &body);
    ph_body_clear(&body);
    if (!unpacked)
        ph_complain("%s: the file changed while it was being read", archive->path);
    return unpacked;
}

static bool add_archive(merger *m, input *archive)
{
    ph_members members = {0};
    if (!unpack(archive, &members))
        return false;
    input_list round = {0};
    for (size_t i = 0; i < members.count; i++) {
        const ph_source *member = members.items[i];
        PH_APPEND(&round, (input){member->path, archive->weight, member->problem, .is_member = true,
                                  .content = member->content});
    }
    m->expected += members.count - 1;
    ph_profile *part = merge_round(m, &round);
    free(round.items);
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
    input_list files = {0};
    for (size_t i = 0; i < inputs->weights.count; i++)
        PH_APPEND(&files,
                  (input){inputs->sources.files.items[i].path, .weight = inputs->weights.items[i]});
    merger m = {threads, mode, out, .expected = files.count};
    out->profile = merge_round(&m, &files);
    bool merged = out->profile;
    for (size_t i = 0; i < files.count; i++) {
        if (merged && files.items[i].is_archive)
            merged = add_archive(&m, &files.items[i]);
        ph_buffer_clear(&files.items[i].content);
    }
    free(files.items);
    ph_names_clear(&m.warnings_shown);
    ph_progress_erase();
    if (merged && mode == PH_FAIL_ON_ALL && !out->files) {
        ph_complain("none of the files could be merged");
        return false;
    }
    return merged;
}
