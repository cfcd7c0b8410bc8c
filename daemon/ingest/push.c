#include "daemon/ingest/push.h"

#include "formats/read.h"
#include "proto/values.h"

#include <resolv.h>
#include <sha2.h>
#include <stdlib.h>
#include <strings.h>
#include <xxhash.h>

static void free_push(void *state)
{
    push *self = state;
    ph_profile_free(self->fragment.tables);
    ph_buffer_clear(&self->fragment.samples);
    free(self->fragment.records.items);
    ph_buffer_clear(&self->digest);
    free(self);
}

static bool read_destination(request *req, destination *to)
{
    const char *build = request_parameter(req, "build");
    const char *workload = request_parameter(req, "workload");
    *to =
        (destination){req->profile, build ? build : "default", workload ? workload : "default", 0};
    int64_t collected = req->received;
    if (!request_label(req, "build", to->build) || !request_label(req, "workload", to->workload) ||
        !request_time(req, "time", &collected))
        return false;
    to->window_start = collected - collected % PH_HOUR;

    if (strcmp(to->build, "all") == 0)
        return fail(&req->why, FAIL_BAD_PARAMETER, "a build cannot be named 'all', which selects");
    if (strchr(to->workload, '='))
        return fail(&req->why, FAIL_BAD_PARAMETER,
                    "a workload's name cannot hold '=', which gives it a weight in a query");
    /* Such a build would be the newest, and so the default, until that time came. */
    if (collected > req->received + PH_DAY)
        return fail(&req->why, FAIL_BAD_PARAMETER, "the time %s is over a day in the future",
                    ph_format_time(collected).text);
    return true;
}

/* The header is a list such as "sha-256=:BASE64:, sha-512=:BASE64:". */
static bool read_content_digest(request *req, push *self, const char *header)
{
    static const char prefix[] = "sha-256=:";
    const char *value = strcasestr(header, prefix);
    char base64[64] = "";
    if (value) {
        value += strlen(prefix);
        size_t length = strcspn(value, ":");
        if (length < sizeof base64 && value[length] == ':')
            memcpy(base64, value, length);
    }
    uint8_t decoded[sizeof base64];
    self->has_sha256 = b64_pton(base64, decoded, sizeof decoded) == SHA256_BYTES;
    if (self->has_sha256)
        memcpy(self->sha256, decoded, SHA256_BYTES);
    return request_accept(req, "Content-Digest", header,
                          self->has_sha256 ? NULL : "sha-256=:BASE64: of the body");
}

static bool read_headers(request *req, push *self)
{
    enum { MAX_KEY = 1024 };
    self->key = request_header(req, "Idempotency-Key");
    if (self->key && (!*self->key || strlen(self->key) > MAX_KEY))
        return fail(&req->why, FAIL_BAD_PARAMETER, "Idempotency-Key must be 1 to %d bytes",
                    MAX_KEY);

    const char *encoding = request_header(req, "Content-Encoding");
    self->declares_gzip =
        encoding && (strcasecmp(encoding, "gzip") == 0 || strcasecmp(encoding, "x-gzip") == 0);
    if (encoding && !self->declares_gzip && strcasecmp(encoding, "identity") != 0)
        return fail(&req->why, FAIL_ENCODING, "Content-Encoding may be gzip, but not '%s'",
                    PH_SHOW(encoding));

    const char *digest = request_header(req, "Content-Digest");
    return !digest || read_content_digest(req, self, digest);
}

void prepare_push(request *req)
{
    push *self = must_have(calloc(1, sizeof *self));
    req->state = self;
    req->free_state = free_push;
    self->fragment.received = req->received;
    self->weight = 1;
    if (read_destination(req, &self->fragment.to) && read_headers(req, self) &&
        request_number(req, "weight", &self->weight) && self->weight == 0)
        fail(&req->why, FAIL_BAD_PARAMETER, "weight must be at least 1");
}

static bool check_body(request *req, push *self)
{
    ph_cursor body = ph_cursor_over(req->body.data, req->body.size);
    self->bytes = req->body.size;
    if (self->has_sha256) {
        SHA2_CTX hash;
        uint8_t actual[SHA256_BYTES];
        SHA256Init(&hash);
        SHA256Update(&hash, body.at, self->bytes);
        SHA256Final(actual, &hash);
        if (memcmp(actual, self->sha256, sizeof actual) != 0)
            return fail(&req->why, FAIL_DIGEST_MISMATCH,
                        "the body does not match its Content-Digest: it was damaged on the way");
    }
    if (self->declares_gzip && !ph_is_gzip(body.at, self->bytes))
        return fail(&req->why, FAIL_BAD_FRAGMENT, "Content-Encoding is gzip, but the body is not");
    if (self->key) {
        XXH128_hash_t hash = XXH3_128bits(body.at, self->bytes);
        ph_put_u64(&self->digest, hash.low64);
        ph_put_u64(&self->digest, hash.high64);
    }
    return true;
}

static uint64_t hash_of_symbols(const ph_names *symbols)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < symbols->count; i++)
        hash = XXH3_64bits_withSeed(symbols->items[i].text, symbols->items[i].length, hash);
    return hash;
}

static bool parse_body(request *req, push *self)
{
    const config *settings = req->service->settings;
    const ph_limits limits = {settings->limits.decompressed, settings->limits.name,
                              settings->limits.depth};
    ph_fragment read;
    ph_status status =
        ph_fragment_read(req->body.data, req->body.size, &limits, &read, &req->why.error);
    ph_buffer_clear(&req->body);
    if (!succeeded(&req->why, status, FAIL_BAD_FRAGMENT))
        return false;

    parsed_fragment *fragment = &self->fragment;
    fragment->tables = read.profile;
    ph_profile_scale(read.profile, (ph_weight){self->weight, 1});
    self->skipped_sections = read.skipped_sections;
    self->saturated = read.profile->saturated;
    fragment->total = ph_profile_samples(read.profile);
    fragment->symbols_hash = hash_of_symbols(&read.profile->symbols);
    ph_put_delta_samples(&fragment->samples, read.profile, &fragment->records);
    ph_profile_clear_records(read.profile);
    return !fragment->samples.failed || fail(&req->why, FAIL_BUSY, "out of memory");
}

bool handle_push(request *req, database *db)
{
    (void)db;
    if (!check_body(req, req->state) || !parse_body(req, req->state))
        return true;
    queue_push(&req->service->writer.queue, &req->job);
    return false;
}
