#include "cli/client/annotation.h"

#include "base/count.h"
#include "cli/args/arguments.h"
#include "cli/client/carry.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/listing.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "common/json.h"
#include "common/memory.h"
#include "source/line.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* The function in one of the selected builds. */
typedef struct {
    const ph_carried_build *build;
    json_object *reply;               /* of the route `lines` */
    const ph_source_function *origin; /* or NULL */
    const ph_function_move *move;     /* or NULL */
    char *problem;                    /* why its samples cannot be shown, or NULL */
} version;

typedef struct {
    const ph_invocation *call;
    json_object *reply; /* for the whole selection */
    char *name;         /* of the function, readable */
    ph_source_tree tree;
    ph_carried_builds builds;
    PH_ARRAY(version) versions;
    const version *shown; /* the version that says where the function is now */
    ph_buffer text;
    ph_listing listing;
    uint64_t samples, moved, dropped;
} annotator;

static json_object *selection_of(const annotator *self)
{
    return ph_member(self->reply, "selection");
}

static ph_exit fetch_selection(annotator *self)
{
    ph_request request;
    ph_exit status = ph_request_init(&request, self->call, &ph_route_lines);
    if (status == PH_EXIT_DONE) {
        ph_request_add_arguments(&request, NULL);
        status = ph_request_ask(&request, &self->reply);
    }
    ph_request_clear(&request);
    if (status != PH_EXIT_DONE)
        return status;
    self->name = ph_readable_name(ph_member_text(self->reply, "function"));
    if (strstr(ph_member_text(selection_of(self), "kind"), "probe")) {
        ph_complain("the selection's samples are placed by probes, which are not source lines; "
                    "'profhub function' and 'profhub blocks' show the count of each probe");
        return PH_EXIT_FAILED;
    }
    /* Each build is fetched alone, and its ages would count from its own newest window. */
    if (ph_option_value(self->call, "half-life") &&
        ph_member_length(selection_of(self), "builds") > 1) {
        ph_complain("the source of several builds cannot be annotated with a half-life; select one "
                    "build, or leave out old samples with --since");
        return PH_EXIT_USAGE;
    }
    return PH_EXIT_DONE;
}

/* Warnings about the files of other functions would mislead. */
static ph_exit plan_quietly(annotator *self)
{
    ph_buffer complaint = {0};
    ph_buffer *before = ph_complaints_divert(&complaint);
    ph_exit status = ph_carry_plan(self->call, &self->tree, &self->builds);
    ph_complaints_divert(before);
    if (status != PH_EXIT_DONE)
        ph_complain("%s", ph_buffer_text(&complaint));
    ph_buffer_clear(&complaint);
    return status;
}

static void select_part(const annotator *self, const char *build, ph_request *request)
{
    ph_request_add(request, "function", ph_member_text(self->reply, "function"));
    ph_request_add(request, "build", build);
    /* A build alone might have another default method than the selection. */
    for (size_t i = 0; i < ph_member_length(selection_of(self), "methods"); i++)
        ph_request_add(request, "method",
                       ph_member_text(ph_member_item(selection_of(self), "methods", i), "name"));
    for (size_t i = 0; i < self->call->settings.count; i++) {
        const ph_setting *setting = &self->call->settings.items[i];
        const ph_parameter *parameter = setting->option->parameter;
        if (parameter && strcmp(parameter->name, "build") != 0 &&
            strcmp(parameter->name, "method") != 0)
            ph_request_add(request, parameter->name, setting->value);
    }
}

/* *out is NULL if the build lacks the function. */
static ph_exit fetch_build(const annotator *self, const char *build, json_object **out)
{
    if (ph_member_length(selection_of(self), "builds") == 1) {
        bool is_same = strcmp(build, ph_member_item_text(selection_of(self), "builds", 0)) == 0;
        *out = is_same ? json_object_get(self->reply) : NULL;
        return PH_EXIT_DONE;
    }
    ph_request request;
    ph_buffer body = {0};
    ph_exit status = ph_request_init(&request, self->call, &ph_route_lines);
    if (status == PH_EXIT_DONE) {
        request.accepted_refusal = "unknown_function";
        select_part(self, build, &request);
        status = ph_request_stream(&request, ph_collect, &body, NULL);
    }
    *out = status == PH_EXIT_DONE && body.size ? ph_json_parse_object(ph_buffer_text(&body)) : NULL;
    ph_buffer_clear(&body);
    ph_request_clear(&request);
    return status;
}

static char *advise_recording(const annotator *self, const version *of)
{
    char *profile = ph_shell_word(self->call->operands.items[0]);
    char *build = ph_shell_word(of->build->name);
    char *command =
        ph_sprintf("'profhub push-binary %s BINARY --source DIR --build %s'", profile, build);
    char *problem;
    if (!of->build->has_map)
        problem = ph_sprintf("the source lines of build %s are not recorded; record them with %s, "
                             "where DIR is the tree that BINARY was built from",
                             build, command);
    else if (!of->origin)
        problem = ph_sprintf("%s is not in the binaries that are recorded for build %s, or its "
                             "file was generated, huge or outside the tree; add the "
                             "function's program or library with %s",
                             self->name, build, command);
    else
        problem = ph_sprintf("%s is outside the tree that is recorded for build %s, as in a system "
                             "header; to record a tree that has the function, "
                             "run %s",
                             self->name, build, command);
    free(command);
    free(build);
    free(profile);
    return problem;
}

static char *explain_unread_file(const annotator *self, const char *path, ph_source_status status)
{
    if (status == PH_SOURCE_READ)
        return NULL;
    char *cause = ph_source_tree_problem(&self->tree, path, status);
    const char *advice = status == PH_SOURCE_GENERATED ? ""
                         : status == PH_SOURCE_HUGE
                             ? "; 'profhub function' lists the hottest lines without the source"
                             : "; give --source the top of a tree that has the file";
    char *problem = ph_sprintf("%s%s", cause, advice);
    free(cause);
    return problem;
}

static char *find_problem(const annotator *self, const version *of)
{
    if (of->origin && of->origin->is_ambiguous)
        return ph_sprintf("build %s has several functions named %s, whose samples are mixed; "
                          "compile with -funique-internal-linkage-names to tell them apart",
                          of->build->name, self->name);
    if (!of->origin || of->origin->file == PH_NONE)
        return advise_recording(self, of);
    if (of->move && of->move->fate != PH_FUNCTION_GONE)
        return NULL;
    const char *path = of->build->map.files.items[of->origin->file].path;
    char *problem = explain_unread_file(self, path, ph_source_tree_read(&self->tree, path, NULL));
    if (problem)
        return problem;
    return ph_sprintf("%s was at %s:%" PRIu32 " in build %s, and is gone from %s or changed too "
                      "much; give --source the tree of that build",
                      self->name, path, of->origin->first_line, of->build->name, self->tree.name);
}

static ph_exit fetch_versions(annotator *self)
{
    uint64_t guid = strtoull(ph_member_text(self->reply, "guid"), NULL, 10);
    for (size_t i = 0; i < self->builds.count; i++) {
        version next = {.build = &self->builds.items[i]};
        ph_exit status = fetch_build(self, next.build->name, &next.reply);
        if (status != PH_EXIT_DONE)
            return status;
        if (!ph_member_length(next.reply, "lines")) {
            json_object_put(next.reply);
            continue;
        }
        next.origin = ph_source_map_find(&next.build->map, guid);
        next.move = ph_line_moves_find(&next.build->moves, guid);
        next.problem = find_problem(self, &next);
        PH_APPEND(&self->versions, next);
    }
    return PH_EXIT_DONE;
}

static const char *new_path(const version *of)
{
    return of->move->new_path ? of->move->new_path
                              : of->build->map.files.items[of->origin->file].path;
}

/* Where the last of the function's old lines is now. */
static uint32_t new_last_line(const version *of)
{
    int64_t length = of->origin->last_line - of->origin->first_line;
    int64_t last = of->move->fate == PH_FUNCTION_KEPT ? length : 0;
    for (size_t i = 0; i < of->move->runs.count; i++) {
        const ph_line_run *run = &of->move->runs.items[i];
        int64_t end = MIN((int64_t)run->old_offset + run->length - 1, length);
        if (end >= run->old_offset)
            last = MAX(last, end - run->old_offset + run->new_offset);
    }
    return of->move->new_first_line + (uint32_t)last;
}

static void place_row(annotator *self, const version *of, uint32_t last, json_object *row)
{
    const ph_source_function *origin = of->origin;
    ph_location location = ph_member_location(row);
    uint32_t offset = ph_location_offset(location);
    int64_t old_line = ph_line_at_offset(origin->first_line, origin->last_line, offset);
    ph_placed_row placed = {PH_OUTSIDE_FUNCTION, old_line - origin->first_line,
                            ph_location_discriminator(location), of->build->name, row};
    uint64_t samples = ph_row_samples(row);
    if (!old_line) {
        placed.placement = PH_ON_LINE_0;
    } else if (old_line >= origin->first_line && old_line <= origin->last_line) {
        uint32_t first = of->move->new_first_line;
        int64_t line =
            ph_move_offset(of->move, &offset) ? ph_line_at_offset(first, last, offset) : 0;
        bool is_kept = line >= first && line <= last;
        if (!is_kept)
            self->dropped = ph_count_add(self->dropped, samples);
        else if (line - first != placed.number)
            self->moved = ph_count_add(self->moved, samples);
        placed.placement = is_kept ? PH_ON_A_LINE : PH_ON_DROPPED_LINE;
        placed.number = is_kept ? line : placed.number;
    }
    self->samples = ph_count_add(self->samples, samples);
    PH_APPEND(&self->listing.rows, placed);
}

static void place_version(annotator *self, version *of)
{
    self->shown = self->shown ? self->shown : of;
    ph_listing *listing = &self->listing;
    listing->file = new_path(self->shown);
    listing->first_line = self->shown->move->new_first_line;
    if (strcmp(new_path(of), listing->file) != 0 ||
        of->move->new_first_line != listing->first_line) {
        of->problem = ph_sprintf("that build's function is now at %s:%" PRIu32, new_path(of),
                                 of->move->new_first_line);
        return;
    }
    uint32_t last = new_last_line(of);
    listing->last_line = MAX(listing->last_line, last);
    for (size_t i = 0; i < ph_member_length(of->reply, "lines"); i++)
        place_row(self, of, last, ph_member_item(of->reply, "lines", i));
}

static ph_exit place_samples(annotator *self)
{
    for (size_t i = 0; i < self->versions.count; i++) {
        if (!self->versions.items[i].problem)
            place_version(self, &self->versions.items[i]);
    }
    if (!self->shown) {
        if (self->versions.count)
            ph_complain("%s", self->versions.items[0].problem);
        else
            ph_complain("no line of %s was sampled; 'profhub function' shows the calls to the "
                        "function",
                        self->name);
        return PH_EXIT_FAILED;
    }
    const char *path = self->listing.file;
    char *problem =
        explain_unread_file(self, path, ph_source_tree_read(&self->tree, path, &self->text));
    ph_exit status = problem ? PH_EXIT_FAILED : PH_EXIT_DONE;
    if (problem)
        ph_complain("%s", problem);
    free(problem);
    self->listing.text = ph_buffer_text(&self->text);
    self->listing.size = self->text.size;
    return status;
}

/* Takes over the note, which may have a path that is not UTF-8. */
static void append_note(json_object *notes, char *note)
{
    char *printable = ph_printable(note);
    append_text(notes, printable);
    free(printable);
    free(note);
}

static uint64_t samples_of(const version *of)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < ph_member_length(of->reply, "lines"); i++)
        sum = ph_count_add(sum, ph_row_samples(ph_member_item(of->reply, "lines", i)));
    return sum;
}

static void put_notes(const annotator *self, json_object *out)
{
    json_object *notes = put_array(out, "notes");
    if (self->shown->move->new_symbol) {
        char *name = ph_readable_name(self->shown->move->new_symbol);
        append_note(notes, ph_sprintf("the function is now named %s", name));
        free(name);
    }
    if (self->moved || self->dropped)
        append_note(
            notes,
            ph_sprintf("the function has changed since it was sampled: %s of the samples "
                       "have moved with their lines, and %s are dropped",
                       ph_percent_label((double)self->moved / (double)self->samples).text,
                       ph_percent_label((double)self->dropped / (double)self->samples).text));
    for (size_t i = 0; i < self->versions.count; i++) {
        const version *of = &self->versions.items[i];
        if (of->problem)
            append_note(notes, ph_sprintf("the listing leaves out %s of build %s: %s",
                                          ph_count_label(samples_of(of), "sample").text,
                                          of->build->name, of->problem));
    }
}

static json_object *describe(annotator *self)
{
    static const char *const copied[] = {"seq", "selection", "warnings", "function"};
    json_object *out = new_object();
    for (size_t i = 0; i < PH_LENGTH(copied); i++)
        put_value(out, copied[i], json_object_get(ph_member(self->reply, copied[i])));
    put_notes(self, out);
    put_count(out, "moved_samples", self->moved);
    put_count(out, "dropped_samples", self->dropped);
    ph_listing_put(out, &self->listing);
    return out;
}

static void clear(annotator *self)
{
    for (size_t i = 0; i < self->versions.count; i++) {
        json_object_put(self->versions.items[i].reply);
        free(self->versions.items[i].problem);
    }
    free(self->versions.items);
    free(self->listing.rows.items);
    ph_buffer_clear(&self->text);
    ph_carried_builds_clear(&self->builds);
    ph_source_tree_close(&self->tree);
    free(self->name);
    json_object_put(self->reply);
}

ph_exit ph_annotation_fetch(const ph_invocation *call, json_object **out)
{
    annotator self = {.call = call};
    ph_exit status = ph_source_tree_open(&self.tree, ph_option_value(call, "source"))
                         ? fetch_selection(&self)
                         : PH_EXIT_FAILED;
    if (status == PH_EXIT_DONE)
        status = plan_quietly(&self);
    if (status == PH_EXIT_DONE)
        status = fetch_versions(&self);
    if (status == PH_EXIT_DONE)
        status = place_samples(&self);
    *out = status == PH_EXIT_DONE ? describe(&self) : NULL;
    clear(&self);
    return status;
}
