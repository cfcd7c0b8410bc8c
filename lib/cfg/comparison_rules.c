/* comparison_rules.c: what a comparison says of its outcome. */
#include "cfg/rules.h"

typedef enum { NO_GUESS, MOSTLY_TRUE, MOSTLY_FALSE } guess;

/* Things are seldom equal. */
static guess guess_equality(ph_test test)
{
    return test == PH_TEST_NE ? MOSTLY_TRUE : test == PH_TEST_EQ ? MOSTLY_FALSE : NO_GUESS;
}

/* Numbers are seldom zero or negative. */
static guess guess_integer(const ph_block *block, ph_rules rules)
{
    bool is_modern = rules == PH_RULES_LLVM22;
    ph_test_constant with = block->constant;
    if (is_modern && block->facts & PH_TESTS_ONE_BIT)
        return NO_GUESS;
    if (is_modern && block->facts & PH_TESTS_ORDERING)
        return guess_equality(block->test);
    if (block->test == PH_TEST_SGT)
        return with == PH_WITH_ZERO || with == PH_WITH_MINUS_ONE ? MOSTLY_TRUE : NO_GUESS;
    if (block->test == PH_TEST_SLT)
        return with == PH_WITH_ZERO || with == PH_WITH_ONE ? MOSTLY_FALSE : NO_GUESS;
    if (with == PH_WITH_ZERO || (is_modern && with == PH_WITH_MINUS_ONE))
        return guess_equality(block->test);
    return NO_GUESS;
}

bool ph_apply_comparison_rules(const ph_block *block, ph_rules rules, ph_odds *odds)
{
    uint32_t likely = 20, unlikely = 12;
    ph_rule rule = PH_RULE_FLOAT;
    guess outcome = NO_GUESS;
    switch (block->test) {
    case PH_TEST_OTHER:
        break;
    case PH_TEST_POINTER_EQ:
    case PH_TEST_POINTER_NE:
        rule = PH_RULE_POINTER;
        outcome = block->test == PH_TEST_POINTER_NE ? MOSTLY_TRUE : MOSTLY_FALSE;
        break;
    case PH_TEST_FLOAT_OEQ: /* LLVM asks whether x == x holds, and with a NaN it does not */
    case PH_TEST_FLOAT_NE:
    case PH_TEST_FLOAT_UEQ:
        outcome = block->test == PH_TEST_FLOAT_UEQ ? MOSTLY_FALSE : MOSTLY_TRUE;
        break;
    case PH_TEST_FLOAT_ORD:
    case PH_TEST_FLOAT_UNO:
        outcome = block->test == PH_TEST_FLOAT_ORD ? MOSTLY_TRUE : MOSTLY_FALSE;
        if (rules == PH_RULES_LLVM22) {
            likely = (1 << 20) - 1;
            unlikely = 1;
        }
        break;
    default:
        rule = PH_RULE_ZERO;
        outcome = guess_integer(block, rules);
    }
    if (outcome != NO_GUESS)
        ph_odds_of_pair(odds, rule, outcome == MOSTLY_TRUE ? likely : unlikely,
                        outcome == MOSTLY_TRUE ? unlikely : likely);
    return outcome != NO_GUESS;
}
