/* graphs.h: control-flow graphs as the real profhub-ir reads them. */
#ifndef TESTS_SUPPORT_GRAPHS_H
#define TESTS_SUPPORT_GRAPHS_H

#include "cfg/cfg.h"
#include "support/files.h"

/* Skips the test if profhub-ir was not built, or fails it if CI=true. */
void require_ir_reader(void);

typedef struct {
    const ph_cfg *items;
    size_t count;
} graph_list;

/* The defined functions of a .ll or .bc file, in its order. */
graph_list graphs_of(const char *path);

#endif
