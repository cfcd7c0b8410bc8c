/* push.h: a fragment's way: checked on the loop, parsed on a worker, committed by the writer. */
#ifndef PROFHUBD_API_ROUTES_PUSH_H
#define PROFHUBD_API_ROUTES_PUSH_H

#include "common/sha256.h"
#include "daemon/api/endpoint.h"
#include "daemon/store/receipts.h"
#include "daemon/writer/writer.h"

#include <profhub/io.h>

/* One fragment of a request. */
typedef struct {
    char *key; /* these two may be NULL */
    char *name;
    parsed_fragment fragment;
    ph_buffer whole;  /* for the outbox, on a forwarder */
    ph_buffer digest; /* of its bytes, to tell a retry from another use of the key */
    size_t bytes;
    ph_read_report report;
    failure why;     /* it could not be read */
    failure refusal; /* that, or why it was not stored */
} push_part;

/* The state of a push request. */
typedef struct {
    ph_destination to;
    bool has_fixed_time; /* as opposed to an age, or none */
    const char *sender;  /* these two may be NULL */
    const char *name;
    uint64_t weight;
    bool has_observations;
    uint64_t observations;
    const char *key; /* or NULL */
    bool is_bundle;
    bool declares_gzip;
    ph_sha256_text sha256; /* that the body must have; or empty */
    PH_ARRAY(push_part) parts;
    PH_ARRAY(const failure *) refusals; /* of parts of a bundle */
} push;

/* Stores each fragment that is no repeat. If that is undone, it may be called again. */
void commit_push(api_call *call, transaction *batch);

/* Appends one line. */
void put_push_reply(ph_buffer *out, const char *profile, const push_summary *summary,
                    bool is_duplicate);

#endif
