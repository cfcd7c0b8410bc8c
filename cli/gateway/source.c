#include "cli/gateway/source.h"

#include "cli/args/arguments.h"
#include "cli/client/annotation.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "command_list.h"
#include "common/json.h"
#include "common/memory.h"

#include <profhub/query.h>

#include <stdlib.h>

static enum MHD_Result add_selection(void *closure, enum MHD_ValueKind kind, const char *key,
                                     const char *value)
{
    (void)kind;
    ph_invocation *call = closure;
    for (size_t i = 0; value && i < call->options.count; i++) {
        const ph_option *option = &call->options.items[i];
        if (ph_option_is_in(option, "selection") && strcmp(option->parameter->name, key) == 0)
            PH_APPEND(&call->settings, (ph_setting){option, value});
    }
    return MHD_YES;
}

static void add_readable_name(json_object *glossary, const char *spelled)
{
    char *readable = must_have(ph_demangle_subject(spelled));
    if (strcmp(readable, spelled) != 0)
        json_object_object_add(glossary, spelled, must_have(json_object_new_string(readable)));
    free(readable);
}

/* The page has no demangler. */
static void add_readable_callees(json_object *glossary, json_object *annotation, const char *rows)
{
    for (size_t i = 0; i < ph_member_length(annotation, rows); i++) {
        json_object *row = ph_member_item(annotation, rows, i);
        for (size_t j = 0; j < ph_member_length(row, "calls"); j++)
            add_readable_name(glossary, ph_member_text(ph_member_item(row, "calls", j), "callee"));
    }
}

static json_object *annotate(const ph_invocation *call, char **why)
{
    json_object *annotation;
    ph_buffer complaint = {0};
    ph_complaints_divert(&complaint);
    ph_annotation_fetch(call, &annotation);
    ph_complaints_divert(NULL);
    if (annotation) {
        json_object *glossary = put_object(annotation, "demangled");
        add_readable_callees(glossary, annotation, "lines");
        add_readable_callees(glossary, annotation, "unplaced");
    } else {
        *why = must_have(strdup(ph_buffer_text(&complaint)));
    }
    ph_buffer_clear(&complaint);
    return annotation;
}

json_object *ph_gateway_annotate(const ph_invocation *web, struct MHD_Connection *connection,
                                 char **why)
{
    const char *profile = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "profile");
    const char *function =
        MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "function");
    if (!profile || !function) {
        *why = ph_sprintf("the request needs the parameters profile and function");
        return NULL;
    }
    ph_invocation call = {.command = &ph_annotate_command,
                          .options = ph_command_options(&ph_annotate_command),
                          .cancelled = web->cancelled};
    PH_APPEND(&call.operands, profile);
    PH_APPEND(&call.operands, function);
    for (size_t i = 0; i < web->settings.count; i++) {
        if (!ph_option_is_in(web->settings.items[i].option, "output"))
            PH_APPEND(&call.settings, web->settings.items[i]);
    }
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_selection, &call);
    json_object *annotation = annotate(&call, why);
    ph_invocation_clear(&call);
    return annotation;
}
