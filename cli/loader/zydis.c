#include "cli/loader/loader.h"

#include <Zydis/Zydis.h>

/* clang-format off */
PH_FORWARD(ZydisRegisterClass, ZydisRegisterGetClass, (ZydisRegister reg), (reg))
PH_FORWARD(ZydisRegister, ZydisRegisterGetLargestEnclosing,
           (ZydisMachineMode mode, ZydisRegister reg),
           (mode, reg))
PH_FORWARD(ZyanStatus, ZydisDecoderInit,
           (ZydisDecoder *decoder, ZydisMachineMode mode, ZydisStackWidth width),
           (decoder, mode, width))
PH_FORWARD(ZyanStatus, ZydisDecoderDecodeFull,
           (const ZydisDecoder *decoder, const void *buffer, ZyanUSize length,
            ZydisDecodedInstruction *instruction,
            ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]),
           (decoder, buffer, length, instruction, operands))
PH_FORWARD(ZyanStatus, ZydisEncoderEncodeInstruction,
           (const ZydisEncoderRequest *request, void *buffer, ZyanUSize *length),
           (request, buffer, length))
PH_FORWARD(ZyanStatus, ZydisEncoderDecodedInstructionToEncoderRequest,
           (const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operands,
            ZyanU8 count, ZydisEncoderRequest *request),
           (instruction, operands, count, request))
/* clang-format on */
