#include "cli/loader/loader.h"

#include <protobuf-c/protobuf-c.h>

/* clang-format off */
PH_FORWARD(const ProtobufCFieldDescriptor *, protobuf_c_message_descriptor_get_field,
           (const ProtobufCMessageDescriptor *desc, unsigned value),
           (desc, value))
PH_FORWARD(size_t, protobuf_c_message_get_packed_size, (const ProtobufCMessage *message), (message))
PH_FORWARD(size_t, protobuf_c_message_pack, (const ProtobufCMessage *message, uint8_t *out),
           (message, out))
PH_FORWARD(size_t, protobuf_c_message_pack_to_buffer,
           (const ProtobufCMessage *message, ProtobufCBuffer *buffer),
           (message, buffer))
PH_FORWARD(ProtobufCMessage *, protobuf_c_message_unpack,
           (const ProtobufCMessageDescriptor *descriptor, ProtobufCAllocator *allocator, size_t len,
            const uint8_t *data),
           (descriptor, allocator, len, data))
PH_FORWARD_VOID(protobuf_c_message_free_unpacked,
                (ProtobufCMessage *message, ProtobufCAllocator *allocator),
                (message, allocator))
/* clang-format on */
