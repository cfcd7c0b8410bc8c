#include "cli/loader/loader.h"

#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>

typedef int (*die_callback)(Dwarf_Die *die, void *closure);

/* clang-format off */
PH_FORWARD(Dwarf *, dwarf_begin_elf, (Elf *elf, Dwarf_Cmd cmd, Elf_Scn *scngrp), (elf, cmd, scngrp))
PH_FORWARD(int, dwarf_end, (Dwarf *dwarf), (dwarf))
PH_FORWARD(int, dwarf_get_units,
           (Dwarf *dwarf, Dwarf_CU *cu, Dwarf_CU **next_cu, Dwarf_Half *version, uint8_t *unit_type,
            Dwarf_Die *cudie, Dwarf_Die *subdie),
           (dwarf, cu, next_cu, version, unit_type, cudie, subdie))
PH_FORWARD(Dwarf_Die *, dwarf_cu_die,
           (Dwarf_CU *cu, Dwarf_Die *result, Dwarf_Half *version, Dwarf_Off *abbrev_offset,
            uint8_t *address_size, uint8_t *offset_size, uint64_t *type_signature,
            Dwarf_Off *type_offset),
           (cu, result, version, abbrev_offset, address_size, offset_size, type_signature, type_offset))
PH_FORWARD(int, dwarf_cu_info,
           (Dwarf_CU *cu, Dwarf_Half *version, uint8_t *unit_type, Dwarf_Die *cudie,
            Dwarf_Die *subdie, uint64_t *unit_id, uint8_t *address_size, uint8_t *offset_size),
           (cu, version, unit_type, cudie, subdie, unit_id, address_size, offset_size))
PH_FORWARD(int, dwarf_child, (Dwarf_Die *die, Dwarf_Die *result), (die, result))
PH_FORWARD(int, dwarf_siblingof, (Dwarf_Die *die, Dwarf_Die *result), (die, result))
PH_FORWARD(int, dwarf_tag, (Dwarf_Die *die), (die))
PH_FORWARD(Dwarf_Attribute *, dwarf_attr, (Dwarf_Die *die, unsigned name, Dwarf_Attribute *result),
           (die, name, result))
PH_FORWARD(Dwarf_Attribute *, dwarf_attr_integrate,
           (Dwarf_Die *die, unsigned name, Dwarf_Attribute *result),
           (die, name, result))
PH_FORWARD(int, dwarf_hasattr_integrate, (Dwarf_Die *die, unsigned name), (die, name))
PH_FORWARD(const char *, dwarf_formstring, (Dwarf_Attribute *attr), (attr))
PH_FORWARD(int, dwarf_formudata, (Dwarf_Attribute *attr, Dwarf_Word *uval), (attr, uval))
PH_FORWARD(ptrdiff_t, dwarf_ranges,
           (Dwarf_Die *die, ptrdiff_t offset, Dwarf_Addr *base, Dwarf_Addr *start,
            Dwarf_Addr *end),
           (die, offset, base, start, end))
PH_FORWARD(int, dwarf_srclang, (Dwarf_Die *die), (die))
PH_FORWARD(int, dwarf_getsrclines, (Dwarf_Die *die, Dwarf_Lines **lines, size_t *nlines),
           (die, lines, nlines))
PH_FORWARD(Dwarf_Line *, dwarf_onesrcline, (Dwarf_Lines *lines, size_t idx), (lines, idx))
PH_FORWARD(int, dwarf_getsrcfiles, (Dwarf_Die *die, Dwarf_Files **files, size_t *nfiles),
           (die, files, nfiles))
PH_FORWARD(int, dwarf_lineaddr, (Dwarf_Line *line, Dwarf_Addr *addr), (line, addr))
PH_FORWARD(int, dwarf_lineno, (Dwarf_Line *line, int *linep), (line, linep))
PH_FORWARD(int, dwarf_lineendsequence, (Dwarf_Line *line, bool *flag), (line, flag))
PH_FORWARD(int, dwarf_line_file, (Dwarf_Line *line, Dwarf_Files **files, size_t *idx),
           (line, files, idx))
PH_FORWARD(const char *, dwarf_filesrc,
           (Dwarf_Files *file, size_t idx, Dwarf_Word *mtime, Dwarf_Word *length),
           (file, idx, mtime, length))
PH_FORWARD(ptrdiff_t, dwarf_getfuncs,
           (Dwarf_Die *die, die_callback callback, void *arg, ptrdiff_t offset),
           (die, callback, arg, offset))
PH_FORWARD(int, dwarf_decl_line, (Dwarf_Die *decl, int *line), (decl, line))
PH_FORWARD(const char *, dwelf_elf_gnu_debuglink, (Elf *elf, GElf_Word *crc), (elf, crc))
PH_FORWARD(ssize_t, dwelf_elf_gnu_build_id, (Elf *elf, const void **build_id), (elf, build_id))
/* clang-format on */
