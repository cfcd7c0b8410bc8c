/* peer.h: which process is behind a socket. */
#ifndef TESTS_SUPPORT_PEER_H
#define TESTS_SUPPORT_PEER_H

#include <sys/types.h>

pid_t pid_behind(const char *socket_path);

#endif
