#include "profile/unwind.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_DEPTH = 512, MAX_OPERANDS = 8 };

typedef struct {
    const guint8 *stack;
    guint64 stack_address;
    size_t stack_size;
    Registers registers;
    guint64 frame_address; /* DWARF's CFA */
    bool exact;            /* `ip` is where it was interrupted, not a return address */
} Walk;

typedef enum { STEP_TAKEN, STEP_AT_ROOT, STEP_LOST } Step;

static bool read_word(const Walk *walk, guint64 address, guint64 *word)
{
    guint64 offset = address - walk->stack_address;
    if (walk->stack_size < sizeof *word || offset > walk->stack_size - sizeof *word)
        return false;
    memcpy(word, walk->stack + offset, sizeof *word);
    return true;
}

static bool get_register(const Registers *registers, guint64 number, guint64 *value)
{
    if (number >= REGISTER_COUNT || !(registers->known >> number & 1))
        return false;
    *value = registers->values[number];
    return true;
}

static void set_register(Registers *registers, int number, guint64 value)
{
    registers->values[number] = value;
    registers->known |= G_GUINT64_CONSTANT(1) << number;
}

/* The operations that push a value. */
static bool operand(const Walk *walk, const Dwarf_Op *op, guint64 *value)
{
    guint64 base = 0, offset = 0;
    bool known = true;
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
        base = op->atom - DW_OP_lit0;
    } else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
        base = op->number;
    } else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
        known = get_register(&walk->registers, op->atom - DW_OP_breg0, &base);
        offset = op->number;
    } else if (op->atom == DW_OP_bregx) {
        known = get_register(&walk->registers, op->number, &base);
        offset = op->number2;
    } else {
        known = op->atom == DW_OP_call_frame_cfa;
        base = walk->frame_address;
    }
    *value = base + offset;
    return known;
}

static bool combine(guint8 atom, guint64 *left, guint64 right)
{
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left <<= right & 63;
        return true;
    case DW_OP_ge:
        *left = (gint64)*left >= (gint64)right;
        return true;
    default:
        return false;
    }
}

/* Covers what toolchains emit for PLT stubs, realigned stacks and signal frames. */
static bool evaluate(const Walk *walk, const Dwarf_Op *ops, size_t count, guint64 *result)
{
    guint64 values[MAX_OPERANDS];
    size_t depth = 0;
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        if (depth > 0 && op->atom == DW_OP_plus_uconst) {
            values[depth - 1] += op->number;
        } else if (depth > 0 && op->atom == DW_OP_deref) {
            if (!read_word(walk, values[depth - 1], &values[depth - 1]))
                return false;
        } else if (depth > 1 && combine(op->atom, &values[depth - 2], values[depth - 1])) {
            depth--;
        } else if (depth == MAX_OPERANDS || !operand(walk, op, &values[depth++])) {
            return false;
        }
    }
    if (depth > 0)
        *result = values[depth - 1];
    return depth > 0;
}

/* The caller's value of a register, from the location that libdw gives for it. */
static bool restore(const Walk *walk, int number, const Dwarf_Op *ops, size_t count, guint64 *value)
{
    /* A register without a rule is taken to be unchanged: libdw's defaults call some callee-saved
     * ones undefined, and a leaf function leaves the link register alone. */
    if (count == 0)
        return get_register(&walk->registers, (guint64)number, value);
    if (ops[0].atom == DW_OP_regx)
        return get_register(&walk->registers, ops[0].number, value);
    if (ops[count - 1].atom == DW_OP_stack_value)
        return evaluate(walk, ops, count - 1, value);
    guint64 address;
    if (!evaluate(walk, ops, count, &address))
        return false;
    /* In an epilogue a rule outlives the pop, and the register holds the value again. */
    if (address < walk->stack_address)
        return get_register(&walk->registers, (guint64)number, value);
    return read_word(walk, address, value);
}

static Step step_by_rules(Walk *walk, Dwarf_Frame *rules)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    bool signal_frame;
    int link = dwarf_frame_info(rules, NULL, NULL, &signal_frame);
    if (link < 0 || dwarf_frame_register(rules, link, room, &ops, &count) != 0)
        return STEP_LOST;
    if (count == 0 && ops == room)
        return STEP_AT_ROOT;
#ifdef __x86_64__
    set_register(&walk->registers, REGISTER_LINK, walk->registers.ip); /* PLT rules read it */
#endif
    if (dwarf_frame_cfa(rules, &ops, &count) != 0 ||
        !evaluate(walk, ops, count, &walk->frame_address))
        return STEP_LOST;

    Registers caller = {0};
    for (int number = 0; number < REGISTER_COUNT; number++) {
        guint64 value;
        if (dwarf_frame_register(rules, number, room, &ops, &count) == 0 &&
            restore(walk, number, ops, count, &value))
            set_register(&caller, number, value);
    }
    set_register(&caller, REGISTER_SP, walk->frame_address);
    if (!get_register(&caller, (guint64)link, &caller.ip))
        return STEP_LOST;
    walk->registers = caller;
    walk->exact = signal_frame;
    return STEP_TAKEN;
}

static Step step_by_frame_pointer(Walk *walk)
{
    guint64 frame, saved_frame, link;
    if (!get_register(&walk->registers, REGISTER_FP, &frame) ||
        !read_word(walk, frame, &saved_frame) || !read_word(walk, frame + 8, &link))
        return STEP_LOST;
    walk->registers = (Registers){.ip = link};
    set_register(&walk->registers, REGISTER_FP, saved_frame);
    set_register(&walk->registers, REGISTER_SP, frame + 16);
    walk->exact = false;
    return STEP_TAKEN;
}

bool unwind(Space *space, const Registers *registers, const void *stack, size_t stack_size,
            GArray *places)
{
    Walk walk = {stack, registers->values[REGISTER_SP], stack_size, *registers, .exact = true};
    for (int depth = 0; depth < MAX_DEPTH; depth++) {
        Registers callee = walk.registers;
        Place place = space_place(space, walk.exact ? callee.ip : callee.ip - 1);
        g_array_append_val(places, place);

        Dwarf_Frame *rules = place.image ? image_frame_rules(place.image, place.address) : NULL;
        Step step = rules ? step_by_rules(&walk, rules) : step_by_frame_pointer(&walk);
        if (step != STEP_TAKEN)
            return step == STEP_AT_ROOT;
        guint64 ip = walk.registers.ip = cpu_plain_address(walk.registers.ip);
        guint64 sp = walk.registers.values[REGISTER_SP], callee_sp = callee.values[REGISTER_SP];
        if (!space_contains(space, ip) || sp < callee_sp || (sp == callee_sp && ip == callee.ip))
            return ip == 0;
    }
    return false;
}
