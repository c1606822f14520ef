#include "profile/cpu.h"

#include <asm/perf_regs.h>
#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>

#define BIT(n) (G_GUINT64_CONSTANT(1) << (n))

static bool transfer(enum __ptrace_request request, pid_t tid, struct user_regs_struct *state)
{
    struct iovec area = {state, sizeof *state};
    /* A 32-bit process has a smaller set. */
    return ptrace(request, tid, NT_PRSTATUS, &area) == 0 && area.iov_len == sizeof *state;
}

static guint32 word_at(pid_t tid, guint64 address)
{
    return (guint32)ptrace(PTRACE_PEEKTEXT, tid, address, NULL);
}

#ifdef __aarch64__

enum { PERF_IP = PERF_REG_ARM64_PC };

static int dwarf_number(int perf_number)
{
    return perf_number < PERF_REG_ARM64_PC ? perf_number : -1;
}

/* A call that will be restarted has been wound back to its `svc`. */
static bool at_system_call(pid_t tid, guint64 ip)
{
    const guint32 svc = 0xd4000001;
    return word_at(tid, ip) == svc || word_at(tid, ip - 4) == svc;
}

bool cpu_read_stopped(pid_t tid, Registers *registers, bool *in_kernel)
{
    struct user_regs_struct state;
    if (!transfer(PTRACE_GETREGSET, tid, &state))
        return false;
    *registers = (Registers){.ip = state.pc, .known = BIT(REGISTER_COUNT) - 1};
    for (int i = 0; i < REGISTER_SP; i++)
        registers->values[i] = state.regs[i];
    registers->values[REGISTER_SP] = state.sp;
    *in_kernel = at_system_call(tid, state.pc);
    return true;
}

/* The result has overwritten the first argument, so the call cannot be made again. */
void cpu_hide_stop(pid_t tid G_GNUC_UNUSED)
{
}

guint64 cpu_plain_address(guint64 address)
{
    return address & (BIT(48) - 1);
}

#else

enum { PERF_IP = PERF_REG_X86_IP };

static int dwarf_number(int perf_number)
{
    static const int first_eight[] = {0, 3, 2, 1, 4, 5, 6, 7};
    if (perf_number <= PERF_REG_X86_SP)
        return first_eight[perf_number];
    if (perf_number >= PERF_REG_X86_R8 && perf_number <= PERF_REG_X86_R15)
        return perf_number - PERF_REG_X86_R8 + 8;
    return -1;
}

/* The processor sets the resume flag on a fault, and on an interrupt inside a `rep` instruction. */
static bool after_fault(pid_t tid, const struct user_regs_struct *state)
{
    const guint64 resume_flag = BIT(16);
    return (state->eflags & resume_flag) && (word_at(tid, state->rip) & 0xfe) != 0xf2;
}

static bool in_system_call(const struct user_regs_struct *state)
{
    return (long long)state->orig_rax >= 0;
}

bool cpu_read_stopped(pid_t tid, Registers *registers, bool *in_kernel)
{
    struct user_regs_struct s;
    if (!transfer(PTRACE_GETREGSET, tid, &s))
        return false;
    *registers = (Registers){
        .ip = s.rip,
        .values = {s.rax, s.rdx, s.rcx, s.rbx, s.rsi, s.rdi, s.rbp, s.rsp, s.r8, s.r9, s.r10, s.r11,
                   s.r12, s.r13, s.r14, s.r15},
        .known = BIT(REGISTER_LINK) - 1,
    };
    *in_kernel = in_system_call(&s) || after_fault(tid, &s);
    return true;
}

void cpu_hide_stop(pid_t tid)
{
    const long long restart_unless_handled = -514; /* the kernel's ERESTARTNOHAND */
    struct user_regs_struct state;
    /* An interrupted close() has closed its descriptor already. */
    if (!transfer(PTRACE_GETREGSET, tid, &state) || !in_system_call(&state) ||
        (long long)state.rax != -EINTR || state.orig_rax == SYS_close)
        return;
    state.rax = (unsigned long long)restart_unless_handled;
    transfer(PTRACE_SETREGSET, tid, &state);
}

guint64 cpu_plain_address(guint64 address)
{
    return address;
}

#endif

guint64 cpu_perf_mask(bool all)
{
    guint64 mask = BIT(PERF_IP);
    for (int i = 0; all && i < 64; i++)
        if (dwarf_number(i) >= 0)
            mask |= BIT(i);
    return mask;
}

Registers cpu_read_perf(Cursor *sample, bool all)
{
    Registers registers = {0};
    for (guint64 mask = cpu_perf_mask(all); mask; mask &= mask - 1) {
        int perf_number = __builtin_ctzll(mask), number = dwarf_number(perf_number);
        guint64 value = cursor_u64(sample);
        if (number < 0) {
            registers.ip = value;
        } else {
            registers.values[number] = value;
            registers.known |= BIT(number);
        }
    }
    return registers;
}
