/* browser.h: what keeps other sites away from the web page, whoever serves it. */
#ifndef PH_PROTO_BROWSER_H
#define PH_PROTO_BROWSER_H

#include <stdbool.h>

typedef struct {
    const char *name;
    const char *value;
} ph_header;

/* For every reply that a browser may get. A zeroed row ends them. */
extern const ph_header ph_browser_headers[];

/* These take the value of a Host header, and ignore its port, which a tunnel may change. */
bool ph_host_is_loopback(const char *host);

/* Whether someone on the internet could own the name, and so point it at this machine. Nobody owns
 * an address, or a name without a dot. */
bool ph_host_can_be_rebound(const char *host);

/* Takes the headers Origin, Host and Sec-Fetch-Site, of which any may be NULL. */
bool ph_origin_is_foreign(const char *origin, const char *host, const char *fetch_site);

#endif
