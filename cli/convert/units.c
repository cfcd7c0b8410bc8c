#include "cli/convert/units.h"

#include "cli/files/zstd_sections.h"
#include "cli/output/message.h"
#include "common/memory.h"

#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

bool ph_is_package_name(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && strcmp(suffix, ".dwp") == 0;
}

/* LLVM does not read the supplementary file, and so loses the names that are there. */
static bool refuse_supplement(const ph_binary *binary, Elf *elf)
{
    size_t names;
    for (Elf_Scn *section = NULL;
         elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && (strcmp(name, ".gnu_debugaltlink") == 0 || strcmp(name, ".debug_sup") == 0)) {
            ph_complain("dwz has moved a part of the debug info of %s to another file (%s), which "
                        "llvm-profgen cannot read; use the debug info from before dwz ran",
                        binary->name, name);
            return true;
        }
    }
    return false;
}

/* Replaces `info`. */
static bool read_with_package(Elf *elf, const char *path, const char *name, ph_debug_info *info)
{
    ph_dwarf_package package;
    bool opened = ph_package_open(&package, path, name);
    if (opened) {
        free(info->unit_without_start_lines);
        *info = ph_debug_info_read(elf, &package);
    }
    ph_package_close(&package);
    return opened;
}

static bool is_served(const ph_debug_info *info)
{
    return info->has_split_units && info->missing_units == PH_NO_UNITS;
}

/* Builds may differ in a single unit, so a package must have them all. */
static bool use_package(const ph_binary *binary, Elf *elf, const char *name, ph_debug_info *info)
{
    if (!read_with_package(elf, binary->dwp_path, name, info))
        return false;
    if (!is_served(info))
        ph_complain("%s is of another build than %s, as their unit ids differ; make it again with "
                    "'llvm-dwp -e BINARY -o BINARY.dwp'",
                    name, binary->name);
    return is_served(info);
}

/* Returns a path to free(), or NULL. */
static char *package_beside(const ph_binary *binary)
{
    const char *files[] = {binary->name, binary->real_path, binary->debug_path};
    for (size_t i = 0; i < PH_LENGTH(files) && files[i]; i++) {
        char *path = ph_sprintf("%s.dwp", files[i]);
        if (access(path, F_OK) == 0)
            return path;
        free(path);
    }
    return NULL;
}

static bool find_package(ph_binary *binary, Elf *elf, const ph_package_names *given,
                         ph_debug_info *info)
{
    for (size_t i = 0; i < given->count && !binary->dwp_path; i++) {
        ph_debug_info trial = {0};
        if (!read_with_package(elf, given->items[i], given->items[i], &trial))
            return false;
        if (is_served(&trial))
            binary->dwp_path = must_have(strdup(given->items[i]));
        free(trial.unit_without_start_lines);
    }
    if (!binary->dwp_path)
        binary->dwp_path = package_beside(binary);
    return !binary->dwp_path || use_package(binary, elf, binary->dwp_path, info);
}

static bool read_info(ph_binary *binary, Elf *elf, const ph_package_names *given,
                      ph_debug_info *info)
{
    if (binary->dwp_path)
        return use_package(binary, elf, "the DWARF package", info);
    *info = ph_debug_info_read(elf, NULL);
    bool is_split = info->has_split_units || info->missing_units != PH_NO_UNITS;
    return !given || !is_split || find_package(binary, elf, given, info);
}

/* Without start lines, llvm-profgen drops most functions and misplaces the lines of the others.
 * Probes need no lines. */
static bool check_start_lines(const ph_binary *binary, const ph_debug_info *info)
{
    if (binary->has_probes)
        return true;
    if (info->lacks_start_lines)
        ph_complain("%s has line tables without the start lines of its functions, so the compiler "
                    "could not apply its samples; compile it with %s",
                    binary->name, info->missing_flag);
    else if (info->unit_without_start_lines)
        ph_complain("warning: parts of %s, such as %s, were compiled without %s, and their "
                    "samples will not apply",
                    binary->name, info->unit_without_start_lines, info->missing_flag);
    return !info->lacks_start_lines;
}

static bool read_units(ph_binary *binary, const ph_package_names *given, ph_debug_info *info)
{
    ph_elf_file file;
    bool is_usable =
        ph_elf_file_open(&file, binary->debug_path ? binary->debug_path : binary->real_path) &&
        !refuse_supplement(binary, file.elf);
    if (is_usable)
        ph_zstd_sections_expand(&file);
    is_usable = is_usable && read_info(binary, file.elf, given, info);
    ph_elf_file_close(&file);
    binary->discriminators = info->discriminators;
    binary->has_units = info->has_units;
    binary->has_split_units = info->has_split_units;
    binary->missing_units = info->missing_units;
    return is_usable;
}

bool ph_binary_read_units(ph_binary *binary, const ph_package_names *given)
{
    ph_debug_info info = {0};
    bool is_usable = read_units(binary, given, &info) && check_start_lines(binary, &info);
    free(info.unit_without_start_lines);
    return is_usable;
}

bool ph_binary_try_units(ph_binary *binary, const ph_package_names *given)
{
    ph_debug_info info = {0};
    ph_buffer complaint = {0};
    ph_buffer *outer = ph_complaints_divert(&complaint);
    bool was_read = read_units(binary, given, &info);
    ph_complaints_divert(outer);
    if (!was_read)
        binary->why_unreadable = must_have(strdup(ph_buffer_text(&complaint)));
    else if (info.lacks_dwo_files)
        binary->why_unreadable =
            ph_sprintf("%s was compiled with -gsplit-dwarf, and neither its .dwo files nor a DWARF "
                       "package were found",
                       binary->name);
    bool is_usable = binary->why_unreadable || check_start_lines(binary, &info);
    ph_buffer_clear(&complaint);
    free(info.unit_without_start_lines);
    return is_usable;
}

bool ph_packages_are_used(const ph_package_names *given, const ph_binaries *binaries)
{
    for (size_t i = 0; i < given->count; i++) {
        bool is_used = false;
        for (size_t j = 0; j < binaries->count; j++) {
            const char *path = binaries->items[j].dwp_path;
            is_used |= path && strcmp(path, given->items[i]) == 0;
        }
        if (!is_used) {
            ph_complain("%s has the unit ids of none of the binaries; give it with the binary and "
                        "debug file of its own build",
                        given->items[i]);
            return false;
        }
    }
    return true;
}
