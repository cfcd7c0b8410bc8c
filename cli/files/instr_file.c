#include "cli/files/instr_file.h"

#include "cli/output/message.h"
#include "cli/system/input.h"
#include "cli/system/process.h"
#include "common/memory.h"

#include <stdlib.h>

#define INDEXED_MAGIC UINT64_C(0x8169666f72706cff)
#define RAW_MAGIC UINT64_C(0xff6c70726f667281)

/* Flags beside the version, for what the text format cannot hold. */
#define ENTRY_COVERAGE_ONLY (UINT64_C(1) << 61)
#define MEMORY_PROFILE (UINT64_C(1) << 62)

#define ADVICE                                                                                     \
    "give the program's path with --llvm-profdata, or give the output of 'llvm-profdata merge "    \
    "--text'"

typedef struct {
    uint64_t magic;
    uint64_t version;
} header;

static header header_of(const ph_buffer *bytes)
{
    ph_cursor cursor = ph_cursor_over(bytes->data, bytes->size);
    header found = {.magic = ph_get_u64(&cursor)};
    found.version = ph_get_u64(&cursor);
    return found;
}

static bool read_whole(const char *name, ph_buffer *out)
{
    const char *problem = ph_input_read(name, out);
    if (problem)
        ph_complain("%s: %s", name, problem);
    return !problem;
}

/* Replaces `output`. `option` may be NULL. No file's name reaches the command line, where a - or @
 * in it would mean something. */
static bool convert(const ph_instr_file *file, const char *format, const char *option,
                    const ph_buffer *input, ph_buffer *output)
{
    const char *argv[] = {file->converter, "merge", format, "/dev/stdin", "-o",
                          "/dev/stdout",   option,  NULL};
    ph_buffer errors = {0};
    char *why;
    output->size = 0;
    ph_process_outcome outcome = ph_process_run(&(ph_process){argv, input, output, &errors}, &why);
    if (outcome == PH_PROCESS_DONE && !output->size)
        why = ph_sprintf("%s wrote nothing", file->converter);
    if (why)
        ph_complain("%s: cannot convert the indexed profile: %s%s", file->name, why,
                    outcome == PH_PROCESS_NOT_INSTALLED ? "; " ADVICE : "");
    char *said = must_have(ph_buffer_take_string(&errors));
    for (char *rest = said; rest;) {
        const char *line = strsep(&rest, "\n");
        if (*line)
            ph_complain("%s: %s", file->converter, line);
    }
    bool converted = !why;
    free(said);
    free(why);
    return converted;
}

static bool read_indexed(ph_instr_file *file, const ph_buffer *indexed, const char *converter)
{
    uint64_t version = header_of(indexed).version;
    if (version & (MEMORY_PROFILE | ENTRY_COVERAGE_ONLY)) {
        ph_complain("%s: holds %s, which the text format cannot carry", file->name,
                    version & MEMORY_PROFILE ? "a memory profile" : "function entry coverage");
        return false;
    }
    file->indexed_version = (uint32_t)version;
    file->converter = converter ? must_have(strdup(converter)) : ph_find_llvm_tool("llvm-profdata");
    if (!file->converter) {
        ph_complain("%s: an indexed profile needs llvm-profdata, which is not in PATH; " ADVICE,
                    file->name);
        return false;
    }
    if (!convert(file, "--text", NULL, indexed, &file->text))
        return false;
    /* Vtables keep their names only with an option, which the versions without them lack. */
    return !strstr(ph_buffer_text(&file->text), "# ValueKind = IPVK_VTableTarget:") ||
           convert(file, "--text", "--keep-vtable-symbols", indexed, &file->text);
}

bool ph_instr_file_load(ph_instr_file *file, const char *name, const char *converter)
{
    *file = (ph_instr_file){.name = name};
    if (!read_whole(name, &file->text))
        return false;
    uint64_t magic = header_of(&file->text).magic;
    if (magic == RAW_MAGIC) {
        ph_complain(
            "%s: is a raw profile; convert it first with 'llvm-profdata merge -o FILE.profdata'",
            name);
        return false;
    }
    if (magic != INDEXED_MAGIC)
        return true;
    ph_buffer indexed = file->text;
    file->text = (ph_buffer){0};
    bool loaded = read_indexed(file, &indexed, converter);
    ph_buffer_clear(&indexed);
    return loaded;
}

bool ph_instr_file_restore_form(const ph_instr_file *file, ph_buffer *content)
{
    if (!file->converter)
        return true;
    ph_buffer text = *content;
    *content = (ph_buffer){0};
    bool converted = convert(file, "--binary", NULL, &text, content);
    ph_buffer_clear(&text);
    uint32_t version = (uint32_t)header_of(content).version;
    if (converted && version > file->indexed_version)
        ph_complain(
            "warning: %s has version %u of the indexed format, and %s writes version %u; for an "
            "older compiler, give the llvm-profdata of that compiler with --llvm-profdata",
            file->name, file->indexed_version, file->converter, version);
    return converted;
}

void ph_instr_file_clear(ph_instr_file *file)
{
    ph_buffer_clear(&file->text);
    free(file->converter);
}
