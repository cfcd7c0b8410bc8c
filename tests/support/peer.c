#include "support/peer.h"

#include "support/uploads.h"

#include <sys/socket.h>

pid_t pid_behind(const char *socket_path)
{
    struct ucred peer;
    upload probe = upload_begin(socket_path, "probe", blob_of("never sent"), 0);
    if (getsockopt(probe.descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}))
        fail_test("%s does not tell who listens", socket_path);
    upload_cut(&probe);
    return peer.pid;
}
