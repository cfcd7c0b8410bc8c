/* elf.c: binaries, whose probe descriptors and debug strings we parse without libelf. */
#include "checks.h"
#include "targets.h"

#include "cli/files/elf_file.h"
#include "cli/output/message.h"
#include "tests/unit/samples.h"

#include <stdlib.h>

/* In place of the client's, which prints. */
void ph_complain(const char *format, ...)
{
    (void)format;
}

static void note(void *presence, const ph_sighting *sighting)
{
    CHECK(ph_presence_add(presence, sighting));
}

/* From the heap and not a mapped file, so that ASan sees a read past the end. */
void fuzz_elf(ph_cursor input)
{
    size_t size = ph_cursor_left(&input);
    char *image = malloc(size ? size : 1);
    CHECK(image);
    memcpy(image, input.at, size);
    elf_version(EV_CURRENT);
    ph_elf_file file = {.name = "input", .fd = -1, .elf = elf_memory(image, size), .size = size};

    ph_profile *profile = profile_from(probe_sample);
    ph_presence presence;
    CHECK(ph_presence_init(&presence, profile));
    if (file.elf && ph_elf_file_scan(&file, note, &presence))
        ph_presence_settle(&presence, file.names_gcc);
    ph_presence_clear(&presence);
    ph_profile_free(profile);
    ph_elf_file_close(&file);
    free(image);
}
