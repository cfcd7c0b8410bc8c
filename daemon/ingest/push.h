/* push.h: a fragment's way: checked on the loop, parsed on a worker, committed by the writer. */
#ifndef PROFHUBD_INGEST_PUSH_H
#define PROFHUBD_INGEST_PUSH_H

#include "daemon/http/request.h"
#include "daemon/store/append.h"

#include <nettle/sha2.h>

/* One fragment of a request. */
typedef struct {
    char *key; /* or NULL */
    parsed_fragment fragment;
    ph_buffer whole;  /* for the outbox, on a forwarder */
    ph_buffer digest; /* of its bytes, to tell a retry from another use of the key */
    size_t bytes;
    size_t skipped_sections;
    uint64_t vague_samples;
    bool saturated;
    failure why;
} push_part;

/* The state of a push request. */
typedef struct {
    ph_destination to;
    bool has_fixed_time; /* as opposed to an age, or none */
    uint64_t weight;
    bool has_observations;
    uint64_t observations;
    const char *key; /* or NULL */
    bool is_bundle;
    bool declares_gzip;
    bool has_sha256;
    uint8_t sha256[SHA256_DIGEST_SIZE];
    PH_ARRAY(push_part) parts;
} push;

void prepare_push(request *req);
bool handle_push(request *req, database *db);

/* Stores each fragment that is no repeat. */
void commit_push(request *req, transaction *batch);

#endif
