#include "daemon/api/waiting_row.h"

#include "daemon/api/endpoint.h"

#include <stdlib.h>

void append_waiting(void *array, const waiting_addresses *row)
{
    json_object *out = append_object(array);
    put_text(out, "profile", row->profile);
    put_text(out, "build", row->build);
    put_text(out, "binary", row->name);
    put_text(out, "build_id", row->build_id);
    put_count(out, "fragments", row->fragments);
    put_count(out, "samples", row->samples);
    char *command = addresses_missing_command(row->profile, row->name);
    put_text(out, "command", command);
    free(command);
}
