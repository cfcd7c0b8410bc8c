#include "cli/collect/setup.h"

#include "cli/args/arguments.h"
#include "cli/output/message.h"
#include "cli/system/process.h"
#include "common/memory.h"

#include <stdlib.h>

static bool load_binaries(ph_collection *c)
{
    PH_ARRAY(ph_binary_file) files = {0};
    for (size_t i = 0; i < c->call->settings.count; i++) {
        const ph_setting *setting = &c->call->settings.items[i];
        if (strcmp(setting->option->name, "binary") == 0)
            PH_APPEND(&files, (ph_binary_file){.name = setting->value});
    }
    if (!files.count && ph_program_find(&c->program, &c->plan.targets))
        PH_APPEND(&files, (ph_binary_file){c->program.name, c->program.path});
    bool loaded =
        files.count && ph_binaries_load_as_they_are(&c->binaries, files.items, files.count);
    free(files.items);
    return loaded;
}

static const ph_binary *first_without_debug_info(const ph_binaries *binaries)
{
    for (size_t i = 0; i < binaries->count; i++) {
        if (binaries->items[i].lacks_debug_info)
            return &binaries->items[i];
    }
    return NULL;
}

static const ph_binary *first_unreadable(const ph_binaries *binaries)
{
    for (size_t i = 0; i < binaries->count; i++) {
        if (binaries->items[i].why_unreadable)
            return &binaries->items[i];
    }
    return NULL;
}

/* Returns NULL if it can, or else a sentence to free(). */
static char *why_host_cannot_convert(ph_collection *c, const ph_binary *stripped)
{
    const ph_binary *unreadable = first_unreadable(&c->binaries);
    if (unreadable) {
        ph_complain("%s", unreadable->why_unreadable);
        return ph_sprintf("the debug info of %s cannot be used", unreadable->name);
    }
    if (stripped)
        return ph_sprintf("no debug info was found for %s", stripped->name);
    c->profgen = ph_find_llvm_tool("llvm-profgen");
    return c->profgen ? NULL : must_have(strdup("llvm-profgen is not in PATH"));
}

/* `why` is NULL if the user has asked for it. */
static bool can_send_addresses(const ph_collection *c, const ph_binary *stripped, const char *why)
{
    const ph_binary *unreadable = first_unreadable(&c->binaries);
    const char *remedy = unreadable ? "put its whole debug info on this host"
                         : stripped ? "compile it with -g, or add --binary with its debug file"
                                    : "install LLVM's tools (the package llvm or llvm-VERSION)";
    if (c->plan.wants_stacks) {
        ph_complain("--contexts needs the samples converted on this host, and %s; %s", why, remedy);
        return false;
    }
    if ((stripped || unreadable) && ph_option_value(c->call, "source")) {
        ph_complain("--source needs debug info, and none %s for %s; give --source to "
                    "'profhub push-binary' where the program is built",
                    stripped ? "was found" : "can be used",
                    (stripped ? stripped : unreadable)->name);
        return false;
    }
    const ph_binary *nameless = ph_binaries_first_without_id(&c->binaries);
    if (nameless && why)
        ph_complain("cannot convert the samples on this host, as %s; %s", why, remedy);
    if (nameless)
        ph_complain(
            "cannot send the addresses of %s, as it has no build id of up to 64 bytes; link "
            "it with -Wl,--build-id",
            nameless->name);
    else if (why)
        ph_complain("sending addresses for the daemon to convert, as %s", why);
    return !nameless;
}

bool ph_collection_set_up(ph_collection *c)
{
    if (!load_binaries(c))
        return false;
    const ph_binary *stripped = first_without_debug_info(&c->binaries);
    char *why = ph_option_value(c->call, "addresses") ? NULL : why_host_cannot_convert(c, stripped);
    bool is_possible = c->profgen || can_send_addresses(c, stripped, why);
    free(why);
    return is_possible;
}
