/* Exception tables, as the personality routines of C++, Rust and C read them: for each range of
 * calls a landing pad and a chain of actions, each of which cleans up or names types to catch. */
#include "binary/code.h"
#include "binary/encoded.h"
#include "binary/hash.h"

enum { LONGEST_CHAIN = 4096 }; /* a damaged one may be a ring */

typedef struct {
    const Code *code;
    GArray *references;
    GHashTable *slots;
    guint first_reference;
    uint64_t hash;
    bool unreadable;

    /* The table in hand. */
    uint64_t landing_base, actions, types_end;
    uint8_t type_encoding;
} Digest;

static void add_number(Digest *digest, uint64_t number)
{
    digest->hash = hash_mix(digest->hash, number);
}

/* A type that many ranges catch is listed once. */
static void add_target(Digest *digest, ReferenceKind kind, uint64_t target)
{
    GArray *references = digest->references;
    guint at = digest->first_reference;
    while (at < references->len && g_array_index(references, Reference, at).target != target)
        at++;
    add_number(digest, target ? 1 + at - digest->first_reference : 0);
    if (target && at == references->len)
        g_array_append_val(references, ((Reference){target, UINT32_MAX, .kind = kind}));
}

static void add_slot(Digest *digest, uint64_t slot)
{
    if (slot)
        g_hash_table_add(digest->slots, GSIZE_TO_POINTER(slot));
}

static void add_place(Digest *digest, uint64_t address)
{
    const Function *function = digest->code->function;
    if (address - function->address < function->size)
        add_number(digest, ~(uint64_t)code_position(digest->code, address - function->address));
    else
        add_target(digest, REFERENCE_BRANCH, address);
}

static void add_type(Digest *digest, uint64_t index)
{
    EncodedReader entry =
        encoded_reader(digest->code->function->binary,
                       digest->types_end - index * encoded_size(digest->type_encoding));
    add_target(digest, REFERENCE_ADDRESS, encoded_address(&entry, digest->type_encoding));
    add_slot(digest, entry.slot);
    digest->unreadable |= entry.cursor.overrun || !digest->types_end;
}

/* The types that a `throw(...)` specification lets pass. */
static void add_specification(Digest *digest, uint64_t offset)
{
    EncodedReader list = encoded_reader(digest->code->function->binary, digest->types_end + offset);
    for (uint64_t index, count = 0;
         !digest->unreadable && (index = encoded_number(&list, DW_EH_PE_uleb128)); count++) {
        add_type(digest, index);
        digest->unreadable |= count == LONGEST_CHAIN;
    }
}

static void add_actions(Digest *digest, uint64_t address)
{
    for (guint count = 0; address && !digest->unreadable; count++) {
        EncodedReader record = encoded_reader(digest->code->function->binary, address);
        int64_t filter = (int64_t)encoded_number(&record, DW_EH_PE_sleb128);
        add_number(digest, filter); /* the landing pad switches on it */
        if (filter > 0)
            add_type(digest, filter);
        if (filter < 0)
            add_specification(digest, ~(uint64_t)filter);
        address = encoded_position(&record);
        uint64_t step = encoded_number(&record, DW_EH_PE_sleb128);
        address = step ? address + step : 0;
        digest->unreadable |= record.cursor.overrun || count == LONGEST_CHAIN;
    }
}

static void add_call_sites(Digest *digest, const Frame *frame, EncodedReader *table,
                           uint8_t encoding)
{
    uint64_t base = frame->address - digest->code->function->address;
    for (uint64_t done = 0; encoded_position(table) < digest->actions && !table->cursor.overrun;) {
        uint64_t start = encoded_number(table, encoding), size = encoded_number(table, encoding);
        uint64_t landing_pad = encoded_number(table, encoding);
        uint64_t action = encoded_number(table, DW_EH_PE_uleb128);
        /* Ranges are sorted. Clang puts the tables of a split function's other parts after them. */
        if (start < done || start >= frame->size)
            return;
        done = start + size;
        add_number(digest, code_position(digest->code, base + start));
        add_number(digest, code_position(digest->code, base + done));
        add_number(digest, landing_pad != 0);
        if (landing_pad)
            add_place(digest, digest->landing_base + landing_pad);
        if (landing_pad && action)
            add_actions(digest, digest->actions + action - 1);
    }
}

static void add_table(Digest *digest, const Frame *frame)
{
    EncodedReader table = encoded_reader(digest->code->function->binary, frame->exception_table);
    uint8_t encoding = cursor_u8(&table.cursor);
    digest->landing_base =
        encoding == DW_EH_PE_omit ? frame->address : encoded_address(&table, encoding);
    digest->type_encoding = cursor_u8(&table.cursor);
    digest->types_end = 0;
    if (digest->type_encoding != DW_EH_PE_omit) {
        digest->types_end = encoded_number(&table, DW_EH_PE_uleb128);
        digest->types_end += encoded_position(&table);
    }
    encoding = cursor_u8(&table.cursor);
    digest->actions = encoded_number(&table, DW_EH_PE_uleb128);
    digest->actions += encoded_position(&table);
    add_call_sites(digest, frame, &table, encoding);
    digest->unreadable |= table.cursor.overrun;
}

uint64_t code_handlers(const Code *code, GArray *references, GHashTable *slots, bool *unreadable)
{
    Digest digest = {code, references, slots, references->len};
    guint count;
    const Frame *frames = function_frames(code->function, &count);
    for (guint i = 0; i < count; i++) {
        if (!frames[i].personality || !frames[i].exception_table)
            continue;
        add_target(&digest, REFERENCE_BRANCH, frames[i].personality);
        add_slot(&digest, frames[i].personality_slot);
        add_table(&digest, &frames[i]);
    }
    *unreadable |= digest.unreadable;
    return digest.hash;
}
