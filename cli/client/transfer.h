/* transfer.h: one HTTP request and its reply, whichever transport carries them. */
#ifndef PH_CLI_CLIENT_TRANSFER_H
#define PH_CLI_CLIENT_TRANSFER_H

#include "cli/system/body.h"

enum { PH_HTTP_OK = 200, PH_HTTP_NOT_MODIFIED = 304, PH_HTTP_BUSY = 503 };

typedef enum {
    PH_TRANSFER_COMPLETE, /* a whole reply came, with any status */
    PH_TRANSFER_UNREACHABLE,
    PH_TRANSFER_UNTRUSTED,
    PH_TRANSFER_BAD_CA_FILE,
    PH_TRANSFER_TIMED_OUT,
    PH_TRANSFER_CONNECTION_LOST,
    PH_TRANSFER_BODY_UNREADABLE,
    PH_TRANSFER_RECEIVER_FAILED,
    PH_TRANSFER_FAILED /* in another way, which `cause` names */
} ph_transfer_result;

/* Takes the next bytes of a successful reply; returns false to give up. */
typedef bool (*ph_receiver)(void *closure, const char *data, size_t size);

typedef struct {
    /* The request. The transfer owns `target` and `headers`. */
    const char *method;
    ph_buffer target;    /* the path and the query */
    ph_buffer headers;   /* lines that end with CR LF */
    const ph_body *body; /* may be NULL */
    /* If not 0, the body waits this long for 100 Continue, so that a refusal comes before it. */
    int continue_timeout_ms;
    ph_receiver receive; /* may be NULL */
    void *closure;

    /* The reply. */
    long status;     /* 0 until its head has come */
    ph_buffer reply; /* what of its body did not go to `receive` */
    ph_buffer content_type;
    ph_buffer answer; /* the header Profhub-Answer */
    int64_t retry_after_seconds;
    ph_transfer_result result; /* once it has ended */
    const char *cause;
} ph_transfer;

void ph_transfer_add_header(ph_transfer *transfer, const char *name, const char *value);
void ph_transfer_clear(ph_transfer *transfer);

/* For the transports, with each header and each part of the body of the reply. The second returns
 * false if the receiver gives up. */
void ph_transfer_take_header(ph_transfer *transfer, const char *name, const char *value);
bool ph_transfer_take_body(ph_transfer *transfer, const char *data, size_t size);

#endif
