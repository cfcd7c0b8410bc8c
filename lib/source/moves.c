/* moves.c: the encoding is a count of functions and then, for each, its GUID in 8 bytes, its fate
 * plus any SYMBOL_UNSURE, its new symbol up to a NUL, its two first lines, and a count of runs with
 * three numbers each. DROPS_MOVED may follow the last. Numbers are ULEB128, and offsets are
 * zigzag-encoded first. */
#include "source/moves.h"

#include "base/count.h"
#include "base/error.h"
#include "model/clone_name.h"
#include "model/names.h"

#include <inttypes.h>
#include <stdlib.h>

enum { OFFSET_RANGE = 1 << 16, SYMBOL_UNSURE = 4, DROPS_MOVED = 1 };

static int compare_guids(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ph_compare(((const ph_function_move *)a)->guid, ((const ph_function_move *)b)->guid);
}

void ph_line_moves_sort(ph_line_moves *moves)
{
    PH_SORT(&moves->functions, compare_guids, NULL);
}

const ph_function_move *ph_line_moves_find(const ph_line_moves *moves, uint64_t guid)
{
    for (size_t low = 0, high = moves->functions.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const ph_function_move *move = &moves->functions.items[middle];
        if (move->guid == guid)
            return move;
        if (move->guid < guid)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const ph_function_move *ph_line_moves_find_name(const ph_line_moves *moves, uint64_t guid,
                                                const char *text, const char **suffix)
{
    const ph_function_move *move = ph_line_moves_find(moves, guid);
    ph_clone_origin origin = {.length = text ? strlen(text) : 0};
    while (!move && text && ph_cut_clone_suffix(text, &origin))
        move = ph_line_moves_find(moves, ph_guid_of(text, origin.length));
    if (suffix)
        *suffix = text ? text + origin.length : "";
    return move;
}

bool ph_line_moves_change_anything(const ph_line_moves *moves)
{
    for (size_t i = 0; i < moves->functions.count; i++) {
        const ph_function_move *move = &moves->functions.items[i];
        if (move->fate != PH_FUNCTION_KEPT || move->new_symbol ||
            move->old_first_line != move->new_first_line)
            return true;
    }
    return false;
}

static int64_t end_of(const ph_line_run *run)
{
    return (int64_t)run->old_offset + run->length;
}

static bool move_by_run(const ph_function_move *move, int64_t offset, int64_t *out)
{
    for (size_t low = 0, high = move->runs.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const ph_line_run *run = &move->runs.items[middle];
        if (offset < run->old_offset) {
            high = middle;
        } else if (offset >= end_of(run)) {
            low = middle + 1;
        } else {
            *out = offset - run->old_offset + run->new_offset;
            return true;
        }
    }
    return false;
}

bool ph_move_offset(const ph_function_move *move, uint32_t *offset)
{
    if (!move || move->fate == PH_FUNCTION_GONE)
        return !move;
    /* Only pprof has offsets of 32 bits. */
    bool wraps = *offset < OFFSET_RANGE;
    uint32_t mask = wraps ? OFFSET_RANGE - 1 : UINT32_MAX;
    int64_t old = (int32_t)*offset;
    int64_t moved;
    if (move_by_run(move, old, &moved) || (wraps && move_by_run(move, old - OFFSET_RANGE, &moved)))
        *offset = (uint32_t)moved & mask;
    else if (move->old_first_line && move->new_first_line &&
             *offset == (-move->old_first_line & mask))
        *offset = -move->new_first_line & mask;
    else
        return move->fate == PH_FUNCTION_KEPT;
    return true;
}

static void put_offset(ph_buffer *out, int64_t offset)
{
    ph_put_varint(out, (uint64_t)(offset < 0 ? -2 * offset - 1 : 2 * offset));
}

void ph_line_moves_put(ph_buffer *out, const ph_line_moves *moves)
{
    ph_put_varint(out, moves->functions.count);
    for (size_t i = 0; i < moves->functions.count; i++) {
        const ph_function_move *move = &moves->functions.items[i];
        const char *symbol = move->new_symbol ? move->new_symbol : "";
        ph_put_u64(out, move->guid);
        ph_put_varint(out, move->fate + (move->is_symbol_unsure ? SYMBOL_UNSURE : 0U));
        ph_put_bytes(out, symbol, strlen(symbol) + 1);
        ph_put_varint(out, move->old_first_line);
        ph_put_varint(out, move->new_first_line);
        size_t runs = move->fate == PH_FUNCTION_EDITED ? move->runs.count : 0;
        ph_put_varint(out, runs);
        for (size_t k = 0; k < runs; k++) {
            put_offset(out, move->runs.items[k].old_offset);
            put_offset(out, move->runs.items[k].new_offset);
            ph_put_varint(out, move->runs.items[k].length);
        }
    }
    if (moves->drops_moved)
        ph_put_varint(out, DROPS_MOVED);
}

static ph_status refuse(const ph_function_move *move, const char *problem, ph_error *err)
{
    return ph_fail(err, PH_EFORMAT, "in the line moves, the function with GUID %" PRIu64 " %s",
                   move->guid, problem);
}

static int32_t offset_of(uint64_t zigzag)
{
    return zigzag & 1 ? -(int32_t)(zigzag / 2) - 1 : (int32_t)(zigzag / 2);
}

static ph_status read_runs(ph_cursor *in, ph_function_move *move, ph_error *err)
{
    uint64_t count = ph_get_varint(in);
    if (count && move->fate != PH_FUNCTION_EDITED)
        return refuse(move, "has runs of lines but is not edited", err);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t from = ph_get_varint(in);
        uint64_t to = ph_get_varint(in);
        uint64_t length = ph_get_varint(in);
        if (in->fault)
            break;
        if (!length || (from | to | length) > UINT32_MAX)
            return refuse(move, "has a run of lines that is empty or out of range", err);
        ph_line_run run = {offset_of(from), offset_of(to), (uint32_t)length};
        if (i && run.old_offset < end_of(&move->runs.items[i - 1]))
            return refuse(move, "has runs of lines that overlap or are out of order", err);
        if (!PH_PUSH(&move->runs, run))
            return ph_fail_memory(err);
    }
    return PH_OK;
}

static ph_status read_function(ph_cursor *in, ph_arena *strings, ph_function_move *move,
                               ph_error *err)
{
    move->guid = ph_get_u64(in);
    uint64_t fate = ph_get_varint(in);
    move->is_symbol_unsure = fate & SYMBOL_UNSURE;
    fate &= ~(uint64_t)SYMBOL_UNSURE;
    size_t length = 0;
    const char *symbol = ph_get_string(in, &length);
    uint64_t old_line = ph_get_varint(in);
    uint64_t new_line = ph_get_varint(in);
    if (in->fault)
        return PH_OK;
    if (fate > PH_FUNCTION_GONE || (old_line | new_line) > UINT32_MAX)
        return refuse(move, "has a number that is out of range", err);
    if (length > UINT16_MAX || !ph_text_is_printable(symbol, length))
        return refuse(move, "has a new symbol that is too long or not printable", err);
    move->fate = (ph_function_fate)fate;
    move->old_first_line = (uint32_t)old_line;
    move->new_first_line = (uint32_t)new_line;
    if (length) {
        char *copy = ph_arena_alloc(strings, length + 1);
        if (!copy)
            return ph_fail_memory(err);
        move->new_symbol = memcpy(copy, symbol, length + 1);
    }
    return read_runs(in, move, err);
}

ph_status ph_line_moves_read(ph_cursor in, ph_line_moves *out, ph_error *err)
{
    *out = (ph_line_moves){0};
    uint64_t count = ph_get_varint(&in);
    for (uint64_t i = 0; i < count && !in.fault; i++) {
        if (!PH_PUSH(&out->functions, (ph_function_move){0}))
            return ph_fail_memory(err);
        ph_status status = read_function(&in, &out->strings, &out->functions.items[i], err);
        if (status != PH_OK)
            return status;
    }
    out->drops_moved = !in.fault && ph_cursor_left(&in) && *in.at == DROPS_MOVED;
    if (in.fault || ph_cursor_left(&in) > (size_t)out->drops_moved)
        return ph_fail(err, PH_EFORMAT, "the line moves %s",
                       in.fault ? "are cut short" : "have bytes after their last function");
    ph_line_moves_sort(out);
    for (size_t i = 1; i < out->functions.count; i++) {
        if (out->functions.items[i].guid == out->functions.items[i - 1].guid)
            return refuse(&out->functions.items[i], "is listed twice", err);
    }
    return PH_OK;
}

void ph_line_moves_clear(ph_line_moves *moves)
{
    for (size_t i = 0; i < moves->functions.count; i++)
        free(moves->functions.items[i].runs.items);
    free(moves->functions.items);
    ph_arena_clear(&moves->strings);
    *moves = (ph_line_moves){0};
}
