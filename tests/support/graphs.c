#include "support/graphs.h"

#include "cfg/encoding.h"
#include "support/run.h"

#include <stdlib.h>

void require_ir_reader(void)
{
    require_tool(program_path("profhub-ir"));
}

static void release(void *cfg)
{
    ph_cfg_clear(cfg);
    free(cfg);
}

graph_list graphs_of(const char *path)
{
    require_ir_reader();
    run_result read = run_ok(ARGS(program_path("profhub-ir"), path));
    ph_buffer all = {0};
    ph_cfg_file file;
    ph_error err;
    ph_status status = ph_cfg_file_open(&file, read.out, read.out_size, &err);
    while (status == PH_OK && ph_cursor_left(&file.rest)) {
        ph_cfg *cfg = keep_with(calloc(1, sizeof *cfg), release);
        status = ph_cfg_file_next(&file, cfg, &(ph_cursor){0}, &err);
        ph_put_bytes(&all, cfg, sizeof *cfg);
    }
    if (status != PH_OK)
        fail_test("%s: %s", path, err.message);
    blob kept = keep_buffer(&all);
    return (graph_list){(const void *)kept.data, kept.size / sizeof(ph_cfg)};
}
