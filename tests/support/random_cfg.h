/* random_cfg.h: seeded random functions as LLVM IR text.
 *
 * They have branches on every kind of comparison, switches, invokes, parallel edges, cold and
 * noreturn calls, dead blocks, weights on branches and loop headers, and entry counts. */
#ifndef TESTS_SUPPORT_RANDOM_CFG_H
#define TESTS_SUPPORT_RANDOM_CFG_H

#include "support/scope.h"

typedef enum {
    RANDOM_CFG_ENDING, /* every block can reach an exit */
    RANDOM_CFG_ENDLESS /* many cannot */
} random_cfg_mode;

/* A module that defines f0, f1 and so on. The odd ones are irreducible, and the even ones not. */
const char *random_cfg_module(uint64_t seed, size_t functions, random_cfg_mode mode);

#endif
