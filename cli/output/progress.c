#include "cli/output/progress.h"

#include "cli/output/units.h"
#include "common/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { FIRST_DRAW_MS = 250, REDRAW_MS = 100 };

static int64_t next_draw_ms;
static bool visible;

void ph_progress_show(size_t files_done, size_t files, uint64_t bytes)
{
    static const char full[] = "##############################";
    int64_t now = ph_now_ms();
    if (!next_draw_ms)
        next_draw_ms = isatty(STDERR_FILENO) ? now + FIRST_DRAW_MS : INT64_MAX;
    if (now < next_draw_ms || !files)
        return;
    size_t width = sizeof full - 1;
    fprintf(stderr, ERASE_LINE "[%-*.*s] %zu/%zu files, %s", (int)width,
            (int)(width * files_done / files), full, files_done, files, ph_size_label(bytes).text);
    next_draw_ms = now + REDRAW_MS;
    visible = true;
}

void ph_progress_erase(void)
{
    if (visible)
        fputs(ERASE_LINE, stderr);
    visible = false;
}
