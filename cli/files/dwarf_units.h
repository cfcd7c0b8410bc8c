/* dwarf_units.h: going through the compile units of a linked binary. */
#ifndef PH_CLI_FILES_DWARF_UNITS_H
#define PH_CLI_FILES_DWARF_UNITS_H

#include <elfutils/libdw.h>
#include <stdbool.h>

typedef struct {
    Dwarf *dwarf; /* for dwarf_end(); NULL if libdw cannot read the file */
    Dwarf_CU *position;
    Dwarf_Die skeleton; /* which has the addresses */
    Dwarf_Die unit;     /* the same, or its other half in a .dwo file */
} ph_unit_reader;

ph_unit_reader ph_units_open(Elf *elf);
bool ph_units_next(ph_unit_reader *r);

/* An attribute of the entry, or of the entry that it completes; "" if there is none. */
const char *ph_dwarf_text(Dwarf_Die *entry, unsigned name);

#endif
