#include "daemon/query/export_file.h"

#include "formats/write.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool read_gcov_options(request *req, exporter *self)
{
    static const char *const versions[] = {"2", "3", "1", "llvm", NULL};
    static const unsigned options[] = {0, PH_WRITE_GCOV_3, PH_WRITE_GCOV_1, PH_WRITE_GCOV_LLVM};
    if (self->format != PH_FORMAT_GCOV)
        return !request_parameter(req, "gcov_version") ||
               fail(&req->why, FAIL_BAD_PARAMETER, "gcov_version is only for --format gcov");
    /* The writer would nest too, but outlining and fitting have to come after that. */
    if (self->steps.layout == PH_LAYOUT_KEEP)
        self->steps.layout = PH_LAYOUT_NESTED;
    size_t version = 0;
    bool read = request_choice(req, "gcov_version", versions, &version);
    self->options |= options[version];
    return read;
}

/* One vtable count makes a file unreadable to LLVM 21 and older, so they have to be asked for. */
static bool read_vtable_options(request *req, exporter *self)
{
    bool wanted = false;
    bool unwanted = false;
    if (!request_switch(req, "vtables", &wanted) || !request_switch(req, "no_vtables", &unwanted))
        return false;
    if (wanted && unwanted)
        return fail(&req->why, FAIL_BAD_PARAMETER, "vtables cannot go with --no-vtables");
    self->options |= wanted ? 0U : PH_WRITE_NO_VTABLES;
    self->omits_vtables_unasked = !wanted && !unwanted;
    return true;
}

static bool read_options(request *req, exporter *self)
{
    static const char *const formats[] = {
        [PH_FORMAT_EXTBINARY] = "extbinary", [PH_FORMAT_TEXT] = "text",
        [PH_FORMAT_BINARY] = "binary",       [PH_FORMAT_GCOV] = "gcov",
        [PH_FORMAT_PPROF] = "pprof",         NULL};
    static const struct {
        const char *name;
        unsigned option;
    } switches[] = {{"md5", PH_WRITE_MD5},
                    {"compress", PH_WRITE_COMPRESSED},
                    {"symbol_list", PH_WRITE_SYMBOL_LIST},
                    {"split_layout", PH_WRITE_SPLIT}};
    for (size_t i = 0; i < PH_LENGTH(switches); i++) {
        bool on = false;
        if (!request_switch(req, switches[i].name, &on))
            return false;
        self->options |= on ? switches[i].option : 0;
    }
    size_t format = PH_FORMAT_EXTBINARY;
    bool read = request_choice(req, "format", formats, &format) &&
                read_rewrite_options(req, &self->steps) &&
                request_size(req, "max_size", &self->max_size) &&
                request_switch(req, "raw_counts", &self->raw_counts) &&
                request_switch(req, "allow_empty", &self->allow_empty);
    self->format = (ph_format)format;
    self->steps.function = request_parameter(req, "function");
    self->steps.no_function = request_parameter(req, "no_function");
    /* The calls are all that Go's compiler takes from a profile. */
    self->steps.keep_calls = self->format == PH_FORMAT_PPROF ||
                             (self->steps.infer_callers && self->steps.layout == PH_LAYOUT_FLAT);
    return read && read_vtable_options(req, self) && read_gcov_options(req, self);
}

bool exporter_open(exporter *self, request *req, database *db)
{
    *self = (exporter){.max_size = UINT64_MAX};
    if (!read_options(req, self))
        return false;
    unsigned needs = (self->options & PH_WRITE_SYMBOL_LIST ? WITH_SYMBOLS : 0U) |
                     (self->allow_empty ? EVEN_IF_EMPTY : 0U);
    return query_open(&self->query, req, db, ALL_ROWS, needs);
}

void exporter_close(exporter *self)
{
    ph_profile_free(self->rewritten.profile);
    query_close(&self->query);
}

static bool is_thin(const query *q)
{
    const plan *covered = &q->lease.merged->plan;
    return methods_are_thin(&covered->by_method, covered->methods);
}

static ph_status protect_missed_code(exporter *self)
{
    query *q = &self->query;
    if (self->raw_counts || !is_thin(q) || self->format == PH_FORMAT_GCOV ||
        self->format == PH_FORMAT_PPROF)
        return PH_OK;
    /* LLVM takes a listed function without samples for cold. */
    self->omits_symbols =
        self->format == PH_FORMAT_EXTBINARY && self->options & PH_WRITE_SYMBOL_LIST;
    self->options &= self->omits_symbols ? ~(unsigned)PH_WRITE_SYMBOL_LIST : ~0U;
    return ph_rewrite_raise_missed(q->profile, &self->rewritten, query_error(q));
}

/* Leaves the result in q->profile. */
static bool rewrite(exporter *self)
{
    query *q = &self->query;
    failure *why = &q->req->why;
    ph_rewritten *result = &self->rewritten;
    if (self->is_rewritten)
        return true;
    self->is_rewritten = true;
    ph_status status = ph_rewrite(q->profile, &self->steps, result, query_error(q));
    if (status == PH_OK)
        status = protect_missed_code(self);
    if (status == PH_OK && self->max_size != UINT64_MAX)
        status = ph_rewrite_fit(q->profile, self->format, self->options, self->max_size, result,
                                query_error(q));
    if (!query_check(q, status))
        return false;
    q->profile = result->profile ? result->profile : q->profile;
    if (!q->profile->records && !self->allow_empty)
        return fail(why, FAIL_EMPTY_SELECTION, "%s; --allow-empty exports it all the same",
                    !result->dropped ? "the selection has no functions"
                    : ph_rewrite_filters(&self->steps)
                        ? "--function and --no-function leave no record"
                        : "all of the selection is cold");
    return q->profile->records || self->format != PH_FORMAT_TEXT ||
           fail(why, FAIL_UNSUPPORTED,
                "a profile without functions is an empty file as text, which compilers refuse: "
                "use extbinary");
}

static void warn_of_samples(query *q, uint64_t samples, const char *fate)
{
    char warning[128];
    snprintf(warning, sizeof warning, "%" PRIu64 " samples %s", samples, fate);
    if (samples)
        append_text(q->warnings, warning);
}

static void describe_gcov_losses(query *q, unsigned lost)
{
    static const struct {
        unsigned loss;
        const char *warning;
    } losses[] = {
        {PH_LOST_TOTALS, "this format has no totals; its readers take the sum of the lines"},
        {PH_LOST_HUGE_COUNTS, "counts over 2^63 - 1 are capped, as GCC's are signed"},
        {PH_LOST_ZERO_HEADS,
         "head counts of 0 are replaced by estimates, or GCC would take those functions for cold"},
        {PH_LOST_SUFFIXES, "GCC uses only one of the names that are the same up to a dot"},
        {PH_LOST_INLINEE_SITES, "GCC 12 ignores inlinees whose call site has a discriminator"},
    };
    for (size_t i = 0; i < PH_LENGTH(losses); i++) {
        if (lost & losses[i].loss)
            append_text(q->warnings, losses[i].warning);
    }
}

static void warn_if_thin(exporter *self)
{
    query *q = &self->query;
    char warning[512];
    if (self->raw_counts || !is_thin(q))
        return;
    snprintf(warning, sizeof warning,
             "the profile is thin, with %s where %d timer samples or %d branches would be enough: "
             "collect more for the full gain",
             q->lease.merged->plan.sampled, PH_ENOUGH_TIMER_SAMPLES, PH_ENOUGH_BRANCHES);
    append_text(q->warnings, warning);
    snprintf(warning, sizeof warning,
             "so that code which was merely missed is not compiled as cold, its lines get a small "
             "count and the others are multiplied by %" PRIu64 "; --raw-counts turns that off",
             self->rewritten.raised_by);
    if (self->rewritten.raised_by)
        append_text(q->warnings, warning);
    if (self->omits_symbols)
        append_text(q->warnings, "the symbol list is left out, as it would make every missed "
                                 "function cold; --raw-counts keeps it");
}

static void describe_losses(exporter *self, unsigned lost)
{
    enum { MILLION = 1000000 };
    query *q = &self->query;
    const ph_rewritten *result = &self->rewritten;
    if (self->max_size != UINT64_MAX || self->steps.trim_cold || ph_rewrite_filters(&self->steps)) {
        json_object *kept = put_object(q->reply, "kept");
        put_count(kept, "records", q->profile->records);
        put_count(kept, "dropped_records", result->dropped);
        put_share(kept, "share", (uint64_t)(result->share_kept * (double)MILLION), MILLION);
    }
    warn_if_thin(self);
    warn_of_samples(q, result->left_out,
                    "are left out, as their function has another probe checksum");
    warn_of_samples(q, result->lost, "of recursive contexts are lost, as they are in llvm-profgen");
    if (lost & PH_LOST_FLAGS)
        append_text(q->warnings, "this format cannot hold the profile's flags; extbinary can");
    if (lost & PH_LOST_ATTRIBUTES)
        append_text(q->warnings, "this format cannot hold attributes; extbinary can");
    if (lost & PH_LOST_VTABLES)
        append_text(q->warnings, "this format cannot hold vtable counts; extbinary can");
    if (lost & PH_OMITTED_VTABLES && self->omits_vtables_unasked)
        append_text(q->warnings, "vtable counts are left out, as LLVM 21 and older cannot read "
                                 "them; --vtables writes them, in extbinary or text");
    if (result->filtered_hashes)
        append_text(q->warnings, "some functions are known only by their hash, which --function "
                                 "and --no-function match only when given the whole name");
    describe_gcov_losses(q, lost);
    if (lost & PH_LOST_PROBES)
        append_text(q->warnings, "this format cannot hold probes, so their ids stand as lines");
    if (self->options & PH_WRITE_SYMBOL_LIST && !q->profile->symbols.count)
        append_text(q->warnings, "no fragment of the selected builds had a symbol list");
}

typedef struct {
    written_file *file;
    struct sha256_ctx hash;
    uint64_t keep;
} recorder;

static bool record_piece(void *closure, const void *data, size_t size)
{
    recorder *self = closure;
    written_file *file = self->file;
    sha256_update(&self->hash, size, data);
    file->size += size;
    if (file->size <= self->keep)
        ph_put_bytes(&file->content, data, size);
    if (file->size > self->keep || file->content.failed) {
        ph_buffer_clear(&file->content);
        self->keep = 0;
    }
    return true;
}

written_file *exporter_write(exporter *self, uint64_t keep)
{
    query *q = &self->query;
    recorder taking = {must_have(calloc(1, sizeof *taking.file)), .keep = keep};
    unsigned lost;
    sha256_init(&taking.hash);
    if (!rewrite(self) ||
        !query_check(q, ph_profile_write_noting(q->profile, self->format, self->options,
                                                record_piece, &taking, &lost, query_error(q)))) {
        written_file_release(taking.file);
        return NULL;
    }
    taking.file->sha256 = ph_sha256_finish(&taking.hash);
    describe_losses(self, lost);
    put_text(q->reply, "sha256", taking.file->sha256.text);
    return taking.file;
}

static bool send_piece(void *target, const void *data, size_t size)
{
    return stream_write(target, data, size);
}

void exporter_stream(exporter *self)
{
    query *q = &self->query;
    if (rewrite(self))
        query_check(q, ph_profile_write(q->profile, self->format, self->options, send_piece,
                                        q->req->stream, query_error(q)));
}

json_object *export_options_of(const request *req)
{
    json_object *options = new_object();
    for (size_t i = 0; i < req->parameters.count; i++) {
        const parameter *given = &req->parameters.items[i];
        if (parameter_in(EXPORT_PARAMETERS "half_life ", given->name))
            must(json_object_object_add(options, given->name,
                                        json_object_new_string(given->value)) == 0);
    }
    return options;
}

bool start_tagged_file(request *req, const char *sha256)
{
    snprintf(req->etag, sizeof req->etag, "\"%s\"", sha256);
    /* The header is a list of tags, each of which may be marked as weak. */
    req->not_modified = req->known_etags &&
                        (strstr(req->known_etags, req->etag) || strcmp(req->known_etags, "*") == 0);
    return !req->not_modified;
}
