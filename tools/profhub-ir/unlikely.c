/* unlikely.c: edges that are seldom taken twice running, as in `if (++n == 100) n = 0;`.
 *
 * The branch compares a phi of its loop, after some arithmetic with constants, and the edge's
 * target gives that phi a constant with which the branch would go the other way. */
#include "tools/profhub-ir/unlikely.h"
#include "cfg/shape.h"

#include "tools/profhub-ir/conditions.h"

#include <stdlib.h>

typedef struct {
    ph_ir_reader *reader;
    ph_shape shape;
    ph_step_budget budget; /* many branches can share one large web of phis */
    uint32_t block;
    LLVMValueRef comparison;
    PH_ARRAY(LLVMValueRef) arithmetic; /* from the comparison back to the phi */
} edge_finder;

static bool is_in_loop(const edge_finder *f, LLVMBasicBlockRef block)
{
    return ph_loop_contains(&f->shape, f->shape.loop[f->block],
                            ph_ir_set_find(&f->reader->blocks, block));
}

/* Or NULL. */
static LLVMValueRef compared_phi(edge_finder *f)
{
    f->arithmetic.count = 0;
    for (LLVMValueRef at = f->comparison;
         LLVMIsAConstant(LLVMGetOperand(at, 1)) && ph_step_budget_spend(&f->budget, 1);) {
        at = LLVMGetOperand(at, 0);
        if (!LLVMIsAInstruction(at) || !is_in_loop(f, LLVMGetInstructionParent(at)))
            return NULL;
        if (!LLVMIsABinaryOperator(at))
            return LLVMIsAPHINode(at);
        PH_APPEND(&f->arithmetic, at);
    }
    return NULL;
}

/* What the instruction gives with that constant on its left, or NULL if LLVM cannot tell. */
static LLVMValueRef fold(const edge_finder *f, LLVMValueRef instruction, LLVMValueRef left)
{
    LLVMBuilderRef folder = f->reader->folder;
    LLVMValueRef right = LLVMGetOperand(instruction, 1);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMValueRef result;
    if (opcode == LLVMICmp)
        result = LLVMBuildICmp(folder, LLVMGetICmpPredicate(instruction), left, right, "");
    else if (opcode == LLVMFCmp)
        result = LLVMBuildFCmp(folder, LLVMGetFCmpPredicate(instruction), left, right, "");
    else
        result = LLVMBuildBinOp(folder, opcode, left, right, "");
    if (LLVMIsAConstant(result))
        return result;
    LLVMDeleteInstruction(result);
    return NULL;
}

static void try_constant(edge_finder *f, LLVMBasicBlockRef giver, LLVMValueRef value)
{
    ph_cfg *cfg = &f->reader->cfg;
    ph_cfg_edge *edges = &cfg->edges.items[cfg->blocks.items[f->block].edges.first];
    uint32_t target = ph_ir_set_find(&f->reader->blocks, giver);
    if ((edges[0].target != target && edges[1].target != target) ||
        !ph_step_budget_spend(&f->budget, f->arithmetic.count))
        return;
    for (size_t i = f->arithmetic.count; value && i-- > 0;)
        value = fold(f, f->arithmetic.items[i], value);
    value = value ? LLVMIsAConstantInt(fold(f, f->comparison, value)) : NULL;
    if (!value || edges[LLVMIsNull(value) ? 0 : 1].target != target)
        return;
    for (int i = 0; i < 2; i++)
        edges[i].unlikely |= edges[i].target == target;
}

static void follow_phis(edge_finder *f, LLVMValueRef first)
{
    ph_ir_set phis = {0};
    ph_ir_set_add(&phis, first);
    for (size_t next = 0; next < phis.items.count; next++) {
        LLVMValueRef phi = (LLVMValueRef)phis.items.items[next];
        for (unsigned i = 0; i < LLVMCountIncoming(phi) && ph_step_budget_spend(&f->budget, 1);
             i++) {
            LLVMValueRef value = LLVMGetIncomingValue(phi, i);
            if (!is_in_loop(f, LLVMGetIncomingBlock(phi, i)))
                continue;
            if (LLVMIsAConstant(value))
                try_constant(f, LLVMGetIncomingBlock(phi, i), value);
            else if (LLVMIsAPHINode(value) && ph_ir_set_find(&phis, value) == PH_NONE)
                ph_ir_set_add(&phis, value);
        }
    }
    ph_ir_set_clear(&phis);
}

void ph_ir_find_unlikely_edges(ph_ir_reader *reader)
{
    edge_finder f = {.reader = reader};
    must(ph_shape_find(&reader->cfg, &f.shape));
    f.budget = ph_step_budget_for(&f.shape.successors);
    for (; f.block < reader->cfg.blocks.count; f.block++) {
        f.comparison = ph_ir_comparison_of(reader, f.block);
        LLVMValueRef phi =
            f.comparison && f.shape.loop[f.block] != PH_NONE ? compared_phi(&f) : NULL;
        if (phi)
            follow_phis(&f, phi);
    }
    free((void *)f.arithmetic.items);
    ph_shape_clear(&f.shape);
}
