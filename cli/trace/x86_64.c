/* x86_64.c: running ahead of a paused x86-64 thread.
 *
 * Branches, the stack and string moves are interpreted. Every other instruction is left to the real
 * processor, in a stub that loads the registers that it names, runs it, and saves them again. Its
 * memory operand is redirected to a buffer, so it can touch nothing of ours. An instruction that
 * might do more than compute ends the burst. */
#include "cli/trace/cpu.h"

#if PROFHUB_TRACER

#include "base/index.h"
#include "cli/trace/snapshot.h"
#include "common/memory.h"

#include <Zydis/Zydis.h>
#include <cpuid.h>
#include <elf.h>
#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <time.h>
#include <unistd.h>

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, REGISTERS = 16, NO_REGISTER = REGISTERS };
enum { CALLEE_SAVED = 1 << RBX | 1 << RSP | 1 << RBP | 0xf000 };

/* Parts of the XSAVE area. */
enum { X87_STATE = 0x01, VECTOR_STATE = 0xe6, XSAVE_BYTES = 4096, XSAVE_HEADER = 512 };

enum { OPERAND_BYTES = 64, LONGEST_INSTRUCTION = 15, STUB_BYTES = 512, CODE_BYTES = 32 << 20 };

/* What the stubs read and write. It lies just before them, for RIP-relative addresses. */
typedef struct {
    _Alignas(PH_PAGE) uint8_t xsave[XSAVE_BYTES];
    uint8_t operand[OPERAND_BYTES];
    uint64_t registers[REGISTERS + 1]; /* the last stays 0 */
    uint64_t ours[REGISTERS];
    uint32_t our_mxcsr;
    uint8_t overflow; /* these two are AL and AH after SETO and LAHF */
    uint8_t flags;
} machine;

typedef enum {
    UNSUPPORTED,
    SKIP,
    NATIVE,
    LOAD_ADDRESS,
    JUMP,
    JUMP_IF,
    CALL,
    RETURN,
    PUSH,
    POP,
    LEAVE,
    MOVE_STRING,
    STORE_STRING,
    SYSTEM_CALL
} action;

typedef enum { IN_NOTHING, IN_REGISTER, IN_MEMORY, IMMEDIATE, RELATIVE } operand_kind;

/* An instruction, wherever it lies. */
typedef struct {
    uint8_t bytes[LONGEST_INSTRUCTION];
    uint8_t length;
    uint8_t action;
    uint8_t operand; /* the kind of the one that we deal with ourselves */
    uint8_t reg;     /* that operand, or where an address goes */
    uint8_t base, index, scale;
    uint8_t size; /* of a memory operand, an element or an address, in bytes */
    uint8_t condition;
    bool is_written, is_repeated, is_after_rip, is_in_fs;
    uint32_t stub;  /* its offset in the code */
    int64_t number; /* a displacement or an immediate */
} instruction;

struct ph_emulator {
    machine *machine;
    uint8_t *runnable; /* two views of the stubs, as a system may forbid writable code */
    uint8_t *writable;
    size_t code_used;
    ZydisDecoder decoder;
    PH_ARRAY(instruction) instructions;
    ph_index index;
    ph_snapshot *memory;
    uint64_t rip;
    uint64_t fs_base;
    bool asked_for_clock; /* the vDSO, which was told that it has none */
};

/* Writing stubs. */

static void emit(ph_emulator *self, const void *bytes, size_t size)
{
    memcpy(self->writable + self->code_used, bytes, size);
    self->code_used += size;
}

#define EMIT(self, ...) emit(self, (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

static int32_t distance_to(const ph_emulator *self, const void *field, size_t bytes_ahead)
{
    return (int32_t)((intptr_t)field - (intptr_t)(self->runnable + self->code_used + bytes_ahead));
}

/* Ends an instruction with the operands `reg` and [field]. */
static void emit_operands(ph_emulator *self, unsigned reg, const void *field)
{
    EMIT(self, (uint8_t)((reg & 7) << 3 | 5));
    int32_t distance = distance_to(self, field, sizeof distance);
    emit(self, &distance, sizeof distance);
}

enum { STORE = 0x89, LOAD = 0x8b };

static void emit_moves(ph_emulator *self, uint8_t opcode, unsigned registers, const uint64_t *slots)
{
    for (unsigned reg = 0; reg < REGISTERS; reg++) {
        if (registers >> reg & 1) {
            EMIT(self, reg < 8 ? 0x48 : 0x4c, opcode);
            emit_operands(self, reg, &slots[reg]);
        }
    }
}

enum { LDMXCSR = 2, XSAVE = 4, XRSTOR = 5 };

static void emit_state_move(ph_emulator *self, unsigned operation, uint8_t parts)
{
    EMIT(self, 0xb8, parts, 0, 0, 0, 0x31, 0xd2, 0x48, 0x0f, 0xae); /* mov eax; xor edx, edx */
    emit_operands(self, operation, self->machine->xsave);
}

static void emit_prologue(ph_emulator *self, unsigned registers, uint8_t parts)
{
    if (parts)
        emit_state_move(self, XRSTOR, parts);
    emit_moves(self, STORE, registers & CALLEE_SAVED, self->machine->ours);
    EMIT(self, 0x0f, 0xb7); /* movzx eax */
    emit_operands(self, RAX, &self->machine->overflow);
    EMIT(self, 0x04, 0x7f, 0x9e); /* add al, 127; sahf */
    emit_moves(self, LOAD, registers, self->machine->registers);
}

static void emit_epilogue(ph_emulator *self, unsigned registers, uint8_t parts)
{
    emit_moves(self, STORE, registers, self->machine->registers);
    emit_moves(self, LOAD, registers & CALLEE_SAVED, self->machine->ours);
    EMIT(self, 0x9f, 0x0f, 0x90, 0xc0, 0x66, STORE); /* lahf; seto al; mov ax */
    emit_operands(self, RAX, &self->machine->overflow);
    if (parts) {
        emit_state_move(self, XSAVE, parts);
        EMIT(self, 0x0f, 0xae);
        emit_operands(self, LDMXCSR, &self->machine->our_mxcsr);
    }
    if (parts && __builtin_cpu_supports("avx"))
        EMIT(self, 0xc5, 0xf8, 0x77); /* vzeroupper */
    if (parts & X87_STATE)
        EMIT(self, 0xdb, 0xe3); /* fninit */
    EMIT(self, 0xc3);
}

/* Translating instructions. */

typedef struct {
    ZydisDecodedInstruction whole;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} decoded;

static uint8_t number_of(ZydisRegister reg)
{
    ZydisRegister widest = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    return widest >= ZYDIS_REGISTER_RAX && widest <= ZYDIS_REGISTER_R15
               ? (uint8_t)(widest - ZYDIS_REGISTER_RAX)
               : NO_REGISTER;
}

static bool take_operand(const decoded *in, const ZydisDecodedOperand *given, instruction *out)
{
    if (given->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        out->operand = IN_REGISTER;
        out->reg = number_of(given->reg.value);
        return out->reg != NO_REGISTER;
    }
    if (given->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        out->operand = given->imm.is_relative ? RELATIVE : IMMEDIATE;
        out->number = given->imm.value.s;
        return true;
    }
    if (given->type != ZYDIS_OPERAND_TYPE_MEMORY || in->whole.address_width != 64 ||
        given->mem.segment == ZYDIS_REGISTER_GS || given->size > 8 * OPERAND_BYTES ||
        (given->mem.type != ZYDIS_MEMOP_TYPE_MEM && given->mem.type != ZYDIS_MEMOP_TYPE_AGEN))
        return false;
    out->operand = IN_MEMORY;
    out->base = number_of(given->mem.base);
    out->index = number_of(given->mem.index);
    out->scale = given->mem.scale;
    out->number = given->mem.disp.value;
    out->size = (uint8_t)(given->size / 8);
    out->is_after_rip = given->mem.base == ZYDIS_REGISTER_RIP;
    out->is_in_fs = given->mem.segment == ZYDIS_REGISTER_FS;
    out->is_written = given->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    return true;
}

static bool only_computes(const decoded *in)
{
    /* clang-format off */
    static const ZydisInstructionCategory categories[] = {
        ZYDIS_CATEGORY_ADOX_ADCX, ZYDIS_CATEGORY_AES, ZYDIS_CATEGORY_AVX, ZYDIS_CATEGORY_AVX2,
        ZYDIS_CATEGORY_AVX512, ZYDIS_CATEGORY_AVX512_BITALG, ZYDIS_CATEGORY_AVX512_VBMI,
        ZYDIS_CATEGORY_BINARY, ZYDIS_CATEGORY_BITBYTE, ZYDIS_CATEGORY_BLEND, ZYDIS_CATEGORY_BMI1,
        ZYDIS_CATEGORY_BMI2, ZYDIS_CATEGORY_BROADCAST, ZYDIS_CATEGORY_CMOV, ZYDIS_CATEGORY_COMPRESS,
        ZYDIS_CATEGORY_CONFLICT, ZYDIS_CATEGORY_CONVERT, ZYDIS_CATEGORY_DATAXFER,
        ZYDIS_CATEGORY_EXPAND, ZYDIS_CATEGORY_FCMOV, ZYDIS_CATEGORY_FMA4, ZYDIS_CATEGORY_FP16,
        ZYDIS_CATEGORY_GFNI, ZYDIS_CATEGORY_IFMA, ZYDIS_CATEGORY_KMASK, ZYDIS_CATEGORY_LOGICAL,
        ZYDIS_CATEGORY_LOGICAL_FP, ZYDIS_CATEGORY_LZCNT, ZYDIS_CATEGORY_MMX,
        ZYDIS_CATEGORY_PCLMULQDQ, ZYDIS_CATEGORY_ROTATE, ZYDIS_CATEGORY_SEMAPHORE,
        ZYDIS_CATEGORY_SETCC, ZYDIS_CATEGORY_SHA, ZYDIS_CATEGORY_SHIFT, ZYDIS_CATEGORY_SSE,
        ZYDIS_CATEGORY_STTNI, ZYDIS_CATEGORY_VAES, ZYDIS_CATEGORY_VBMI2, ZYDIS_CATEGORY_VEX,
        ZYDIS_CATEGORY_VFMA, ZYDIS_CATEGORY_VPCLMULQDQ, ZYDIS_CATEGORY_X87_ALU};
    static const ZydisMnemonic others[] = {
        ZYDIS_MNEMONIC_CLC, ZYDIS_MNEMONIC_STC, ZYDIS_MNEMONIC_CMC, ZYDIS_MNEMONIC_LAHF,
        ZYDIS_MNEMONIC_SAHF, ZYDIS_MNEMONIC_RDTSC, ZYDIS_MNEMONIC_RDTSCP};
    /* clang-format on */
    bool is_listed = false;
    for (size_t i = 0; i < PH_LENGTH(categories); i++)
        is_listed |= in->whole.meta.category == categories[i];
    for (size_t i = 0; i < PH_LENGTH(others); i++)
        is_listed |= in->whole.mnemonic == others[i];
    return is_listed && !(in->whole.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED);
}

/* A bit's number in a register may reach far beyond the operand. */
static bool tests_distant_bit(const decoded *in)
{
    ZydisMnemonic name = in->whole.mnemonic;
    return (name == ZYDIS_MNEMONIC_BT || name == ZYDIS_MNEMONIC_BTC || name == ZYDIS_MNEMONIC_BTR ||
            name == ZYDIS_MNEMONIC_BTS) &&
           in->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
           in->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
}

static bool is_computed_with(ZydisRegister reg)
{
    switch (ZydisRegisterGetClass(reg)) {
    case ZYDIS_REGCLASS_X87:
    case ZYDIS_REGCLASS_MMX:
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
    case ZYDIS_REGCLASS_MASK:
    case ZYDIS_REGCLASS_FLAGS:
        return true;
    default:
        return number_of(reg) != NO_REGISTER || reg == ZYDIS_REGISTER_MXCSR ||
               reg == ZYDIS_REGISTER_X87CONTROL || reg == ZYDIS_REGISTER_X87STATUS ||
               reg == ZYDIS_REGISTER_X87TAG;
    }
}

static uint8_t state_parts_of(const decoded *in)
{
    ZydisInstructionCategory category = in->whole.meta.category;
    bool is_x87 = category == ZYDIS_CATEGORY_X87_ALU || category == ZYDIS_CATEGORY_MMX;
    bool is_vector = category == ZYDIS_CATEGORY_AVX || category == ZYDIS_CATEGORY_SSE;
    for (size_t i = 0; i < in->whole.operand_count; i++) {
        if (in->operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        ZydisRegister reg = in->operands[i].reg.value;
        ZydisRegisterClass kind = ZydisRegisterGetClass(reg);
        is_x87 |= kind == ZYDIS_REGCLASS_X87 || kind == ZYDIS_REGCLASS_MMX;
        is_vector |= number_of(reg) == NO_REGISTER && kind != ZYDIS_REGCLASS_FLAGS;
    }
    return is_x87 ? X87_STATE | VECTOR_STATE : is_vector ? VECTOR_STATE : 0;
}

static bool emit_with_our_operand(ph_emulator *self, const decoded *in)
{
    ZydisEncoderRequest request;
    if (ZYAN_FAILED(ZydisEncoderDecodedInstructionToEncoderRequest(
            &in->whole, in->operands, in->whole.operand_count_visible, &request)))
        return false;
    request.prefixes &=
        ~(ZydisInstructionAttributes)(ZYDIS_ATTRIB_HAS_SEGMENT | ZYDIS_ATTRIB_HAS_LOCK);
    ZydisEncoderOperand *memory = request.operands;
    while (memory->type != ZYDIS_OPERAND_TYPE_MEMORY)
        memory++;
    memory->mem.base = ZYDIS_REGISTER_RIP;
    memory->mem.index = ZYDIS_REGISTER_NONE;
    memory->mem.scale = 0;
    /* The first pass finds the length, which the displacement counts from. */
    uint8_t bytes[LONGEST_INSTRUCTION];
    ZyanUSize length = 0;
    for (int pass = 0; pass < 2; pass++) {
        memory->mem.displacement = distance_to(self, self->machine->operand, length);
        length = sizeof bytes;
        if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, bytes, &length)))
            return false;
    }
    emit(self, bytes, length);
    return true;
}

static bool make_stub(ph_emulator *self, const decoded *in, instruction *out)
{
    if (!only_computes(in) || tests_distant_bit(in))
        return false;
    unsigned registers = 0;
    for (size_t i = 0; i < in->whole.operand_count; i++) {
        const ZydisDecodedOperand *operand = &in->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            registers |= 1U << number_of(operand->reg.value);
            if (!is_computed_with(operand->reg.value))
                return false;
        } else if (operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE &&
                   (i >= in->whole.operand_count_visible || out->operand || !operand->size ||
                    !take_operand(in, operand, out))) {
            return false;
        }
    }
    uint8_t parts = state_parts_of(in);
    out->stub = (uint32_t)self->code_used;
    emit_prologue(self, registers, parts);
    if (!out->operand)
        emit(self, out->bytes, out->length);
    else if (!emit_with_our_operand(self, in))
        return false;
    emit_epilogue(self, registers, parts);
    return true;
}

static action action_by_name(const decoded *in, instruction *out)
{
    const ZydisDecodedOperand *first = &in->operands[0];
    bool is_wide = in->whole.operand_width == 64;
    switch (in->whole.mnemonic) {
    case ZYDIS_MNEMONIC_LEA:
        out->reg = number_of(first->reg.value);
        if (first->size < 32 || !take_operand(in, first + 1, out))
            return UNSUPPORTED;
        out->size = (uint8_t)(first->size / 8);
        out->is_in_fs = false;
        return LOAD_ADDRESS;
    case ZYDIS_MNEMONIC_JMP:
        return is_wide && take_operand(in, first, out) ? JUMP : UNSUPPORTED;
    case ZYDIS_MNEMONIC_CALL:
        return is_wide && take_operand(in, first, out) ? CALL : UNSUPPORTED;
    case ZYDIS_MNEMONIC_RET:
        return is_wide && !in->whole.operand_count_visible ? RETURN : UNSUPPORTED;
    case ZYDIS_MNEMONIC_PUSH:
        return is_wide && take_operand(in, first, out) ? PUSH : UNSUPPORTED;
    case ZYDIS_MNEMONIC_POP:
        return is_wide && take_operand(in, first, out) && out->operand == IN_REGISTER ? POP
                                                                                      : UNSUPPORTED;
    case ZYDIS_MNEMONIC_LEAVE:
        return is_wide ? LEAVE : UNSUPPORTED;
    case ZYDIS_MNEMONIC_SYSCALL:
        return SYSTEM_CALL;
    case ZYDIS_MNEMONIC_ENDBR64:
    case ZYDIS_MNEMONIC_RDSSPQ:
    case ZYDIS_MNEMONIC_LFENCE:
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_SFENCE:
    case ZYDIS_MNEMONIC_CLD:
        return SKIP;
    default:
        return NATIVE;
    }
}

static action action_of(const decoded *in, instruction *out)
{
    const ZydisDecodedInstruction *whole = &in->whole;
    bool is_one_byte = whole->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT;
    if (whole->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return UNSUPPORTED;
    switch (whole->meta.category) {
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_PREFETCH:
        return SKIP;
    case ZYDIS_CATEGORY_COND_BR:
        out->condition = whole->opcode & 15;
        return whole->opcode >> 4 == (is_one_byte ? 7 : 8) && take_operand(in, in->operands, out)
                   ? JUMP_IF
                   : UNSUPPORTED;
    case ZYDIS_CATEGORY_STRINGOP:
        out->size = (uint8_t)(in->operands[0].size / 8);
        out->is_repeated = whole->attributes & ZYDIS_ATTRIB_HAS_REP;
        return (whole->opcode | 1) == 0xa5   ? MOVE_STRING
               : (whole->opcode | 1) == 0xab ? STORE_STRING
                                             : UNSUPPORTED;
    default:
        return action_by_name(in, out);
    }
}

static instruction translate(ph_emulator *self, const uint8_t *code, size_t size)
{
    decoded in;
    instruction out = {.base = NO_REGISTER, .index = NO_REGISTER};
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&self->decoder, code, size, &in.whole, in.operands)))
        return out;
    out.length = in.whole.length;
    memcpy(out.bytes, code, out.length);
    out.action = (uint8_t)action_of(&in, &out);
    if (out.action == NATIVE && !make_stub(self, &in, &out))
        out.action = UNSUPPORTED;
    return out;
}

/* Instructions are known by their bytes, so no change of code or process can leave one stale. */
static const instruction *next_instruction(ph_emulator *self)
{
    uint8_t across_pages[LONGEST_INSTRUCTION] = {0};
    const uint8_t *code = ph_snapshot_at(self->memory, self->rip);
    if (!code)
        return NULL;
    if (self->rip % PH_PAGE > PH_PAGE - LONGEST_INSTRUCTION) {
        ph_snapshot_read(self->memory, self->rip, across_pages, sizeof across_pages);
        code = across_pages;
    }
    uint64_t start;
    memcpy(&start, code, sizeof start);
    uint32_t hash = (uint32_t)((start + self->rip % PH_PAGE) * 0x9e3779b97f4a7c15U >> 32);
    ph_index_search search = {.hash = hash};
    for (uint32_t id; (id = ph_index_next(&self->index, &search)) != PH_NONE;) {
        const instruction *known = &self->instructions.items[id];
        if (memcmp(known->bytes, code, known->length) == 0)
            return known;
    }
    if (self->code_used > CODE_BYTES - STUB_BYTES || self->instructions.count > CODE_BYTES / 64) {
        ph_index_clear(&self->index);
        self->instructions.count = self->code_used = 0;
    }
    instruction fresh = translate(self, code, LONGEST_INSTRUCTION);
    if (!fresh.length)
        return NULL;
    must(ph_index_add(&self->index, hash, (uint32_t)self->instructions.count));
    PH_APPEND(&self->instructions, fresh);
    return &self->instructions.items[self->instructions.count - 1];
}

/* Running them. Each function that returns a bool is false if the burst ends there. */

static uint64_t address_of(const ph_emulator *self, const instruction *in)
{
    const uint64_t *registers = self->machine->registers;
    return registers[in->base] + registers[in->index] * in->scale + (uint64_t)in->number +
           (in->is_after_rip ? self->rip : 0) + (in->is_in_fs ? self->fs_base : 0);
}

/* The kernel's clock lies just below the vDSO, and no other process may read it. Zeros there tell
 * the vDSO to make a system call instead. */
static bool load(ph_emulator *self, uint64_t address, void *out, size_t size)
{
    enum { CLOCK_PAGES = 16 };
    if (ph_snapshot_read(self->memory, address, out, size))
        return true;
    memset(out, 0, size);
    self->asked_for_clock = address < self->rip && self->rip - address < CLOCK_PAGES * PH_PAGE;
    return self->asked_for_clock;
}

static bool value_of(ph_emulator *self, const instruction *in, uint64_t *out)
{
    *out = in->operand == IN_REGISTER ? self->machine->registers[in->reg]
           : in->operand == RELATIVE  ? self->rip + (uint64_t)in->number
                                      : (uint64_t)in->number;
    return in->operand != IN_MEMORY || load(self, address_of(self, in), out, sizeof *out);
}

static bool push(ph_emulator *self, uint64_t value)
{
    self->machine->registers[RSP] -= sizeof value;
    return ph_snapshot_write(self->memory, self->machine->registers[RSP], &value, sizeof value);
}

static bool pop(ph_emulator *self, uint64_t *out)
{
    uint64_t top = self->machine->registers[RSP];
    self->machine->registers[RSP] += sizeof *out;
    return ph_snapshot_read(self->memory, top, out, sizeof *out);
}

/* A stub has none of the marks that these checks look for before a call. */
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
static bool run_stub(ph_emulator *self, const instruction *in)
{
    uint8_t *operand = self->machine->operand;
    uint64_t address = address_of(self, in);
    if (in->operand && !load(self, address, operand, in->size))
        return false;
    void (*stub)(void);
    memcpy((void *)&stub, (const void *)&(const uint8_t *){self->runnable + in->stub}, sizeof stub);
    stub();
    return !in->is_written || ph_snapshot_write(self->memory, address, operand, in->size);
}

static bool holds(const machine *state, unsigned condition)
{
    bool carry = state->flags & 1, parity = state->flags & 4, zero = state->flags & 64;
    bool sign = state->flags & 128, overflow = state->overflow;
    const bool outcomes[] = {overflow,
                             carry,
                             zero,
                             carry || zero,
                             sign,
                             parity,
                             sign != overflow,
                             zero || sign != overflow};
    return outcomes[condition / 2] != (condition & 1);
}

static bool run_string(ph_emulator *self, const instruction *in, ph_burst *burst)
{
    enum { LONGEST = 256 << 10, BYTES_PER_INSTRUCTION = 16 };
    uint64_t *registers = self->machine->registers;
    uint64_t count = in->is_repeated ? registers[RCX] : 1;
    if (count > LONGEST / in->size)
        return false;
    burst->instructions -= (int64_t)(count * in->size / BYTES_PER_INSTRUCTION);
    uint8_t block[256];
    for (size_t at = 0; at < sizeof block; at += in->size)
        memcpy(block + at, &registers[RAX], in->size);
    /* A copy onto itself repeats a pattern, element by element. */
    bool overlaps = in->action == MOVE_STRING && registers[RDI] - registers[RSI] < sizeof block;
    for (size_t left = count * in->size, part; left; left -= part) {
        part = overlaps ? in->size : MIN(left, sizeof block);
        if ((in->action == MOVE_STRING &&
             !ph_snapshot_read(self->memory, registers[RSI], block, part)) ||
            !ph_snapshot_write(self->memory, registers[RDI], block, part))
            return false;
        registers[RSI] += in->action == MOVE_STRING ? part : 0;
        registers[RDI] += part;
    }
    registers[RCX] = in->is_repeated ? 0 : registers[RCX];
    return true;
}

/* The real thread gets the time without entering the kernel, so there is no call to wait for. */
static bool tell_time(ph_emulator *self)
{
    uint64_t *registers = self->machine->registers;
    bool in_microseconds = registers[RAX] == SYS_gettimeofday;
    struct timespec now;
    self->asked_for_clock = false;
    if ((!in_microseconds && registers[RAX] != SYS_clock_gettime) ||
        (!in_microseconds && registers[RDI] == CLOCK_PROCESS_CPUTIME_ID) ||
        (!in_microseconds && registers[RDI] == CLOCK_THREAD_CPUTIME_ID) ||
        clock_gettime(in_microseconds ? CLOCK_REALTIME : (clockid_t)registers[RDI], &now) != 0)
        return false;
    now.tv_nsec /= in_microseconds ? 1000 : 1;
    registers[RAX] = 0;
    return ph_snapshot_write(self->memory, registers[in_microseconds ? RDI : RSI], &now,
                             sizeof now);
}

static void walk_frames(ph_emulator *self, ph_burst *burst)
{
    enum { DEEPEST = 127 };
    uint64_t frame[2] = {self->machine->registers[RBP]};
    for (uint64_t below = self->machine->registers[RSP];
         burst->stack.count < DEEPEST && frame[0] >= below;) {
        below = frame[0] + 1;
        if (!ph_snapshot_read(self->memory, frame[0], frame, sizeof frame))
            break;
        PH_APPEND(&burst->stack, frame[1]);
    }
    burst->has_stack = true;
}

/* The chain of frames is sure to be whole only inside a function's body: at a call, or in a loop.
 */
static void take_branch(ph_emulator *self, const instruction *in, uint64_t target, ph_burst *burst)
{
    uint64_t from = self->rip - in->length;
    if (burst->wants_stack && !burst->has_stack &&
        (in->action == CALL || (in->action == JUMP_IF && target <= from)))
        walk_frames(self, burst);
    ph_branch_kind kind = in->action == CALL ? PH_CALL : in->action == RETURN ? PH_RETURN : PH_JUMP;
    if (burst->has_stack || !burst->wants_stack)
        PH_APPEND(&burst->branches, (ph_taken_branch){from, target, kind, in->length});
    self->rip = target;
}

static bool step(ph_emulator *self, const instruction *in, ph_burst *burst)
{
    uint64_t *registers = self->machine->registers;
    uint64_t value;
    switch (in->action) {
    case SKIP:
        return true;
    case NATIVE:
        return run_stub(self, in);
    case LOAD_ADDRESS:
        registers[in->reg] = address_of(self, in) & (in->size == 8 ? UINT64_MAX : UINT32_MAX);
        return true;
    case JUMP_IF:
        if (holds(self->machine, in->condition))
            take_branch(self, in, self->rip + (uint64_t)in->number, burst);
        return true;
    case JUMP:
    case CALL:
        if (!value_of(self, in, &value) || (in->action == CALL && !push(self, self->rip)))
            return false;
        take_branch(self, in, value, burst);
        return true;
    case RETURN:
        if (!pop(self, &value))
            return false;
        take_branch(self, in, value, burst);
        return true;
    case PUSH:
        return value_of(self, in, &value) && push(self, value);
    case POP:
        return pop(self, &registers[in->reg]);
    case LEAVE:
        registers[RSP] = registers[RBP];
        return pop(self, &registers[RBP]);
    case MOVE_STRING:
    case STORE_STRING:
        return run_string(self, in, burst);
    case SYSTEM_CALL:
        return self->asked_for_clock && tell_time(self);
    default:
        return false;
    }
}

/* These are better made without a tracer, never come back, or may take the tracer's signal. */
static bool can_follow_system_call(uint64_t number)
{
    static const uint64_t avoided[] = {
        SYS_execve,       SYS_execveat,     SYS_exit,          SYS_exit_group, SYS_clone,
        SYS_clone3,       SYS_fork,         SYS_vfork,         SYS_ptrace,     SYS_prctl,
        SYS_rt_sigreturn, SYS_rt_sigaction, SYS_rt_sigprocmask};
    for (size_t i = 0; i < PH_LENGTH(avoided); i++) {
        if (number == avoided[i])
            return false;
    }
    return true;
}

static uint64_t run(ph_emulator *self, ph_burst *burst)
{
    enum { VDSO_BYTES = 4 * PH_PAGE };
    for (; burst->instructions > 0; burst->instructions--) {
        const instruction *in = next_instruction(self);
        if (!in)
            break;
        self->rip += in->length;
        uint64_t start = self->rip;
        bool is_in_vdso = self->asked_for_clock;
        bool has_run = step(self, in, burst);
        /* time() takes the zeros for the time, and the program must not act on that. */
        if (is_in_vdso && (!has_run || self->rip - start + VDSO_BYTES > 2 * VDSO_BYTES))
            return 0;
        if (has_run)
            continue;
        bool goes_on =
            in->action == SYSTEM_CALL && can_follow_system_call(self->machine->registers[RAX]);
        return goes_on ? self->rip : 0;
    }
    return 0;
}

static bool copy_thread(ph_emulator *self, pid_t thread)
{
    enum { CODE_SEGMENT_64 = 0x33, DIRECTION_FLAG = 1 << 10, OVERFLOW_BIT = 11 };
    machine *state = self->machine;
    struct user_regs_struct r;
    struct iovec area = {state->xsave, sizeof state->xsave};
    if (ptrace(PTRACE_GETREGS, thread, NULL, &r) != 0 || r.cs != CODE_SEGMENT_64 ||
        r.eflags & DIRECTION_FLAG || ptrace(PTRACE_GETREGSET, thread, (long)NT_X86_XSTATE, &area))
        return false;
    const uint64_t registers[] = {r.rax, r.rcx, r.rdx, r.rbx, r.rsp, r.rbp, r.rsi, r.rdi,
                                  r.r8,  r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15};
    memcpy(state->registers, registers, sizeof registers);
    state->xsave[XSAVE_HEADER] &= X87_STATE | VECTOR_STATE;
    memset(state->xsave + XSAVE_HEADER + 1, 0, 63);
    state->flags = (uint8_t)r.eflags;
    state->overflow = r.eflags >> OVERFLOW_BIT & 1;
    self->rip = r.rip;
    self->fs_base = r.fs_base;
    self->asked_for_clock = false;
    ph_snapshot_reset(self->memory, thread);
    return true;
}

/* A stub may divide by zero, as the thread itself is about to. */
static const int faults[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS};
static struct sigaction former_actions[PH_LENGTH(faults)];
static const uint8_t *stubs;
static sigjmp_buf after_fault;

static void on_fault(int number, siginfo_t *details, void *context)
{
    (void)details;
    uintptr_t address = (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    if (address - (uintptr_t)stubs < CODE_BYTES)
        siglongjmp(after_fault, 1);
    for (size_t i = 0; i < PH_LENGTH(faults); i++)
        sigaction(faults[i], &former_actions[i], NULL);
    raise(number);
}

uint64_t ph_emulator_run(ph_emulator *emulator, pid_t thread, ph_burst *burst)
{
    if (!copy_thread(emulator, thread))
        return 0;
    if (sigsetjmp(after_fault, false))
        return 0;
    return run(emulator, burst);
}

static bool map_code(ph_emulator *self)
{
    const int data = PROT_READ | PROT_WRITE;
    uint8_t *all = mmap(NULL, sizeof(machine) + 2 * (size_t)CODE_BYTES, data,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    must(all != MAP_FAILED);
    self->machine = (void *)all;
    self->runnable = all + sizeof(machine);
    self->writable = self->runnable + CODE_BYTES;
    int fd = memfd_create("profhub-stubs", MFD_CLOEXEC);
    if (fd < 0)
        return false;
    const int flags = MAP_SHARED | MAP_FIXED;
    bool mapped =
        ftruncate(fd, CODE_BYTES) == 0 &&
        mmap(self->runnable, CODE_BYTES, PROT_READ | PROT_EXEC, flags, fd, 0) != MAP_FAILED &&
        mmap(self->writable, CODE_BYTES, data, flags, fd, 0) != MAP_FAILED;
    close(fd);
    return mapped;
}

ph_emulator *ph_emulator_new(const char **why)
{
    unsigned unused, features = 0;
    if (!__get_cpuid(1, &unused, &unused, &features, &unused) || !(features & bit_OSXSAVE)) {
        *why = "this processor has no XSAVE";
        return NULL;
    }
    ph_emulator *self = must_have(calloc(1, sizeof *self));
    bool mapped = map_code(self);
    stubs = self->runnable;
    const struct sigaction handler = {.sa_sigaction = on_fault,
                                      .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < PH_LENGTH(faults); i++)
        sigaction(faults[i], &handler, &former_actions[i]);
    if (!mapped) {
        *why = "this system forbids generated code";
        ph_emulator_free(self);
        return NULL;
    }
    self->machine->our_mxcsr = __builtin_ia32_stmxcsr();
    self->memory = ph_snapshot_new();
    ZydisDecoderInit(&self->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return self;
}

void ph_emulator_free(ph_emulator *emulator)
{
    if (!emulator)
        return;
    for (size_t i = 0; i < PH_LENGTH(faults); i++)
        sigaction(faults[i], &former_actions[i], NULL);
    munmap(emulator->machine, sizeof(machine) + 2 * (size_t)CODE_BYTES);
    ph_snapshot_free(emulator->memory);
    ph_index_clear(&emulator->index);
    free(emulator->instructions.items);
    free(emulator);
}

/* The kernel's own codes for a call that may start again. */
enum { ERESTARTSYS = 512, ERESTARTNOHAND = 514, ERESTART_RESTARTBLOCK = 516 };

static int64_t system_call_error(const struct user_regs_struct *r)
{
    return (int64_t)r->orig_rax < 0 ? 0 : (int64_t)(0 - r->rax);
}

ph_thread_position ph_thread_position_of(pid_t thread)
{
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, thread, NULL, &r) != 0)
        return (ph_thread_position){0};
    int64_t error = system_call_error(&r);
    return (ph_thread_position){
        r.rip, error == EINTR || (error >= ERESTARTSYS && error <= ERESTART_RESTARTBLOCK)};
}

void ph_thread_undo_interruption(pid_t thread)
{
    struct user_regs_struct r;
    /* These two have had their effect all the same. */
    if (ptrace(PTRACE_GETREGS, thread, NULL, &r) != 0 || system_call_error(&r) != EINTR ||
        r.orig_rax == SYS_close || r.orig_rax == SYS_connect)
        return;
    ptrace(PTRACE_POKEUSER, thread, offsetof(struct user_regs_struct, rax), (long)-ERESTARTNOHAND);
}

#else

ph_emulator *ph_emulator_new(const char **why)
{
    *why = "this profhub was built without the tracer, which needs x86-64 and Zydis 4";
    return NULL;
}

void ph_emulator_free(ph_emulator *emulator)
{
    (void)emulator;
}

/* Without an emulator, no thread is ever paused for these. */

uint64_t ph_emulator_run(ph_emulator *emulator, pid_t thread, ph_burst *burst)
{
    (void)emulator, (void)thread, (void)burst;
    return 0;
}

ph_thread_position ph_thread_position_of(pid_t thread)
{
    (void)thread;
    return (ph_thread_position){0};
}

void ph_thread_undo_interruption(pid_t thread)
{
    (void)thread;
}

#endif
