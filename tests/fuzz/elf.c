/* elf.c: binaries, whose probe descriptors, debug strings and package index we parse without
 * libelf. */
#include "checks.h"
#include "targets.h"

#include "cli/files/dwarf_package.h"
#include "cli/files/elf_file.h"
#include "tests/unit/samples.h"

#include <stdlib.h>

static void note(void *presence, const ph_sighting *sighting)
{
    CHECK(ph_presence_add(presence, sighting));
}

static void read_as_package(char *image, size_t size)
{
    ph_dwarf_package package = {.file = {.fd = -1, .elf = elf_memory(image, size), .size = size}};
    bool is_package = package.file.elf && ph_package_read_index(&package);
    for (size_t i = 0; is_package && i < package.units.count; i++) {
        const ph_packaged_unit *unit = &package.units.items[i];
        CHECK(!i || unit[-1].id <= unit->id);
        for (size_t j = 0; j < PH_LENGTH(unit->shares); j++)
            CHECK((uint64_t)unit->shares[j].offset + unit->shares[j].size <=
                  package.whole[j].d_size);
    }
    ph_package_close(&package);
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
    memcpy(image, input.at, size);
    read_as_package(image, size);
    free(image);
}
