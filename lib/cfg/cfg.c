#include "cfg/cfg.h"

#include <stdlib.h>
#include <string.h>

const char *ph_cfg_keep(ph_cfg *cfg, const char *text, size_t length)
{
    if (!length)
        return "";
    char *copy = ph_arena_alloc(&cfg->strings, length + 1);
    if (copy)
        *(char *)mempcpy(copy, text, length) = '\0';
    return copy;
}

void ph_cfg_clear(ph_cfg *cfg)
{
    free(cfg->blocks.items);
    free(cfg->edges.items);
    free(cfg->scopes.items);
    free(cfg->sample_points.items);
    free(cfg->calls.items);
    ph_arena_clear(&cfg->strings);
    *cfg = (ph_cfg){0};
}
