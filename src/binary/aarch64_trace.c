/* Follows pages and addresses through registers and stack slots.
 *
 * In compiled code a register that completes an address holds the same page on every path, so
 * one real path to each instruction is enough. Paths that may not be real, such as the one after
 * a call that never returns, are taken last. */
#include "binary/aarch64.h"

typedef enum {
    HOLDS_NOTHING,
    HOLDS_PAGE,
    HOLDS_ADDRESS,
    HOLDS_ELEMENT, /* an address plus an unknown index */
    HOLDS_THREAD_POINTER
} Holds;

typedef struct {
    uint64_t value;
    Holds holds;
    int32_t slot; /* of a spilled value: its offset, doubled, and 1 if that is from x29 */
} Value;

enum { FRAME_POINTER = 29, STACK_POINTER = 31, SPILLS = 24 };

typedef struct {
    Value registers[32], spills[SPILLS];
    guint next_spill, word;
} State;

typedef struct {
    const Function *function;
    guint words;
    Use *uses;
    bool *visited, *is_target, reads_thread_pointer;
    GQueue certain, doubtful; /* of State */
    State computed;           /* at the last computed jump or else call, for blocks it may reach */
    bool has_jump;
} Tracer;

static void set_register(State *state, guint number, Value value)
{
    if (number != STACK_POINTER)
        state->registers[number] = value;
}

static void move_through_stack(State *state, guint base, int64_t offset, guint number, bool load)
{
    int32_t slot = (int32_t)offset * 2 + (base == FRAME_POINTER);
    Value *spill = NULL;
    for (guint i = 0; i < SPILLS; i++)
        if (state->spills[i].holds && state->spills[i].slot == slot)
            spill = &state->spills[i];
    if (load) {
        set_register(state, number, spill ? *spill : (Value){0});
    } else if (spill || state->registers[number].holds == HOLDS_PAGE) {
        spill = spill ? spill : &state->spills[state->next_spill++ % SPILLS];
        *spill = state->registers[number];
        spill->slot = slot;
    }
}

/* `base` plus the offset that the instruction's 12-bit field gives. */
static Use complete(const Tracer *tracer, Value base, int64_t offset, guint size)
{
    Use use = {base.value + offset, IMM12_BITS, size ? REFERENCE_ACCESS : REFERENCE_ADDRESS, size,
               base.holds != HOLDS_NOTHING};
    if (base.holds == HOLDS_THREAD_POINTER)
        use.target += TLS_BASE + tracer->function->binary->tls_shift;
    if (base.holds == HOLDS_ELEMENT)
        use.size = 0;
    if (base.holds == HOLDS_ADDRESS || base.holds == HOLDS_ELEMENT)
        use.kind = REFERENCE_DERIVED;
    if (base.holds != HOLDS_PAGE && base.holds != HOLDS_THREAD_POINTER)
        use.blanked = 0;
    return use;
}

static Use trace_add_immediate(const Tracer *tracer, State *state, uint32_t word)
{
    Value source = state->registers[bit_field(word, 5, 5)];
    bool shifted = bit_field(word, 22, 1), subtracts = bit_field(word, 30, 1);
    int64_t amount = (int64_t)bit_field(word, 10, 12) << (shifted ? 12 : 0);
    if (source.holds == HOLDS_THREAD_POINTER && shifted && !subtracts) {
        source.value += amount;
        source.slot = 1; /* only after this step does a linker supply the low bits */
        set_register(state, bit_field(word, 0, 5), source);
        return (Use){.blanked = IMM12_BITS};
    }
    if ((source.holds == HOLDS_PAGE && (shifted || subtracts)) ||
        (source.holds == HOLDS_THREAD_POINTER && !source.slot))
        source.holds = HOLDS_NOTHING;
    Use use = complete(tracer, source, subtracts ? -amount : amount, 0);
    Holds result = use.kind == REFERENCE_DERIVED ? source.holds : HOLDS_ADDRESS;
    set_register(state, bit_field(word, 0, 5), (Value){use.target, use.found ? result : 0});
    return use;
}

static Use trace_load_or_store(const Tracer *tracer, State *state, uint32_t word)
{
    guint first = bit_field(word, 0, 5), second = bit_field(word, 10, 5);
    guint base = bit_field(word, 5, 5), scale = bit_field(word, 30, 2);
    bool vector = bit_field(word, 26, 1), pair = bit_field(word, 27, 3) == 5;
    bool single = bit_field(word, 27, 3) == 7, scaled = single && bit_field(word, 24, 1);
    bool unscaled = single && !scaled && !bit_field(word, 21, 1);
    bool load = single ? bit_field(word, 22, 2) != 0 : bit_field(word, 22, 1);
    bool writes_back = pair ? bit_field(word, 23, 1) : unscaled && bit_field(word, 10, 1);
    if (pair)
        scale = vector ? 2 + scale : 2 + scale / 2;
    else if (vector && bit_field(word, 23, 1))
        scale = 4;
    int64_t offset = pair     ? signed_field(word, 15, 7) * (1 << scale)
                     : scaled ? (int64_t)bit_field(word, 10, 12) << scale
                              : signed_field(word, 12, 9);

    Value from = state->registers[base];
    bool fixed_offset = (pair || scaled || unscaled) && !writes_back;
    if (!fixed_offset || (from.holds != HOLDS_ADDRESS && from.holds != HOLDS_ELEMENT && !scaled) ||
        (from.holds == HOLDS_THREAD_POINTER && !from.slot))
        from.holds = HOLDS_NOTHING;
    Use use = complete(tracer, from, offset, (1 + pair) << scale);

    if (fixed_offset && !vector && scale == 3 && (base == STACK_POINTER || base == FRAME_POINTER) &&
        !from.holds) {
        move_through_stack(state, base, offset, first, load);
        if (pair)
            move_through_stack(state, base, offset + 8, second, load);
    } else if (load && !vector) {
        set_register(state, first, (Value){0});
        if (pair)
            set_register(state, second, (Value){0});
    }
    if (writes_back)
        set_register(state, base, (Value){0});
    return use;
}

static Use trace_adr(const Tracer *tracer, State *state, uint32_t word, uint64_t address)
{
    const Function *function = tracer->function;
    uint64_t target = aarch64_adr_target(word, address);
    bool was_adrp = address % 4096 >= 4088 && target % 4096 == 0 &&
                    target - function->address >= function->size;
    bool page = (word & ADRP_BIT) || was_adrp;
    set_register(state, bit_field(word, 0, 5), (Value){target, page ? HOLDS_PAGE : HOLDS_ADDRESS});
    return (Use){target, ADR_BITS, page ? REFERENCE_PAGE : REFERENCE_ADDRESS, .found = true};
}

/* A linker relaxes the load of a thread-local offset to movz #high, lsl 16 and movk #low. */
static Use trace_move_wide(const Tracer *tracer, guint index)
{
    const uint8_t *code = tracer->function->code;
    guint first = index - (index > 0 && (aarch64_word(code, index) & 0xffe00000) == 0xf2800000);
    if (!tracer->reads_thread_pointer || first + 1 >= tracer->words ||
        (aarch64_word(code, first) & 0xffffffe0) != 0xd2a00000 ||
        (aarch64_word(code, first + 1) & 0xffe00000) != 0xf2800000 || first == index)
        return (Use){0};
    uint64_t offset = bit_field(aarch64_word(code, index), 5, 16);
    return (Use){TLS_BASE + offset + tracer->function->binary->tls_shift, IMM16_BITS,
                 REFERENCE_ADDRESS, .found = true};
}

static bool is_thread_pointer_read(uint32_t word)
{
    return (word & 0xffffffe0) == 0xd53bd040;
}

static bool writes_general_register(uint32_t word)
{
    bool conditional_compare = (word & 0x1fe00000) == 0x1a400000;
    bool float_to_integer =
        (word & 0x5f20fc00) == 0x1e200000 && (0x73 >> bit_field(word, 16, 3) & 1);
    bool lane_to_integer = (word & 0xbfe0ec00) == 0x0e002c00;
    return (word & 0x1c000000) == 0x10000000 || float_to_integer || lane_to_integer ||
           ((word & 0x0e000000) == 0x0a000000 && !conditional_compare) ||
           (word & 0xfff00000) == 0xd5300000; /* mrs */
}

static Value element_of(const State *state, uint32_t add)
{
    Value base = state->registers[bit_field(add, 5, 5)];
    if (base.holds != HOLDS_ADDRESS && base.holds != HOLDS_ELEMENT)
        base = state->registers[bit_field(add, 16, 5)];
    bool known = base.holds == HOLDS_ADDRESS || base.holds == HOLDS_ELEMENT;
    return (Value){base.value, known ? HOLDS_ELEMENT : HOLDS_NOTHING};
}

static Use trace_word(const Tracer *tracer, State *state, uint32_t word, uint64_t address)
{
    guint destination = bit_field(word, 0, 5);
    if (is_adr_or_adrp(word))
        return trace_adr(tracer, state, word, address);
    if ((word & 0xbf800000) == 0x91000000)
        return trace_add_immediate(tracer, state, word);
    if ((word & 0x3b000000) == 0x18000000) { /* a load from a literal pool */
        bool vector = bit_field(word, 26, 1);
        if (!vector)
            set_register(state, destination, (Value){0});
        guint size = 4 << (vector ? bit_field(word, 30, 2) : bit_field(word, 30, 1));
        return (Use){address + 4 * signed_field(word, 5, 19), IMM19_BITS, REFERENCE_ACCESS, size,
                     true};
    }
    if ((word & 0x0a000000) == 0x08000000)
        return trace_load_or_store(tracer, state, word);
    if ((word & 0xffe0ffe0) == 0xaa0003e0) /* mov */
        set_register(state, destination, state->registers[bit_field(word, 16, 5)]);
    else if ((word & 0xff000000) == 0x8b000000) /* add, of two registers */
        set_register(state, destination, element_of(state, word));
    else if (is_thread_pointer_read(word) && tracer->reads_thread_pointer)
        set_register(state, destination, (Value){.holds = HOLDS_THREAD_POINTER});
    else if (writes_general_register(word))
        set_register(state, destination, (Value){0});
    return trace_move_wide(tracer, state->word);
}

/* In an object file the relocation says outright what the instruction refers to. */
static void apply_relocation(const Pointer *pending, State *state, uint32_t word, Use *use)
{
    bool is_memory = (word & 0x0a000000) == 0x08000000, direct = pending->kind == POINTER_DIRECT;
    if (!use->found || use->kind == REFERENCE_DERIVED)
        use->kind = is_memory ? REFERENCE_ACCESS : REFERENCE_ADDRESS;
    if (!direct && use->kind == REFERENCE_ACCESS)
        use->kind = REFERENCE_ADDRESS;
    use->size = use->kind == REFERENCE_PAGE ? 1 : use->kind == REFERENCE_ACCESS ? use->size : 0;
    use->target = pending->target;
    use->found = true;
    if (!is_memory && use->kind != REFERENCE_BRANCH && writes_general_register(word))
        set_register(
            state, bit_field(word, 0, 5),
            (Value){use->target, direct && use->kind == REFERENCE_ADDRESS ? HOLDS_ADDRESS : 0});
}

static void postpone(Tracer *tracer, GQueue *queue, const State *state, uint64_t word)
{
    if (word >= tracer->words || tracer->visited[word])
        return;
    State *copy = g_memdup2(state, sizeof *state);
    copy->word = word;
    g_queue_push_tail(queue, copy);
}

static void follow(Tracer *tracer, State *state)
{
    const Function *function = tracer->function;
    for (; state->word < tracer->words && !tracer->visited[state->word]; state->word++) {
        guint i = state->word;
        uint32_t word = aarch64_word(function->code, i);
        uint64_t address = function->address + 4 * (uint64_t)i;
        Use *use = &tracer->uses[i];
        tracer->visited[i] = true;
        Flow flow = aarch64_flow(word, address, use);
        if (flow == FLOW_NEXT)
            *use = trace_word(tracer, state, word, address);
        const Binary *binary = function->binary;
        const Pointer *pending = binary->is_object ? image_pointer_in(binary, address, 1) : NULL;
        if (pending)
            apply_relocation(pending, state, word, use);

        if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
            postpone(tracer, &tracer->certain, state, (use->target - function->address) / 4);
        if (flow == FLOW_CALL)
            state->registers[0] = state->registers[30] = (Value){0};
        if (flow == FLOW_COMPUTED || (flow == FLOW_CALL && !tracer->has_jump))
            tracer->computed = *state;
        tracer->has_jump |= flow == FLOW_COMPUTED;
        if (flow >= FLOW_JUMP)
            return;
        if (flow == FLOW_CALL && tracer->is_target[i + 1]) {
            postpone(tracer, &tracer->doubtful, state, i + 1);
            return;
        }
    }
}

static void survey(Tracer *tracer)
{
    const Function *function = tracer->function;
    for (guint i = 0; i < tracer->words; i++) {
        uint32_t word = aarch64_word(function->code, i);
        Use branch = {0};
        aarch64_flow(word, 4 * (uint64_t)i, &branch);
        if (branch.found && branch.target / 4 < tracer->words && branch.target / 4 > i)
            tracer->is_target[branch.target / 4] = true;
        tracer->reads_thread_pointer |= is_thread_pointer_read(word) && function->binary->tls_shift;
    }
    /* Padding before a target belongs to it. */
    for (guint i = tracer->words; i-- > 0;)
        if (tracer->is_target[i + 1] &&
            aarch64_filler_length(function->code + 4 * (size_t)i, 4) > 0)
            tracer->is_target[i] = true;
}

static void mark_completed_pages(const Tracer *tracer)
{
    g_autoptr(GHashTable) pages = g_hash_table_new(NULL, NULL);
    for (Use *use = tracer->uses; use < tracer->uses + tracer->words; use++)
        if (use->found && use->blanked == IMM12_BITS)
            g_hash_table_add(pages, GSIZE_TO_POINTER(use->target / 4096));
    for (Use *use = tracer->uses; use < tracer->uses + tracer->words; use++)
        if (use->found && use->kind == REFERENCE_PAGE)
            for (guint next = 0; next < 8; next++) /* -fpic reaches 32 KiB of the GOT from a page */
                use->size |=
                    g_hash_table_contains(pages, GSIZE_TO_POINTER(use->target / 4096 + next));
}

Use *aarch64_trace(const Function *function)
{
    guint words = function->size / 4;
    g_autofree bool *flags = g_new0(bool, 2 * ((size_t)words + 1));
    Tracer tracer = {function, words, g_new0(Use, words + 1), flags, flags + words + 1};
    survey(&tracer);
    for (guint first = 0; first < words; first++) {
        if (aarch64_filler_length(function->code + 4 * (size_t)first, 4) > 0 && first > 0)
            continue;
        postpone(&tracer, &tracer.certain, &tracer.computed, first);
        for (State *state; (state = g_queue_pop_tail(&tracer.certain)) ||
                           (state = g_queue_pop_head(&tracer.doubtful));
             g_free(state))
            follow(&tracer, state);
    }
    mark_completed_pages(&tracer);
    return tracer.uses;
}
