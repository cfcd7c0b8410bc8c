/* export.c: a selection as a file for the compiler, streamed as it is written. */
#include "daemon/query/handlers.h"
#include "daemon/query/query.h"
#include "daemon/query/rewriting.h"
#include "formats/write.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    query query;
    ph_format format;
    unsigned options;
    bool allow_empty;
    ph_rewrite_options steps;
    uint64_t max_size;
    ph_rewritten rewritten;
    unsigned lost;
    bool started;
} exporter;

static bool read_format(request *req, ph_format *out)
{
    static const char *const names[] = {[PH_FORMAT_EXTBINARY] = "extbinary",
                                        [PH_FORMAT_TEXT] = "text",
                                        [PH_FORMAT_BINARY] = "binary",
                                        NULL};
    size_t format = PH_FORMAT_EXTBINARY;
    bool known = request_choice(req, "format", names, &format);
    *out = (ph_format)format;
    return known;
}

static bool read_options(request *req, exporter *self)
{
    static const struct {
        const char *name;
        unsigned option;
    } switches[] = {{"md5", PH_WRITE_MD5},
                    {"compress", PH_WRITE_COMPRESSED},
                    {"symbol_list", PH_WRITE_SYMBOL_LIST},
                    {"split_layout", PH_WRITE_SPLIT},
                    {"no_vtables", PH_WRITE_NO_VTABLES}};
    for (size_t i = 0; i < PH_LENGTH(switches); i++) {
        bool on = false;
        if (!request_switch(req, switches[i].name, &on))
            return false;
        self->options |= on ? switches[i].option : 0;
    }
    return read_format(req, &self->format) && read_rewrite_options(req, &self->steps) &&
           request_size(req, "max_size", &self->max_size) &&
           request_switch(req, "allow_empty", &self->allow_empty);
}

static void start_reply(exporter *self)
{
    query *q = &self->query;
    if (self->lost & PH_LOST_FLAGS)
        append_text(q->warnings, "this format cannot hold the profile's flags; extbinary can");
    if (self->lost & PH_LOST_ATTRIBUTES)
        append_text(q->warnings, "this format cannot hold attributes; extbinary can");
    if (self->lost & PH_LOST_VTABLES)
        append_text(q->warnings, "this format cannot hold vtable counts; extbinary can");
    if (self->options & PH_WRITE_SYMBOL_LIST && !q->profile->symbols.count)
        append_text(q->warnings, "no fragment of the selected builds had a symbol list");
    query_start_file(q, self->format == PH_FORMAT_TEXT ? TEXT_FILE : BINARY_FILE);
    self->started = true;
}

static bool send_piece(void *closure, const void *data, size_t size)
{
    exporter *self = closure;
    if (!self->started)
        start_reply(self);
    return stream_write(self->query.req->stream, data, size);
}

static void warn_of_samples(query *q, uint64_t samples, const char *fate)
{
    char warning[128];
    snprintf(warning, sizeof warning, "%" PRIu64 " samples %s", samples, fate);
    if (samples)
        append_text(q->warnings, warning);
}

/* Leaves the result in q->profile. */
static bool rewrite(exporter *self)
{
    enum { MILLION = 1000000 };
    query *q = &self->query;
    ph_rewritten *result = &self->rewritten;
    bool limited = self->max_size != UINT64_MAX;
    ph_status status = ph_rewrite(q->profile, &self->steps, result, query_error(q));
    if (status == PH_OK && limited)
        status = ph_rewrite_fit(q->profile, self->format, self->options, self->max_size, result,
                                query_error(q));
    if (!query_check(q, status))
        return false;
    q->profile = result->profile ? result->profile : q->profile;
    if (limited || self->steps.trim_cold) {
        json_object *kept = put_object(q->reply, "kept");
        put_count(kept, "records", q->profile->records);
        put_count(kept, "dropped_records", result->dropped);
        put_share(kept, "share", (uint64_t)(result->share_kept * MILLION), MILLION);
    }
    warn_of_samples(q, result->left_out,
                    "are left out, as their function has another probe checksum");
    warn_of_samples(q, result->lost, "of recursive contexts are lost, as they are in llvm-profgen");
    return true;
}

static void write_profile(exporter *self)
{
    query *q = &self->query;
    failure *why = &q->req->why;
    if (!q->profile->records && !self->allow_empty)
        fail(why, FAIL_EMPTY_SELECTION, "%s; --allow-empty exports it all the same",
             self->rewritten.dropped ? "all of the selection is cold"
                                     : "the selection has no functions");
    else if (!q->profile->records && self->format == PH_FORMAT_TEXT)
        fail(why, FAIL_UNSUPPORTED,
             "a profile without functions is an empty file as text, which compilers refuse: "
             "use extbinary");
    else
        query_check(q, ph_profile_write_noting(q->profile, self->format, self->options, send_piece,
                                               self, &self->lost, query_error(q)));
}

bool handle_export(request *req, database *db)
{
    exporter self = {.max_size = UINT64_MAX};
    if (!read_options(req, &self))
        return true;
    unsigned needs = (self.options & PH_WRITE_SYMBOL_LIST ? WITH_SYMBOLS : 0U) |
                     (self.allow_empty ? EVEN_IF_EMPTY : 0U);
    if (query_open(&self.query, req, db, ALL_ROWS, needs)) {
        if (rewrite(&self))
            write_profile(&self);
        ph_profile_free(self.rewritten.profile);
        query_close(&self.query);
    }
    return true;
}
