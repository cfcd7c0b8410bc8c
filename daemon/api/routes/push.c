#include "daemon/api/routes/push.h"

#include "addresses/records.h"
#include "common/random.h"
#include "common/values.h"
#include "daemon/api/parse_limit.h"
#include "daemon/runtime/meter.h"
#include "formats/container/compression.h"
#include "proto/bundle.h"
#include "proto/file_key.h"

#include <nettle/base16.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <strings.h>
#include <xxhash.h>

enum { MAX_KEY = 1024 };

static void clear_push(void *state)
{
    push *self = state;
    for (size_t i = 0; i < self->parts.count; i++) {
        push_part *part = &self->parts.items[i];
        fragment_clear(&part->fragment);
        ph_buffer_clear(&part->whole);
        ph_buffer_clear(&part->digest);
        free(part->key);
        free(part->name);
    }
    free(self->parts.items);
    self->parts = (__typeof__(self->parts)){0};
    free((void *)self->refusals.items);
    self->refusals = (__typeof__(self->refusals)){0};
}

/* "Now" has milliseconds, which tell the later of two builds that a script pushes in a row. */
static void read_time(const request *req, push *self)
{
    const char *given = request_parameter(req, "time");
    self->has_fixed_time = given && !ph_time_is_relative(given);
    self->to.first_ms = request_time(req, "time", req->received) * 1000 +
                        (self->has_fixed_time ? 0 : req->received_ms % 1000);
}

static bool read_destination(request *req, push *self)
{
    ph_destination *to = &self->to;
    const char *build = request_parameter(req, "build");
    const char *workload = request_parameter(req, "workload");
    *to = (ph_destination){.profile = req->profile,
                           .build = build ? build : "default",
                           .workload = workload ? workload : "default"};
    if (!request_label(req, "build", to->build) || !request_label(req, "workload", to->workload))
        return false;
    read_time(req, self);
    int64_t collected = to->first_ms / 1000;
    to->window_start = collected - collected % PH_HOUR;

    if (strcmp(to->build, "all") == 0)
        return fail(&req->why, FAIL_BAD_PARAMETER, "a build cannot be named 'all', which selects");
    if (strchr(to->workload, '='))
        return fail(&req->why, FAIL_BAD_PARAMETER,
                    "a workload's name cannot hold '=', which gives it a weight in a query");
    if (collected > req->received + PH_DAY)
        return fail(&req->why, FAIL_BAD_PARAMETER, "the time %s is over a day in the future",
                    ph_format_time(collected).text);
    return true;
}

static bool read_method(request *req, push *self)
{
    const char *method = request_parameter(req, "method");
    if (method && !ph_method_parse(method, &self->to.method))
        return request_accept(req, "method", method, "hardware, software or timer");
    self->has_observations = request_parameter(req, "observations");
    if (self->has_observations && !self->to.method)
        return fail(&req->why, FAIL_BAD_PARAMETER,
                    "observations is only for a push with a method, which says what was observed");
    self->observations = request_number(req, "observations", 0);
    return true;
}

/* The header is a list such as "sha-256=:BASE64:, sha-512=:BASE64:". */
static bool read_content_digest(request *req, push *self, const char *header)
{
    static const char prefix[] = "sha-256=:";
    const char *value = strcasestr(header, prefix);
    enum { DIGITS = BASE64_ENCODE_RAW_LENGTH(SHA256_DIGEST_SIZE) };
    value = value ? value + strlen(prefix) : "";
    uint8_t decoded[BASE64_DECODE_LENGTH(DIGITS)];
    size_t size = sizeof decoded; /* Nettle 4 reads it as the size of the buffer */
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    bool is_valid = strchr(value, ':') == value + strnlen(value, DIGITS) &&
                    base64_decode_update(&decoder, &size, decoded, DIGITS, value) &&
                    size == SHA256_DIGEST_SIZE;
    if (is_valid)
        base16_encode_update(self->sha256.text, size, decoded);
    return request_accept(req, "Content-Digest", header,
                          is_valid ? NULL : "sha-256=:BASE64: of the body");
}

static bool read_headers(request *req, push *self)
{
    self->key = request_header(req, "Idempotency-Key");
    if (self->key && (!*self->key || strlen(self->key) > MAX_KEY))
        return fail(&req->why, FAIL_BAD_PARAMETER, "Idempotency-Key must be 1 to %d bytes",
                    MAX_KEY);

    const char *type = request_header(req, "Content-Type");
    self->is_bundle = type && strcasecmp(type, PH_BUNDLE_TYPE) == 0;
    if (self->is_bundle && self->key)
        return fail(&req->why, FAIL_BAD_PARAMETER, "a bundle has its keys in its parts");

    const char *encoding = request_header(req, "Content-Encoding");
    self->declares_gzip =
        encoding && (strcasecmp(encoding, "gzip") == 0 || strcasecmp(encoding, "x-gzip") == 0);
    if (encoding && !self->declares_gzip && strcasecmp(encoding, "identity") != 0)
        return fail(&req->why, FAIL_ENCODING, "Content-Encoding may be gzip, but not '%s'",
                    PH_SHOW(encoding));

    const char *digest = request_header(req, "Content-Digest");
    return !digest || read_content_digest(req, self, digest);
}

static bool read_source(request *req, push *self)
{
    self->sender = request_parameter(req, "sender");
    self->name = request_parameter(req, "name");
    return (!self->sender || request_label(req, "sender", self->sender)) &&
           (!self->name || request_label(req, "name", self->name));
}

static void prepare(api_call *call)
{
    push *self = call->state;
    self->weight = request_number(call->req, "weight", 1);
    if (read_destination(call->req, self) && read_method(call->req, self) &&
        read_source(call->req, self))
        read_headers(call->req, self);
}

static bool check_body(request *req, const push *self)
{
    if (*self->sha256.text &&
        strcmp(ph_sha256_of(req->body, req->body_size).text, self->sha256.text) != 0)
        return fail(&req->why, FAIL_DIGEST_MISMATCH,
                    "the body does not match its Content-Digest: it was damaged on the way");
    if (self->declares_gzip && !ph_is_gzip(req->body, req->body_size))
        return fail(&req->why, FAIL_BAD_FRAGMENT, "Content-Encoding is gzip, but the body is not");
    return true;
}

static void encode_for_outbox(push_part *part)
{
    const parsed_fragment *fragment = &part->fragment;
    ph_cursor samples = ph_cursor_over(fragment->samples.data, fragment->samples.size);
    ph_put_whole_delta(&part->whole,
                       &(ph_whole_delta){fragment->to, 1, fragment->tables, fragment->records,
                                         .samples = samples, .amount = fragment->amount,
                                         .origin = fragment->origin});
}

static uint64_t new_fragment_id(void)
{
    uint64_t id;
    ph_random_bytes(&id, sizeof id);
    return id % INT64_MAX + 1;
}

/* A key that the user chose holds in the whole fleet, but only for its body, as no forwarder can
 * refuse another. A key that is only a file's hash holds for its sender: equal files of two hosts
 * are two recordings. */
static uint64_t key_in_fleet(const request *req, const push *self, const push_part *part)
{
    ph_buffer fields = {0};
    ph_put_text(&fields, self->to.profile);
    ph_put_text(&fields, self->to.build);
    ph_put_text(&fields, self->to.workload);
    ph_put_text(&fields, part->key);
    ph_file_key file;
    if (!ph_file_key_parse(part->key, &file))
        ph_put_bytes(&fields, part->digest.data, part->digest.size);
    else if (!file.id_length)
        ph_put_text(&fields, self->sender ? self->sender : req->settings->fleet.name);
    must(!fields.failed);
    uint64_t hash = XXH3_64bits(fields.data, fields.size);
    ph_buffer_clear(&fields);
    return hash % INT64_MAX + 1;
}

static bool estimate_amount(const push *self, push_part *part)
{
    const ph_profile *profile = part->fragment.tables;
    ph_amount *amount = &part->fragment.amount;
    ph_status status = ph_amount_estimate(profile, self->to.method, amount, &part->why.error);
    amount->observations = ph_count_add(amount->observations, ph_address_records_branches(profile));
    return succeeded(&part->why, status, FAIL_BAD_FRAGMENT);
}

/* Also sets the part's tables and report, or else its failure. */
static bool read_samples(const request *req, const push *self, ph_cursor data, push_part *part,
                         ph_encoded_samples *out)
{
    const ph_limits limits = config_limits(req->settings);
    bool estimates = self->to.method && !self->has_observations;
    bool needs_nodes = estimates || self->weight != 1;
    ph_error *err = &part->why.error;
    ph_fragment read;
    parse_limit_begin(req);
    ph_status status = METERED(
        needs_nodes ? ph_fragment_read_with_addresses(data.at, part->bytes, &limits, &read, err)
                    : ph_fragment_read_encoded(data.at, part->bytes, &limits, &read, out, err));
    succeeded(&part->why, status, FAIL_BAD_FRAGMENT);
    parse_limit_end(req, &part->why);
    part->fragment.tables = read.profile;
    part->report = read.report;
    if (status != PH_OK || (estimates && !estimate_amount(self, part)))
        return false;
    if (needs_nodes) {
        ph_profile_scale(read.profile, (ph_weight){self->weight, 1});
        part->report.saturated = ph_profile_saturated(read.profile);
        *out = ph_encode_samples(read.profile);
    }
    return true;
}

/* A fragment that is refused gets a part all the same, which says why. Takes over the name. */
static push_part *add_part(request *req, push *self, ph_cursor key, char *name, ph_cursor data)
{
    must(PH_RESERVE(&self->parts, self->parts.count + 1));
    push_part *part = &self->parts.items[self->parts.count++];
    *part = (push_part){.fragment = {.to = self->to, .received = req->received, .fragments = 1},
                        .bytes = ph_cursor_left(&data)};
    part->name = name;
    if (ph_cursor_left(&key)) {
        XXH128_hash_t hash = XXH3_128bits(data.at, part->bytes);
        ph_put_u64(&part->digest, hash.low64);
        ph_put_u64(&part->digest, hash.high64);
        part->key = must_have(strndup((const char *)key.at, ph_cursor_left(&key)));
    }

    parsed_fragment *fragment = &part->fragment;
    ph_encoded_samples samples;
    if (!read_samples(req, self, data, part, &samples))
        return part;
    fragment->origin =
        (ph_fragment_origin){new_fragment_id(), self->sender, name, .received = req->received,
                             .weight = request_number(req, "weight", 0)};
    fragment_set_samples(fragment, samples);
    /* A file without samples must not make its method seem to have enough. */
    if (self->has_observations && fragment->total)
        fragment->amount.observations = self->observations;
    if (req->settings->fleet.role == ROLE_FORWARD) {
        fragment->origin.key = part->key ? key_in_fleet(req, self, part) : 0;
        encode_for_outbox(part);
    }
    if (fragment->samples.failed || part->whole.failed)
        fail(&part->why, FAIL_BUSY, "out of memory");
    else
        fragment_find_addresses(fragment, &part->why);
    return part;
}

static bool is_printable(ph_cursor text, size_t most_bytes)
{
    return ph_cursor_left(&text) <= most_bytes &&
           ph_text_is_printable((const char *)text.at, ph_cursor_left(&text));
}

static bool get_part(ph_cursor *bundle, ph_bundle_part *out)
{
    return ph_get_bundle_part(bundle, out) && is_printable(out->key, MAX_KEY) &&
           (!out->has_name ||
            (ph_cursor_left(&out->name) && is_printable(out->name, PH_MAX_LABEL)));
}

static bool add_bundle(request *req, push *self, ph_cursor bundle)
{
    uint64_t held = 0;
    do {
        ph_bundle_part next;
        if (!get_part(&bundle, &next))
            return fail(
                &req->why, FAIL_BAD_FRAGMENT,
                "part %zu of the bundle is not a line of 'SIZE KEY' or 'SIZE KEY<tab>NAME', "
                "and that many bytes",
                self->parts.count + 1);
        if (self->parts.count == PH_MAX_BUNDLE_PARTS || held > req->settings->limits.body)
            return fail(&req->why, FAIL_TOO_LARGE,
                        "a bundle holds at most %d fragments, and only small ones",
                        PH_MAX_BUNDLE_PARTS);
        char *name =
            next.has_name
                ? must_have(strndup((const char *)next.name.at, ph_cursor_left(&next.name)))
                : NULL;
        const parsed_fragment *added = &add_part(req, self, next.key, name, next.data)->fragment;
        held += added->samples.size + (added->tables ? ph_profile_bytes(added->tables) : 0);
    } while (ph_cursor_left(&bundle));
    return true;
}

static bool add_whole_body(request *req, push *self, ph_cursor body)
{
    ph_cursor key = ph_cursor_over(self->key, self->key ? strlen(self->key) : 0);
    char *name = self->name ? must_have(strdup(self->name)) : NULL;
    req->why = add_part(req, self, key, name, body)->why;
    return !req->why.code;
}

static void parse(api_call *call)
{
    request *req = call->req;
    push *self = call->state;
    ph_cursor body = ph_cursor_over(req->body, req->body_size);
    if (check_body(req, self))
        (self->is_bundle ? add_bundle : add_whole_body)(req, self, body);
    if (meter_has_stopped_job()) {
        clear_push(self);
        fail(&req->why, FAIL_BUSY, "out of memory");
    }
}

const endpoint push_endpoint = {LANE_PUSH,
                                .prepare = prepare,
                                .handle = parse,
                                .parses_body = true,
                                .commit = commit_push,
                                .commit_may_repeat = true,
                                .state_size = sizeof(push),
                                .clear_state = clear_push};
