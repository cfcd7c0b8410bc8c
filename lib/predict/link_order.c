#include "predict/link_order.h"

#include "base/error.h"
#include "query/calls.h"

#include <stdlib.h>

/* A line of either file. That of a symbol has the symbol as its callee too. */
typedef struct {
    uint32_t symbol;
    uint32_t callee;
    uint64_t count;
} row;

typedef struct {
    const ph_profile *profile;
    uint32_t *symbols; /* by context id: the name of the function that has its code */
    PH_ARRAY(row) rows;
} ordering;

static bool find_symbols(ordering *self)
{
    const ph_contexts *contexts = &self->profile->contexts;
    self->symbols = calloc(contexts->count + 1, sizeof *self->symbols);
    for (size_t i = 0; self->symbols && i < contexts->count; i++) {
        const ph_context *context = &contexts->items[i];
        bool is_inline = context->parent != PH_NONE && ph_instance_is_inline(context->record);
        self->symbols[i] = is_inline ? self->symbols[context->parent] : context->name;
    }
    return self->symbols;
}

/* A record's total includes its inlinees, and not its child contexts. */
static bool collect_samples(ordering *self)
{
    for (size_t i = 0; i < self->profile->contexts.count; i++) {
        const ph_node *record = ph_profile_record_in_turn(self->profile, i);
        if (record && record->total &&
            !PH_PUSH(&self->rows, (row){self->symbols[i], self->symbols[i], record->total}))
            return false;
    }
    return true;
}

static uint64_t calls_that_stay(const ph_profile *profile, const ph_edge *edge)
{
    if (!(profile->flags & PH_CONTEXTS))
        return edge->target_count;
    return ph_instance_is_inline(edge->instance) ? 0 : edge->count;
}

static bool collect_call(void *closure, const ph_edge *edge)
{
    ordering *self = closure;
    uint64_t count = calls_that_stay(self->profile, edge);
    if (!count)
        return true;
    ph_path record = edge->caller;
    while (record.inlinee)
        record = ph_path_to(record.inlinee->parent);
    uint32_t symbol = self->symbols[record.context];
    return symbol == edge->callee || PH_PUSH(&self->rows, (row){symbol, edge->callee, count});
}

static bool collect_calls(ordering *self)
{
    const uint64_t min_count = 1;
    return ph_edges_visit(self->profile, NULL, &min_count, collect_call, self);
}

static int compare_ids(const void *left, const void *right, void *unused)
{
    (void)unused;
    const row *a = left;
    const row *b = right;
    return a->symbol != b->symbol ? ph_compare(a->symbol, b->symbol)
                                  : ph_compare(a->callee, b->callee);
}

static void sum_repeats(ordering *self)
{
    PH_SORT(&self->rows, compare_ids, NULL);
    row *rows = self->rows.items;
    size_t kept = 0;
    for (size_t i = 0; i < self->rows.count; i++) {
        if (kept && compare_ids(&rows[kept - 1], &rows[i], NULL) == 0)
            rows[kept - 1].count = ph_count_add(rows[kept - 1].count, rows[i].count);
        else
            rows[kept++] = rows[i];
    }
    self->rows.count = kept;
}

static void keep_writable(ordering *self, ph_build_file *file, ph_name_syntax can_hold)
{
    const ph_name *names = self->profile->names.items;
    row *rows = self->rows.items;
    size_t kept = 0;
    for (size_t i = 0; i < self->rows.count; i++) {
        if (ph_build_file_admit(file, &names[rows[i].symbol], &names[rows[i].callee], can_hold))
            rows[kept++] = rows[i];
    }
    file->lines = self->rows.count = kept;
}

static int compare_hotter(const void *left, const void *right, void *closure)
{
    const ph_name *names = closure;
    const row *a = left;
    const row *b = right;
    if (a->count != b->count)
        return ph_compare(b->count, a->count);
    return a->symbol != b->symbol ? ph_name_compare(&names[a->symbol], &names[b->symbol])
                                  : ph_name_compare(&names[a->callee], &names[b->callee]);
}

/* lld trims each line, and skips those that start with #. */
static bool line_can_hold(const ph_name *name)
{
    return name->text[0] != '#' && name->text[0] != ' ' && name->text[name->length - 1] != ' ';
}

static bool field_can_hold(const ph_name *name)
{
    return name->text[0] != '#' && !strchr(name->text, ' ');
}

static void put_symbol(ph_buffer *out, const void *source, size_t index)
{
    const ordering *self = source;
    ph_put_name(out, &self->profile->names.items[self->rows.items[index].symbol]);
}

static void put_call(ph_buffer *out, const void *source, size_t index)
{
    const ordering *self = source;
    const row *call = &self->rows.items[index];
    put_symbol(out, source, index);
    ph_put_string(out, " ");
    ph_put_name(out, &self->profile->names.items[call->callee]);
    ph_put_string(out, " ");
    ph_put_decimal(out, call->count);
}

static const struct {
    bool (*collect)(ordering *self);
    ph_name_syntax can_hold;
    ph_line_printer print;
    const char *why_empty;
} formats[] = {
    [PH_ORDER_SYMBOLS] = {collect_samples, line_can_hold, put_symbol, "no function has samples"},
    [PH_ORDER_CALL_GRAPH] = {collect_calls, field_can_hold, put_call,
                             "the profile has no calls between out-of-line functions"},
};

ph_status ph_link_order_write(const ph_profile *profile, ph_order_format format,
                              ph_build_file *file, ph_error *err)
{
    ordering self = {.profile = profile};
    ph_status status;
    if (find_symbols(&self) && formats[format].collect(&self)) {
        sum_repeats(&self);
        keep_writable(&self, file, formats[format].can_hold);
        PH_SORT(&self.rows, compare_hotter, profile->names.items);
        status =
            ph_build_file_send(file, formats[format].print, &self, formats[format].why_empty, err);
    } else {
        status = ph_fail_memory(err);
    }
    free(self.symbols);
    free(self.rows.items);
    return status;
}
