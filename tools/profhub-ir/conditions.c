#include "tools/profhub-ir/conditions.h"

LLVMValueRef ph_ir_comparison_of(const ph_ir_reader *reader, uint32_t block)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(ph_ir_block(reader, block));
    return LLVMIsABranchInst(end) && LLVMIsConditional(end) ? LLVMIsACmpInst(LLVMGetCondition(end))
                                                            : NULL;
}

/* Or NULL. Code generation hides a dear constant behind a cast to its own type. */
static LLVMValueRef integer_constant(LLVMValueRef value)
{
    return LLVMIsAConstantInt(LLVMIsABitCastInst(value) ? LLVMGetOperand(value, 0) : value);
}

/* Constants are unique, so this works at any width. */
static ph_test_constant classify(LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant))
        return PH_WITH_ZERO;
    if (constant == LLVMConstInt(type, 1, false))
        return PH_WITH_ONE;
    return constant == LLVMConstAllOnes(type) ? PH_WITH_MINUS_ONE : PH_WITH_OTHER;
}

static bool is_one_bit_of_something(const ph_ir_reader *reader, LLVMValueRef value)
{
    LLVMValueRef mask = LLVMGetInstructionOpcode(value) == LLVMAnd
                            ? integer_constant(LLVMGetOperand(value, 1))
                            : NULL;
    if (!mask || LLVMIsNull(mask))
        return false;
    LLVMValueRef less = LLVMConstSub(mask, LLVMConstInt(LLVMTypeOf(mask), 1, false));
    return LLVMIsNull(LLVMBuildAnd(reader->folder, mask, less, ""));
}

/* LLVM goes by the name alone here, whatever the function's type. */
static bool is_ordering(LLVMValueRef value)
{
    static const char *const known[] = {"strcmp",      "strcasecmp", "strncmp",
                                        "strncasecmp", "memcmp",     "bcmp"};
    LLVMValueRef callee =
        LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
    if (!callee || LLVMGetCalledFunctionType(value) != LLVMGlobalGetValueType(callee))
        return false;
    size_t length;
    const char *name = LLVMGetValueName2(callee, &length);
    for (size_t i = 0; length && i < PH_LENGTH(known); i++) {
        if (strcmp(name, known[i]) == 0)
            return true;
    }
    return false;
}

static ph_test float_test(LLVMRealPredicate predicate)
{
    switch (predicate) {
    case LLVMRealOEQ:
        return PH_TEST_FLOAT_OEQ;
    case LLVMRealUEQ:
        return PH_TEST_FLOAT_UEQ;
    case LLVMRealONE:
    case LLVMRealUNE:
        return PH_TEST_FLOAT_NE;
    case LLVMRealORD:
        return PH_TEST_FLOAT_ORD;
    case LLVMRealUNO:
        return PH_TEST_FLOAT_UNO;
    default:
        return PH_TEST_OTHER;
    }
}

static ph_test integer_test(LLVMIntPredicate predicate)
{
    switch (predicate) {
    case LLVMIntEQ:
        return PH_TEST_EQ;
    case LLVMIntNE:
        return PH_TEST_NE;
    case LLVMIntSGT:
        return PH_TEST_SGT;
    case LLVMIntSLT:
        return PH_TEST_SLT;
    default:
        return PH_TEST_OTHER_INTEGER;
    }
}

void ph_ir_read_test(ph_ir_reader *reader, uint32_t number)
{
    ph_block *block = &reader->cfg.blocks.items[number];
    LLVMValueRef comparison = ph_ir_comparison_of(reader, number);
    if (!comparison)
        return;
    if (LLVMIsAFCmpInst(comparison)) {
        block->test = float_test(LLVMGetFCmpPredicate(comparison));
        return;
    }
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    LLVMValueRef left = LLVMGetOperand(comparison, 0);
    LLVMValueRef constant = integer_constant(LLVMGetOperand(comparison, 1));
    if (LLVMGetTypeKind(LLVMTypeOf(left)) == LLVMPointerTypeKind &&
        (predicate == LLVMIntEQ || predicate == LLVMIntNE)) {
        block->test = predicate == LLVMIntEQ ? PH_TEST_POINTER_EQ : PH_TEST_POINTER_NE;
    } else if (constant) {
        block->test = integer_test(predicate);
        block->constant = classify(constant);
        if (is_one_bit_of_something(reader, left))
            block->facts |= PH_TESTS_ONE_BIT;
        if (is_ordering(left))
            block->facts |= PH_TESTS_ORDERING;
    }
}
