#include "support/binaries.h"

#include "common/sha256.h"
#include "support/store.h"

#include <string.h>

static const char *make_directory_of(const char *path)
{
    run_ok(ARGS("sh", "-c", "mkdir -p \"${0%/*}\"", path));
    return path;
}

const char *binary_build(const char *path, const char *build_id)
{
    require_tool("gcc");
    const char *source = temp_text("tiny.c", "int main(void)\n{\n    return 0;\n}\n");
    const char *binary = make_directory_of(temp_path(path));
    run_ok(ARGS("gcc", "-g", "-O1", "-nostdlib", "-Wl,-emain",
                format("-Wl,--build-id=0x%s", build_id), source, "-o", binary));
    return binary;
}

const char *binary_padded(const char *binary, const char *directory, size_t bytes)
{
    blob original = file_read(binary);
    char *content = keep_new(original.size + bytes);
    memcpy(content, original.data, original.size);
    uint64_t state = bytes;
    for (size_t i = 0; i < bytes; i++) {
        state = state * 6364136223846793005U + 1;
        content[original.size + i] = (char)(state >> 56);
    }
    const char *copy = make_directory_of(temp_path(format("%s/%s", directory, basename(binary))));
    file_write(copy, (blob){content, original.size + bytes});
    return copy;
}

json_object *push_addresses(const test_daemon *daemon, const char *target, const char *binary,
                            const char *build_id)
{
    const char *address =
        run_ok(ARGS("sh", "-c", "nm \"$0\" | sed -n 's/^0*\\(.*\\) T main$/\\1/p'", binary)).out;
    return daemon_push(daemon, format("%s&method=timer", target),
                       format("profhub addresses 1\nbinary %s %s\nS %.*s 7\nend\n", build_id,
                              basename(binary), (int)strcspn(address, "\n"), address));
}

const char *sha256_of(blob content)
{
    return format("%s", ph_sha256_of(content.data, content.size).text);
}

const char *stored_binaries(const test_daemon *daemon)
{
    return store_sql(daemon->database, "SELECT sha256 FROM binaries WHERE state = 0 ORDER BY 1");
}
