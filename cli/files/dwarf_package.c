/* The index is that of DWARF 5, section 7.3.5, or GNU's version 2 for DWARF 4. */
#include "cli/files/dwarf_package.h"

#include "cli/files/zstd_sections.h"
#include "cli/output/message.h"
#include "common/memory.h"
#include "model/merge.h"

#include <gelf.h>
#include <stdlib.h>

enum { WORD = 4, ID = 8, HEADER = 4 * WORD, MOST_COLUMNS = 16 };

/* Both versions give these sections the same numbers. */
static const struct {
    const char *name;
    uint32_t number;
} shared_sections[] = {
    {".debug_info.dwo", 1}, {".debug_abbrev.dwo", 3}, {".debug_str_offsets.dwo", 6}};

typedef struct {
    const uint8_t *bytes;
    bool is_big_endian;
    uint64_t columns, rows, slots;
} unit_index;

static uint64_t number_at(const unit_index *index, uint64_t offset, size_t width)
{
    uint64_t number = 0;
    for (size_t i = 0; i < width; i++)
        number = number << 8 | index->bytes[offset + (index->is_big_endian ? i : width - 1 - i)];
    return number;
}

/* Takes the section's name away if `hides`. */
static Elf_Data *section_data(Elf *elf, const char *wanted, bool hides)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name || strcmp(name, wanted) != 0)
            continue;
        header.sh_name = 0;
        if ((hides && !gelf_update_shdr(section, &header)) ||
            (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
            return NULL;
        Elf_Data *data = elf_getdata(section, NULL);
        return data && data->d_buf ? data : NULL;
    }
    return NULL;
}

/* Row 0 of the offsets names the columns, and the rows of sizes follow those of offsets. */
static uint32_t cell(const unit_index *index, uint64_t row, uint64_t column)
{
    uint64_t table = HEADER + index->slots * (ID + WORD);
    return (uint32_t)number_at(index, table + (row * index->columns + column) * WORD, WORD);
}

static bool add_unit(ph_dwarf_package *package, const unit_index *index, uint64_t id, uint64_t row)
{
    ph_packaged_unit unit = {.id = id};
    for (uint64_t column = 0; column < index->columns; column++) {
        for (size_t i = 0; i < PH_LENGTH(shared_sections); i++) {
            if (cell(index, 0, column) != shared_sections[i].number)
                continue;
            unit.shares[i].offset = cell(index, row, column);
            unit.shares[i].size = cell(index, index->rows + row, column);
            if ((uint64_t)unit.shares[i].offset + unit.shares[i].size > package->whole[i].d_size)
                return false;
        }
    }
    PH_APPEND(&package->units, unit);
    return true;
}

static bool read_units(ph_dwarf_package *package, const Elf_Data *data)
{
    const char *identity = elf_getident(package->file.elf, NULL);
    if (!identity || data->d_size < HEADER)
        return false;
    unit_index index = {data->d_buf, .is_big_endian = identity[EI_DATA] == ELFDATA2MSB};
    index.columns = number_at(&index, WORD, WORD);
    index.rows = number_at(&index, (uint64_t)2 * WORD, WORD);
    index.slots = number_at(&index, (uint64_t)3 * WORD, WORD);
    if ((number_at(&index, 0, WORD) != 2 && number_at(&index, 0, sizeof(uint16_t)) != 5) ||
        index.columns > MOST_COLUMNS ||
        HEADER + index.slots * (ID + WORD) + (2 * index.rows + 1) * index.columns * WORD >
            data->d_size)
        return false;
    for (uint64_t slot = 0; slot < index.slots; slot++) {
        uint64_t id = number_at(&index, HEADER + slot * ID, ID);
        uint64_t row = number_at(&index, HEADER + index.slots * ID + slot * WORD, WORD);
        if (row > index.rows || (row && !add_unit(package, &index, id, row)))
            return false;
    }
    return package->units.count;
}

static int compare_ids(const void *a, const void *b)
{
    return ph_compare(((const ph_packaged_unit *)a)->id, ((const ph_packaged_unit *)b)->id);
}

bool ph_package_read_index(ph_dwarf_package *package)
{
    Elf *elf = package->file.elf;
    for (size_t i = 0; i < PH_LENGTH(shared_sections); i++) {
        package->sections[i] = section_data(elf, shared_sections[i].name, false);
        if (!package->sections[i])
            return false;
        package->whole[i] = *package->sections[i];
    }
    /* Without the indexes, libdw takes the file for a .dwo file. */
    section_data(elf, ".debug_tu_index", true);
    const Elf_Data *index = section_data(elf, ".debug_cu_index", true);
    if (!index || !section_data(elf, ".debug_str.dwo", false) || !read_units(package, index))
        return false;
    qsort(package->units.items, package->units.count, sizeof *package->units.items, compare_ids);
    return true;
}

bool ph_package_open(ph_dwarf_package *package, const char *path, const char *name)
{
    *package = (ph_dwarf_package){0};
    if (!ph_elf_file_open(&package->file, path))
        return false;
    ph_zstd_sections_expand(&package->file);
    if (ph_package_read_index(package))
        return true;
    ph_complain("%s is truncated or damaged, or was not made by llvm-dwp", name);
    return false;
}

void ph_package_close(ph_dwarf_package *package)
{
    dwarf_end(package->dwarf);
    for (size_t i = 0; i < PH_LENGTH(shared_sections) && package->sections[i]; i++)
        *package->sections[i] = package->whole[i];
    free(package->units.items);
    ph_elf_file_close(&package->file);
}

/* Narrowed to one unit's shares, the sections are those of its .dwo file. */
bool ph_package_unit(ph_dwarf_package *package, uint64_t id, Dwarf_Die *unit)
{
    const ph_packaged_unit *found = bsearch(&(ph_packaged_unit){.id = id}, package->units.items,
                                            package->units.count, sizeof *found, compare_ids);
    if (!found)
        return false;
    dwarf_end(package->dwarf);
    for (size_t i = 0; i < PH_LENGTH(shared_sections); i++) {
        package->sections[i]->d_buf = (char *)package->whole[i].d_buf + found->shares[i].offset;
        package->sections[i]->d_size = found->shares[i].size;
    }
    package->dwarf = dwarf_begin_elf(package->file.elf, DWARF_C_READ, NULL);
    Dwarf_CU *first;
    uint64_t own_id;
    return package->dwarf &&
           dwarf_get_units(package->dwarf, NULL, &first, NULL, NULL, unit, NULL) == 0 &&
           dwarf_cu_info(first, NULL, NULL, NULL, NULL, &own_id, NULL, NULL) == 0 && own_id == id;
}
