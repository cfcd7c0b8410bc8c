/* credentials.h: a .creds file, whatever its line ends. The library's own reader fails on CRLF. */
#ifndef PROFHUBD_FLEET_CREDENTIALS_H
#define PROFHUBD_FLEET_CREDENTIALS_H

#include <nats/nats.h>

/* The file is read on connecting, so `path` has to last until then. */
natsStatus use_credentials_file(natsOptions *options, char *path);

#endif
