/* Before a record changes, its counts leave the histogram; the update puts them back. With
 * contexts the histogram counts each function's sum of contexts, so the sum leaves the histogram,
 * and the record leaves the sum. Nothing here relies on counts only growing. */
#include "query/count_index.h"

#include "model/estimate.h"
#include "model/merge.h"
#include "query/calls.h"
#include "query/histogram.h"
#include "query/leaf_sum.h"

#include <stdlib.h>

typedef struct {
    ph_node *sum; /* only with contexts */
    uint64_t head;
    bool has_samples;
    bool is_changing;
    bool needs_new_sum; /* as subtracting was not exact, or lines may have gone */
} function_state;

typedef struct {
    uint32_t row : 31; /* plus one; 0 without a record */
    uint32_t is_changing : 1;
} context_state;

struct ph_count_index {
    const ph_profile *profile;
    bool has_contexts;
    bool failed;
    ph_histogram lines;
    ph_record_rows rows;
    PH_ARRAY(function_state) functions; /* by name id */
    PH_ARRAY(context_state) contexts;
    ph_profile *scratch; /* holds the sums */
    ph_id_list changing_functions;
    ph_id_list changing_contexts;
    ph_uint128 left_out;
    uint64_t updated_records;
};

/* Functions that return a bool are false when out of memory. */

static bool cover_new_ids(ph_count_index *self)
{
    const ph_profile *profile = self->profile;
    if (!PH_RESERVE(&self->functions, profile->names.count) ||
        !PH_RESERVE(&self->contexts, profile->contexts.count))
        return false;
    while (self->functions.count < profile->names.count)
        self->functions.items[self->functions.count++] = (function_state){0};
    while (self->contexts.count < profile->contexts.count)
        self->contexts.items[self->contexts.count++] = (context_state){0};
    return true;
}

static uint64_t left_out_of(const ph_count_index *self, const ph_node *record)
{
    return self->profile->has_variants ? ph_node_left_out(record) : 0;
}

static void count_function(ph_count_index *self, uint32_t name, const ph_node *samples)
{
    self->functions.items[name].has_samples = true;
    self->functions.items[name].head = samples->head;
    ph_histogram_add(&self->lines, samples);
}

/* Takes a function's sum out of the histogram, until count_sums(). */
static bool open_sum(ph_count_index *self, uint32_t name)
{
    function_state *function = &self->functions.items[name];
    if (function->is_changing)
        return true;
    function->is_changing = true;
    if (function->sum)
        ph_histogram_remove(&self->lines, function->sum);
    else
        function->sum = ph_node_new_inlinee(self->scratch, NULL, 0, name);
    return function->sum && PH_PUSH(&self->changing_functions, name);
}

static bool count_sums(ph_count_index *self)
{
    for (size_t i = 0; i < self->changing_functions.count; i++) {
        uint32_t name = self->changing_functions.items[i];
        function_state *function = &self->functions.items[name];
        if (function->needs_new_sum
                ? !ph_leaf_sum_compute(self->scratch, function->sum, self->profile, name)
                : ph_node_settle(self->scratch, function->sum) != PH_OK)
            return false;
        function->is_changing = function->needs_new_sum = false;
        count_function(self, name, function->sum);
    }
    self->changing_functions.count = 0;
    return true;
}

static bool remove_record(ph_count_index *self, const ph_node *record)
{
    self->left_out -= left_out_of(self, record);
    if (!self->has_contexts) {
        ph_histogram_remove(&self->lines, record);
        return true;
    }
    if (!open_sum(self, record->name))
        return false;
    function_state *function = &self->functions.items[record->name];
    function->needs_new_sum |= !ph_leaf_sum_subtract(function->sum, record);
    return true;
}

static bool add_record(ph_count_index *self, const ph_node *record)
{
    context_state *context = &self->contexts.items[record->context];
    if (!context->row) {
        if (self->rows.count == INT32_MAX ||
            !PH_PUSH(&self->rows, (ph_record_row){.record = record}))
            return false;
        context->row = self->rows.count & INT32_MAX;
    }
    ph_record_row *row = &self->rows.items[context->row - 1];
    bool is_another_variant = row->record != record;
    *row = (ph_record_row){record, record->total, ph_max_count_inside(record),
                           ph_record_call_bound(self->profile, record)};
    self->left_out += left_out_of(self, record);
    if (!self->has_contexts) {
        count_function(self, record->name, record);
        return true;
    }
    function_state *function = &self->functions.items[record->name];
    function->needs_new_sum |= is_another_variant;
    return open_sum(self, record->name) && ph_leaf_sum_add(self->scratch, function->sum, record);
}

ph_count_index *ph_count_index_new(const ph_profile *profile)
{
    ph_count_index *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (ph_count_index){profile, profile->flags & PH_CONTEXTS, .scratch = ph_profile_new()};
    bool built = self->scratch && ph_histogram_start(&self->lines, profile) &&
                 cover_new_ids(self) && PH_RESERVE(&self->rows, profile->records);
    for (size_t i = 0; built && i < profile->contexts.count; i++) {
        const ph_node *record = ph_profile_record_in_turn(profile, i);
        built = !record || add_record(self, record);
    }
    if (built && count_sums(self) && ph_histogram_settle(&self->lines))
        return self;
    ph_count_index_free(self);
    return NULL;
}

void ph_count_index_free(ph_count_index *self)
{
    if (!self)
        return;
    ph_histogram_clear(&self->lines);
    free(self->rows.items);
    free(self->functions.items);
    free(self->contexts.items);
    ph_profile_free(self->scratch);
    free(self->changing_functions.items);
    free(self->changing_contexts.items);
    free(self);
}

static bool remove_records(ph_count_index *self, const uint32_t *contexts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const ph_node *record = ph_profile_listed_record(self->profile, &contexts[i], count - i);
        context_state *context = &self->contexts.items[contexts[i]];
        if (context->is_changing)
            continue;
        context->is_changing = true;
        if (!PH_PUSH(&self->changing_contexts, contexts[i]) ||
            (record && !remove_record(self, record)))
            return false;
    }
    return true;
}

static void before_merge(void *closure, const uint32_t *contexts, size_t count)
{
    ph_count_index *self = closure;
    self->failed = self->failed || !cover_new_ids(self) || !remove_records(self, contexts, count);
}

void ph_count_index_watch(ph_count_index *self, ph_profile *profile)
{
    profile->watcher = (ph_record_watcher){before_merge, self};
}

bool ph_count_index_update(ph_count_index *self, ph_profile *profile)
{
    profile->watcher = (ph_record_watcher){0};
    if (self->failed || self->has_contexts != !!(profile->flags & PH_CONTEXTS) ||
        self->lines.small_limit < ph_histogram_limit_for(profile))
        return false;
    for (size_t i = 0; i < self->changing_contexts.count; i++) {
        uint32_t context = self->changing_contexts.items[i];
        self->contexts.items[context].is_changing = false;
        if (!add_record(self, profile->contexts.items[context].record))
            return false;
    }
    self->updated_records += self->changing_contexts.count;
    self->changing_contexts.count = 0;
    return count_sums(self) && ph_histogram_settle(&self->lines);
}

uint64_t ph_count_index_updated_records(const ph_count_index *self)
{
    return self->updated_records;
}

size_t ph_count_index_bytes(const ph_count_index *self)
{
    return sizeof *self + ph_histogram_bytes(&self->lines) + ph_profile_bytes(self->scratch) +
           self->rows.capacity * sizeof(ph_record_row) +
           self->functions.capacity * sizeof(function_state) +
           self->contexts.capacity * sizeof(context_state) +
           (self->changing_functions.capacity + self->changing_contexts.capacity) *
               sizeof(uint32_t);
}

ph_summary ph_count_index_summary(const ph_count_index *self)
{
    ph_summary summary = ph_histogram_summary(&self->lines);
    for (size_t i = 0; i < self->functions.count; i++) {
        const function_state *function = &self->functions.items[i];
        summary.functions += function->has_samples;
        summary.max_function_count = ph_count_max(summary.max_function_count, function->head);
    }
    return summary;
}

uint64_t ph_count_index_left_out(const ph_count_index *self)
{
    return self->left_out > UINT64_MAX ? UINT64_MAX : (uint64_t)self->left_out;
}

const ph_record_rows *ph_count_index_rows(const ph_count_index *self)
{
    return self ? &self->rows : NULL;
}
