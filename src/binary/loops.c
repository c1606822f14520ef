#include "binary/loops.h"

#include "binary/code.h"

/* Whether control can get from instruction `head` to `tail` without leaving the range. A branch
 * back from a block that was moved out of the way is no loop. */
static bool runs_through(const Code *code, guint head, guint tail)
{
    g_autofree bool *reached = g_new0(bool, tail - head + 1);
    reached[0] = true;
    for (guint i = head; i < tail; i++) {
        const Instruction *instruction = code_at(code, i);
        if (!reached[i - head])
            continue;
        if (instruction->flow == FLOW_COMPUTED)
            return true;
        reached[i + 1 - head] |= instruction->flow < FLOW_JUMP;
        if (instruction->flow != FLOW_BRANCH && instruction->flow != FLOW_JUMP)
            continue;
        guint target = code_position(code, instruction->target) / POSITION_STEP;
        if (target > i && target <= tail)
            reached[target - head] = true;
    }
    return reached[tail - head];
}

GArray *function_loops(const Function *function)
{
    enum { LONGEST_LOOP = 4096 }; /* instructions; beyond that, lines no longer matter */
    g_autoptr(Code) code = code_new(function);
    GArray *loops = g_array_new(false, false, sizeof(Loop));
    uint64_t latest_head = 0;
    for (guint tail = 0; tail < code->instructions->len; tail++) {
        const Instruction *branch = code_at(code, tail);
        if ((branch->flow != FLOW_BRANCH && branch->flow != FLOW_JUMP) ||
            branch->target > branch->offset)
            continue;
        guint head = code_position(code, branch->target) / POSITION_STEP;
        if (tail - head > LONGEST_LOOP || !runs_through(code, head, tail))
            continue;
        uint32_t start = code_at(code, head)->offset;
        Loop loop = {function->address + start, branch->offset + branch->length - start};
        /* Loops come in the order of their ends, so an earlier one that starts later is inside. */
        loop.innermost = !loops->len || loop.address > latest_head;
        latest_head = MAX(latest_head, loop.address);
        g_array_append_val(loops, loop);
    }
    g_array_sort(loops, by_address);
    return loops;
}

guint loop_lines(const Loop *loop, guint line_size)
{
    return (loop->address % line_size + loop->size + line_size - 1) / line_size;
}

bool loops_lie_differently(const Loop *before, const Loop *after)
{
    return loop_lines(before, 32) != loop_lines(after, 32) ||
           loop_lines(before, 64) != loop_lines(after, 64);
}
