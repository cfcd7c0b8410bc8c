/* plan.c: the planner, on any text as the old and the new source. */
#include "checks.h"
#include "targets.h"

#include "source/plan.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_FUNCTIONS = 40 };

static const char *const PATHS[] = {"a.c", "b.cpp"};

static ph_tree_file_status read_file(void *texts, const char *path, bool is_sampled, ph_buffer *out)
{
    (void)is_sampled;
    ph_cursor text = ((const ph_cursor *)texts)[strcmp(path, PATHS[0]) != 0];
    out->size = 0;
    ph_put_bytes(out, text.at, ph_cursor_left(&text));
    return PH_TREE_FILE_READ;
}

static const char *const *list_files(void *texts, size_t *count)
{
    (void)texts;
    *count = PH_LENGTH(PATHS);
    return PATHS;
}

static ph_cursor take_text(ph_cursor *input)
{
    const uint8_t *end = memchr(input->at, 0, ph_cursor_left(input));
    ph_cursor text = {input->at, end ? end : input->end, PH_CURSOR_OK};
    input->at = end ? end + 1 : input->end;
    return text;
}

/* Each line starts a function, which may overlap the next ones. */
static void add_functions(ph_source_map *map)
{
    uint32_t lines = (uint32_t)map->files.items[0].lines.count;
    for (uint32_t line = 1; line <= lines && line <= MAX_FUNCTIONS; line++) {
        char symbol[64];
        snprintf(symbol, sizeof symbol, line % 3 ? "f.__uniq.%u" : "_ZN1fC2E%u", line);
        uint32_t last = line + 4 < lines ? line + 4 : lines;
        CHECK(ph_source_map_add_function(
            map, (ph_source_function){symbol, "f", .first_line = line, .last_line = last}));
    }
}

/* Unless something was renamed, a line goes only to a line that is the same. */
static void check_lines(const ph_source_map *map, const ph_line_moves *moves,
                        const ph_cursor *texts)
{
    for (size_t i = 0; i < moves->functions.count; i++)
        if (moves->functions.items[i].new_symbol ||
            moves->functions.items[i].fate == PH_FUNCTION_GONE)
            return;
    ph_id_list lines[2] = {0};
    for (size_t i = 0; i < PH_LENGTH(lines); i++)
        CHECK(ph_fingerprint_lines(PATHS[i], (const char *)texts[i].at, ph_cursor_left(&texts[i]),
                                   &lines[i]));
    for (size_t i = 0; i < moves->functions.count; i++) {
        const ph_function_move *move = &moves->functions.items[i];
        const ph_id_list *new = &lines[strcmp(move->new_path, PATHS[0]) != 0];
        for (size_t r = 0; r < move->runs.count; r++) {
            ph_line_run run = move->runs.items[r];
            uint32_t from = move->old_first_line + (uint32_t)run.old_offset - 1;
            uint32_t to = move->new_first_line + (uint32_t)run.new_offset - 1;
            CHECK(to < new->count && to + run.length <= new->count);
            CHECK(memcmp(map->files.items[0].lines.items + from, new->items + to,
                         run.length * sizeof *new->items) == 0);
        }
    }
    free(lines[0].items);
    free(lines[1].items);
}

void fuzz_plan(ph_cursor input)
{
    ph_cursor old = take_text(&input), texts[2];
    texts[0] = take_text(&input);
    texts[1] = input;
    ph_source_map map = {0};
    CHECK(ph_source_map_add_text(&map, PATHS[0], (const char *)old.at, ph_cursor_left(&old)) == 0);
    add_functions(&map);
    ph_line_moves moves, read_back;
    CHECK(ph_plan_moves(&map, &(ph_new_tree){read_file, list_files, texts, "/"}, &moves, NULL,
                        NULL) == PH_OK);
    CHECK(moves.functions.count == map.functions.count);
    check_lines(&map, &moves, texts);

    ph_buffer encoded = {0};
    ph_line_moves_put(&encoded, &moves);
    CHECK(ph_line_moves_read(ph_cursor_over(encoded.data, encoded.size), &read_back, NULL) ==
          PH_OK);
    ph_buffer_clear(&encoded);
    ph_line_moves_clear(&read_back);
    ph_line_moves_clear(&moves);
    ph_source_map_clear(&map);
}
