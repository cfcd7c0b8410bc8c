/* images.c: draws a picture, takes it through JPEG and PNG with stb, and prints a hash of it. */
#include <inttypes.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNELS = 3, MAX_BYTES = 8 << 20 };

typedef struct {
    const char *name;
    int width, height, quality;
    unsigned (*shade)(unsigned x, unsigned y, unsigned channel);
} picture;

static unsigned char pixels[MAX_BYTES], file[MAX_BYTES];
static int file_size;

static unsigned grain(unsigned x, unsigned y)
{
    return (x * 2654435761U ^ y * 2246822519U) * 3266489917U >> 24;
}

static unsigned landscape(unsigned x, unsigned y, unsigned channel)
{
    return (x * x / 900 + y * (channel + 1) / 3) % 224 + grain(x, y) / (y > 200 ? 8 : 64);
}

static unsigned poster(unsigned x, unsigned y, unsigned channel)
{
    unsigned tile = grain(x / 48, y / 40 + channel);
    return tile % 3 ? tile : (x + 2 * y) % 200 + grain(x, y) / 16;
}

static void append(void *unused, void *bytes, int size)
{
    (void)unused;
    if (size > MAX_BYTES - file_size)
        abort();
    memcpy(file + file_size, bytes, (size_t)size);
    file_size += size;
}

/* Decodes the file into the pixels, and empties it. */
static uint64_t decode(uint64_t hash)
{
    int width, height, channels;
    unsigned char *decoded =
        stbi_load_from_memory(file, file_size, &width, &height, &channels, CHANNELS);
    if (!decoded)
        abort();
    size_t size = (size_t)width * (size_t)height * CHANNELS;
    memcpy(pixels, decoded, size);
    stbi_image_free(decoded);
    file_size = 0;
    for (size_t i = 0; i < size; i += 7)
        hash = hash * 31 + pixels[i];
    return hash;
}

static uint64_t exercise(const picture *p, uint64_t hash)
{
    unsigned char *next = pixels;
    for (unsigned y = 0; y < (unsigned)p->height; y++)
        for (unsigned x = 0; x < (unsigned)p->width; x++)
            for (unsigned channel = 0; channel < CHANNELS; channel++)
                *next++ = (unsigned char)p->shade(x, y, channel);
    stbi_write_jpg_to_func(append, NULL, p->width, p->height, CHANNELS, pixels, p->quality);
    hash = decode(hash);
    stbi_write_png_to_func(append, NULL, p->width, p->height, CHANNELS, pixels, 0);
    return decode(hash);
}

int main(int argc, char **argv)
{
    static const picture pictures[] = {{"landscape", 1024, 768, 85, landscape},
                                       {"poster", 1100, 1500, 70, poster}};
    for (size_t i = 0; argc == 3 && i < sizeof pictures / sizeof *pictures; i++) {
        if (strcmp(argv[1], pictures[i].name) != 0)
            continue;
        uint64_t hash = 0;
        for (long repeats = strtol(argv[2], NULL, 10); repeats > 0; repeats--)
            hash = exercise(&pictures[i], hash);
        printf("%016" PRIx64 "\n", hash);
        return 0;
    }
    fputs("usage: images landscape|poster REPEATS\n", stderr);
    return 2;
}
