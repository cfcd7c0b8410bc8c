#include "cli/system/body.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_FILE_IN_MEMORY = 16 << 20,
    MAX_STREAM = 1 << 30,
    STREAM_STEP = 64 << 10,
    MAX_IDLE_MEMORY = 1 << 20
};

/* Stops at `known_size`, which saves a call for each file; 0 reads to the end. */
static const char *read_into_memory(ph_body *body, int fd, size_t known_size)
{
    ph_buffer *memory = &body->memory;
    if (memory->capacity > MAX_IDLE_MEMORY + 4 * known_size)
        ph_buffer_clear(memory);
    memory->size = 0;
    while (!known_size || memory->size < known_size) {
        size_t wanted = known_size ? known_size - memory->size : STREAM_STEP;
        if (memory->size > MAX_STREAM || !ph_buffer_reserve(memory, wanted)) {
            ph_buffer_clear(memory);
            return "too large to hold in memory; save it as a regular file";
        }
        ssize_t got = read(fd, memory->data + memory->size, wanted);
        if (got < 0)
            return strerror(errno);
        if (got == 0)
            break;
        memory->size += (size_t)got;
    }
    body->size = memory->size;
    return NULL;
}

const char *ph_body_load(ph_body *body, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return strerror(errno);

    struct stat info;
    const char *problem = NULL;
    if (fstat(fd, &info) != 0) {
        problem = strerror(errno);
    } else {
        body->is_stream = is_stdin || !S_ISREG(info.st_mode);
        body->size = body->is_stream ? 0 : (uint64_t)info.st_size;
        body->on_disk = body->size > MAX_FILE_IN_MEMORY;
        body->fd = fd;
        if (!body->on_disk)
            problem = read_into_memory(body, fd, body->size);
    }
    if (!is_stdin && !body->on_disk)
        close(fd);
    return problem;
}

ssize_t ph_body_read(const ph_body *body, uint64_t offset, void *out, size_t capacity)
{
    if (offset >= body->size)
        return 0;
    assert(body->on_disk);
    uint64_t left = body->size - offset;
    ssize_t got = pread(body->fd, out, left < capacity ? left : capacity, (off_t)offset);
    return got > 0 ? got : -1;
}

const void *ph_body_map(const ph_body *body)
{
    if (!body->on_disk)
        return body->size ? (const void *)body->memory.data : "";
    void *data = mmap(NULL, body->size, PROT_READ, MAP_PRIVATE, body->fd, 0);
    return data == MAP_FAILED ? NULL : data;
}

void ph_body_unmap(const ph_body *body, const void *data)
{
    if (body->on_disk && data)
        munmap((void *)data, body->size);
}

void ph_body_unload(ph_body *body)
{
    if (body->on_disk)
        close(body->fd);
    *body = (ph_body){.memory = body->memory};
}

void ph_body_clear(ph_body *body)
{
    ph_body_unload(body);
    ph_buffer_clear(&body->memory);
}
