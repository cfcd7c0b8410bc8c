/* calls.c: the calls that a function makes. */
#include "cli/ir/reader.h"

void ph_ir_read_calls(ph_ir_reader *reader, uint32_t block)
{
    for (LLVMValueRef at = LLVMGetFirstInstruction(ph_ir_block(reader, block)); at;
         at = LLVMGetNextInstruction(at)) {
        if ((!LLVMIsACallInst(at) && !LLVMIsAInvokeInst(at)) || LLVMIsAIntrinsicInst(at))
            continue;
        LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(at));
        size_t length = 0;
        const char *name = callee ? LLVMGetValueName2(callee, &length) : NULL;
        if (!length)
            continue;
        ph_cfg_call call = {.callee = ph_ir_keep(reader, name, length)};
        call.has_place = ph_ir_place_of(reader, at, &call.place);
        PH_APPEND(&reader->cfg.calls, call);
    }
}
