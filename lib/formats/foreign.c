#include "formats/foreign.h"

#include "formats/pprof/pprof_file.h"
#include "formats/shared/magic.h"

#include <regex.h>

#define INSTRUMENTATION                                                                            \
    "instrumentation profile, not a sample profile: give it to clang's -fprofile-use, or improve " \
    "it with 'profhub supplement'"
#define PERF_DATA                                                                                  \
    "a perf.data file: push it with 'profhub collect PROFILE --binary PROGRAM --perf-data FILE', " \
    "or convert it with llvm-profgen"
#define RECORD_AGAIN "record the program with 'profhub collect'"
#define BOLT                                                                                       \
    "a BOLT profile, which has addresses and no source lines: give it to llvm-bolt, "              \
    "and " RECORD_AGAIN
#define OTLP                                                                                       \
    "an OpenTelemetry (OTLP) message: have your profiling backend export the profile as pprof, "   \
    "and push that"

static const struct {
    const char *magic;
    size_t size;
    const char *refusal;
} magic_numbers[] = {
    {PH_MAGIC("\xfflprofi\x81"), "an " INSTRUMENTATION},
    {PH_MAGIC("\x81rforpl\xff"), "a raw " INSTRUMENTATION},
    /* With the size of its header, in a file and in a pipe: the letters alone could be a name. */
    {PH_MAGIC("PERFILE2\x68\0"), PERF_DATA},
    {PH_MAGIC("PERFILE2\x10\0"), PERF_DATA},
    {PH_MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"),
     "a legacy gperftools profile: convert it with 'pprof -proto PROGRAM FILE'"},
    {PH_MAGIC("FLR\0"), "a Java Flight Recorder file: convert it to pprof"},
    {PH_MAGIC("\177ELF"), "an ELF program, not a profile: " RECORD_AGAIN},
    {PH_MAGIC("BC\xc0\xde"), "LLVM bitcode, not a profile: send it with 'profhub push-ir'"},
    {PH_MAGIC("7z\xbc\xaf\x27\x1c"), "a 7-Zip archive: unpack it, or use tar or zip"},
    {PH_MAGIC("Rar!\x1a\x07"), "a RAR archive: unpack it, or use tar or zip"},
    {PH_MAGIC("\xff\xfe"), "UTF-16 text: save it as UTF-8"},
    {PH_MAGIC("\xfe\xff"), "UTF-16 text: save it as UTF-8"},
};

const char *ph_foreign_by_magic(const void *data, size_t size)
{
    for (size_t i = 0; i < PH_LENGTH(magic_numbers); i++) {
        if (ph_starts_with(data, size, magic_numbers[i].magic, magic_numbers[i].size))
            return magic_numbers[i].refusal;
    }
    return NULL;
}

/* Each pattern is looked for in the first lines, and the first that is found wins. */
static const struct {
    const char *pattern;
    const char *refusal;
} typical_lines[] = {
    {"^version https://git-lfs",
     "a Git LFS pointer, not the profile itself: fetch that with 'git lfs pull'"},
    {"^GO PREPROFILE V", "Go's preprocessed profile, from 'go tool preprofile': push the pprof "
                         "file that it was made from"},
    {"\"resource_?[Pp]rofiles\"", OTLP},
    {"^(:(ir|IR|fe|csir|entry_first)|# Func Hash:)\r?$", "an " INSTRUMENTATION},
    {"^(boltedcollection|no_lbr|  profile-version: )", BOLT},
    {"^[0-5] [^ ]+ [0-9a-f]+ [0-5] [^ ]+ [0-9a-f]+ [0-9]+ [0-9]+", BOLT},
    {"^(!![0-9]|v1\r?\n[mf] )", "a Propeller profile, which orders blocks and has no source lines: "
                                "give it to clang's -fbasic-block-sections, and " RECORD_AGAIN},
    {" [0-9]+\\.[0-9]{6,9}: |PERF_RECORD_MMAP|0x[0-9a-f]+/0x[0-9a-f]+/",
     "the output of 'perf script': push its perf.data with 'profhub collect PROFILE --binary "
     "PROGRAM --perf-data FILE'"},
    {"^[^ ].*;.* [0-9]+\r?$",
     "a list of folded stacks, as for a flame graph, which has no source lines: push the pprof "
     "file that it was made from, or " RECORD_AGAIN},
    {"^(# callgrind format|creator: callgrind)", "a Callgrind profile: " RECORD_AGAIN},
    {"^<(!DOCTYPE|!doctype|html)", "a web page, not a profile: check the download that made it"},
};

static bool has_match(const char *text, const char *pattern)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

/* Both start with field 1. In pprof it holds numbers; in OTLP, a resource or a scope's profiles. */
static bool is_otlp_protobuf(const void *data, size_t size)
{
    enum { MESSAGE_1 = 0x0a, MESSAGE_2 = 0x12 };
    ph_cursor in = ph_cursor_over(data, size);
    if (!ph_is_pprof(data, size) || ph_get_varint(&in) != MESSAGE_1 || !ph_get_varint(&in))
        return false;
    uint64_t inner = ph_get_varint(&in);
    return inner == MESSAGE_1 || inner == MESSAGE_2;
}

const char *ph_foreign_by_content(const void *data, size_t size)
{
    if (is_otlp_protobuf(data, size))
        return OTLP;
    char start[2048] = "";
    if (size)
        memcpy(start, data, size < sizeof start ? size : sizeof start - 1);
    for (size_t i = 0; i < PH_LENGTH(typical_lines); i++) {
        if (has_match(start, typical_lines[i].pattern))
            return typical_lines[i].refusal;
    }
    return NULL;
}
