/* dwarf_package.h: a .dwp file, which has the .dwo halves of a binary's units. libdw reads one only
 * from version 0.191 on, and only under a name of its own choice, so we read the index. */
#ifndef PH_CLI_FILES_DWARF_PACKAGE_H
#define PH_CLI_FILES_DWARF_PACKAGE_H

#include "cli/files/elf_file.h"

#include <elfutils/libdw.h>

typedef struct {
    uint64_t id;
    struct {
        uint32_t offset, size;
    } shares[3]; /* of the sections with entries, abbreviations and string offsets */
} ph_packaged_unit;

typedef struct {
    ph_elf_file file;
    PH_ARRAY(ph_packaged_unit) units; /* by id */
    Elf_Data *sections[3];
    Elf_Data whole[3];
    Dwarf *dwarf; /* of the unit that was asked for last */
} ph_dwarf_package;

/* Reports its own failure. Even then, the caller ends with ph_package_close(). */
bool ph_package_open(ph_dwarf_package *package, const char *path, const char *name);
void ph_package_close(ph_dwarf_package *package);

/* The part of ph_package_open() that follows opening `file`. False if it is no whole package. */
bool ph_package_read_index(ph_dwarf_package *package);

/* Finds the unit with a skeleton's id. The entry lasts until the next call, and has no addresses.
 */
bool ph_package_unit(ph_dwarf_package *package, uint64_t id, Dwarf_Die *unit);

#endif
