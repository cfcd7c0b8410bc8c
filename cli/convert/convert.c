#include "cli/convert/convert.h"

#include "base/count.h"
#include "cli/convert/gcc_copies.h"
#include "cli/convert/image.h"
#include "cli/convert/scratch.h"
#include "cli/convert/tool.h"
#include "cli/output/message.h"
#include "cli/system/input.h"
#include "cli/system/process.h"
#include "common/memory.h"
#include "model/profile.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static bool run_profgen(const char *profgen, const ph_binary *binary, const char *input_option,
                        const char *input)
{
    bool is_from_gcc = binary->discriminators != PH_DISCRIMINATORS_LLVM;
    bool needs_image = binary->debug_path || is_from_gcc;
    if (needs_image && !ph_image_write(binary, is_from_gcc))
        return false;
    char *package = ph_sprintf("--dwp=%s", binary->dwp_path ? binary->dwp_path : "");
    /* Contexts stay whole: what is cold, or worth inlining, shows only once all is merged. */
    const char *argv[] = {profgen,
                          "--binary",
                          needs_image ? ph_scratch_path(PH_SCRATCH_IMAGE) : binary->real_path,
                          input_option,
                          input,
                          "--output",
                          ph_scratch_path(PH_SCRATCH_FRAGMENT),
                          "--format=extbinary",
                          "--use-offset=0",
                          "--csspgo-preinliner=0",
                          "--gen-cs-nested-profile=0",
                          "--csprof-merge-cold-context=0",
                          package,
                          needs_image ? "--debug-binary" : NULL,
                          binary->debug_path ? binary->debug_path : binary->real_path,
                          NULL};
    bool has_run = ph_tool_run(argv);
    free(package);
    if (has_run)
        return true;
    ph_tool_show_log(basename(profgen));
    int status = ph_tool_last_status();
    char *cause = status > 0 ? ph_process_failure("it", 0, status) : NULL;
    ph_complain("%s cannot convert the samples of %s%s%s", profgen, binary->name, cause ? ": " : "",
                cause ? cause : "");
    free(cause);
    return false;
}

static bool add_output(ph_profile *sum, const ph_binary *binary)
{
    /* The daemon applies its own limits, which may be wider than the defaults. */
    static const ph_limits widest = {SIZE_MAX / 4, UINT32_MAX, PH_DEPTH_CEILING};
    ph_buffer bytes = {0};
    ph_error err;
    ph_profile *part = must_have(ph_profile_new());
    const char *why = ph_input_read(ph_scratch_path(PH_SCRATCH_FRAGMENT), &bytes);
    if (!why && ph_profile_add(part, bytes.data, bytes.size, &widest, &err) != PH_OK)
        why = err.message;
    /* llvm-profgen took GCC's for these, so as to leave them alone. */
    if (binary->discriminators != PH_DISCRIMINATORS_LLVM)
        part->flags &= ~(unsigned)PH_FS_DISCRIMINATORS;
    if (binary->discriminators == PH_DISCRIMINATORS_HIERARCHICAL && !binary->has_probes) {
        ph_profile *copies = part;
        part = ph_sum_gcc_copies(copies);
        ph_profile_free(copies);
    }
    if (!why && ph_profile_merge(sum, part, &err) != PH_OK)
        why = err.message;
    ph_profile_free(part);
    if (why)
        ph_complain("cannot use the profile that llvm-profgen made of %s: %s", binary->name, why);
    ph_buffer_clear(&bytes);
    return !why;
}

bool ph_convert_script(const ph_binary *binary, const char *path, const char *profgen,
                       ph_profile *sum)
{
    return run_profgen(profgen, binary, "--perfscript", path) && add_output(sum, binary);
}

static bool is_code(const ph_binary *binary, uint64_t address)
{
    for (size_t i = 0; i < binary->segments.count; i++) {
        if (address - binary->segments.items[i].address < binary->segments.items[i].size)
            return true;
    }
    return false;
}

static bool is_inside(const ph_binary *binary, const ph_trace *trace)
{
    return is_code(binary, trace->to) && (!trace->from || is_code(binary, trace->from)) &&
           (!trace->end || is_code(binary, trace->end));
}

/* Warns of the others. */
static size_t count_inside(const ph_binary *binary, const ph_traces *traces)
{
    size_t inside = 0;
    uint64_t samples = 0, outside = 0;
    for (size_t i = 0; i < traces->count; i++) {
        samples = ph_count_add(samples, traces->items[i].count);
        if (is_inside(binary, &traces->items[i]))
            inside++;
        else
            outside = ph_count_add(outside, traces->items[i].count);
    }
    if (outside)
        ph_complain("warning: %" PRIu64 " of %" PRIu64 " samples (%.3g%%) have an address outside "
                    "the code of %s, and are left out",
                    outside, samples, 100.0 * (double)outside / (double)samples, binary->name);
    return inside;
}

/* A sample has its count on one line, and its branches on the next, newest first. The branch at
 * `end` leaves the binary, so it only ends the range. llvm-profgen checks that such a range can
 * have run, which it does not do for an unsymbolized profile. */
static void write_trace(FILE *file, const ph_trace *trace)
{
    fprintf(file, "%" PRIu64 "\n %" PRIx64, trace->count, trace->to);
    if (trace->end)
        fprintf(file, " 0x%" PRIx64 "/0x0/-/-/-/0", trace->end);
    fprintf(file, " 0x%" PRIx64 "/0x%" PRIx64 "/-/-/-/0\n", trace->from, trace->to);
}

static bool write_input(const char *path, const ph_binary *binary, const ph_traces *traces,
                        ph_trace_kind kind, size_t inside)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    /* An unsymbolized profile is a counted list of ranges, and then one of branches. */
    if (kind == PH_HITS)
        fprintf(file, "%zu\n", inside);
    for (size_t i = 0; i < traces->count; i++) {
        const ph_trace *trace = &traces->items[i];
        if (!is_inside(binary, trace))
            continue;
        if (kind == PH_HITS)
            fprintf(file, "%" PRIx64 "-%" PRIx64 ":%" PRIu64 "\n", trace->to, trace->to,
                    trace->count);
        else
            write_trace(file, trace);
    }
    if (kind == PH_HITS)
        fputs("0\n", file);
    bool failed = ferror(file);
    return fclose(file) == 0 && !failed;
}

static bool convert_kind(const ph_binary *binary, const ph_binary_addresses *addresses,
                         ph_trace_kind kind, const char *profgen, ph_profile *sum)
{
    const char *path = ph_scratch_path(PH_SCRATCH_ADDRESSES);
    size_t inside = count_inside(binary, &addresses->traces[kind]);
    if (!inside)
        return true;
    if (!write_input(path, binary, &addresses->traces[kind], kind, inside)) {
        ph_complain("cannot write %s: %s", path, strerror(errno));
        return false;
    }
    const char *option = kind == PH_HITS ? "--unsymbolized-profile" : "--perfscript";
    return run_profgen(profgen, binary, option, path) && add_output(sum, binary);
}

/* A probe would count only the hits on the one instruction after it. */
static bool has_useless_hits(const ph_binary *binary, const ph_binary_addresses *addresses)
{
    return binary->has_probes && addresses->traces[PH_HITS].count;
}

bool ph_convert_accepts(const ph_binary *binary, const ph_binary_addresses *addresses)
{
    if (!has_useless_hits(binary, addresses) || addresses->traces[PH_TRACES].count)
        return true;
    ph_complain("the pseudo probes of %s need branch records, and its samples are from a timer; "
                "collect with branch records, or compile without -fpseudo-probe-for-profiling",
                binary->name);
    return false;
}

bool ph_convert_addresses(const ph_binary *binary, const ph_binary_addresses *addresses,
                          const char *profgen, ph_profile *sum)
{
    if (!ph_convert_accepts(binary, addresses) ||
        !convert_kind(binary, addresses, PH_TRACES, profgen, sum))
        return false;
    if (!has_useless_hits(binary, addresses))
        return convert_kind(binary, addresses, PH_HITS, profgen, sum);
    ph_complain(
        "warning: the pseudo probes of %s need branch records, so its timer samples are left out",
        binary->name);
    return true;
}
