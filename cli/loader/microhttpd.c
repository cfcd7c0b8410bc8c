#include "cli/loader/loader.h"

#include <microhttpd.h>
#include <stdarg.h>

/* clang-format off */
PH_FORWARD(struct MHD_Daemon *, MHD_start_daemon_va,
           (unsigned flags, uint16_t port, MHD_AcceptPolicyCallback apc, void *apc_cls,
            MHD_AccessHandlerCallback dh, void *dh_cls, va_list ap),
           (flags, port, apc, apc_cls, dh, dh_cls, ap))
PH_FORWARD_VOID(MHD_stop_daemon, (struct MHD_Daemon *daemon), (daemon))
PH_FORWARD(int, MHD_get_connection_values,
           (struct MHD_Connection *connection, enum MHD_ValueKind kind,
            MHD_KeyValueIterator iterator, void *iterator_cls),
           (connection, kind, iterator, iterator_cls))
PH_FORWARD(const char *, MHD_lookup_connection_value,
           (struct MHD_Connection *connection, enum MHD_ValueKind kind, const char *key),
           (connection, kind, key))
PH_FORWARD(enum MHD_Result, MHD_queue_response,
           (struct MHD_Connection *connection, unsigned status_code,
            struct MHD_Response *response),
           (connection, status_code, response))
PH_FORWARD(struct MHD_Response *, MHD_create_response_from_callback,
           (uint64_t size, size_t block_size, MHD_ContentReaderCallback crc, void *crc_cls,
            MHD_ContentReaderFreeCallback crfc),
           (size, block_size, crc, crc_cls, crfc))
PH_FORWARD(struct MHD_Response *, MHD_create_response_from_buffer,
           (size_t size, void *buffer, enum MHD_ResponseMemoryMode mode),
           (size, buffer, mode))
PH_FORWARD_VOID(MHD_destroy_response, (struct MHD_Response *response), (response))
PH_FORWARD(enum MHD_Result, MHD_add_response_header,
           (struct MHD_Response *response, const char *header, const char *content),
           (response, header, content))
/* clang-format on */

struct MHD_Daemon *MHD_start_daemon(unsigned flags, uint16_t port, MHD_AcceptPolicyCallback apc,
                                    void *apc_cls, MHD_AccessHandlerCallback dh, void *dh_cls, ...)
{
    va_list options;
    va_start(options, dh_cls);
    struct MHD_Daemon *daemon = MHD_start_daemon_va(flags, port, apc, apc_cls, dh, dh_cls, options);
    va_end(options);
    return daemon;
}

/* No type of information takes a further argument. */
const union MHD_DaemonInfo *MHD_get_daemon_info(struct MHD_Daemon *daemon,
                                                enum MHD_DaemonInfoType info_type, ...)
{
    PH_FIND_REAL(MHD_get_daemon_info);
    return real(daemon, info_type);
}
