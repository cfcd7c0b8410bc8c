#include "cli/files/dwarf_units.h"

#include <dwarf.h>

ph_unit_reader ph_units_open(Elf *elf)
{
    return (ph_unit_reader){.dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL)};
}

bool ph_units_next(ph_unit_reader *r)
{
    uint8_t type;
    while (r->dwarf && dwarf_get_units(r->dwarf, r->position, &r->position, NULL, &type,
                                       &r->skeleton, &r->unit) == 0) {
        if (type == DW_UT_compile)
            r->unit = r->skeleton;
        if (type == DW_UT_compile || (type == DW_UT_skeleton && r->unit.addr))
            return true;
    }
    return false;
}

const char *ph_dwarf_text(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    const char *text = dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
    return text ? text : "";
}
