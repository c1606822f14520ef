// Built with and without -DNEW. The functions whose names start with `changed_` keep their
// instructions, and differ only in their exception tables.
#ifdef NEW
#define PICK(old, new) new
__asm__(".pushsection .text; .skip 4112; .popsection");
#else
#define PICK(old, new) old
#endif

struct Mine {};
struct Other {};
void risky();

#define CATCHES(name, type, result)                                                                \
    extern "C" int name()                                                                          \
    {                                                                                              \
        try {                                                                                      \
            risky();                                                                               \
        } catch (type &) {                                                                         \
            return result;                                                                         \
        }                                                                                          \
        return 0;                                                                                  \
    }

CATCHES(changed_imported_type, PICK(int, long), 1)
CATCHES(changed_own_type, PICK(Mine, Other), 2)
CATCHES(same_own_type, Mine, 3)
CATCHES(same_other_type, Other, 4)

extern "C" int changed_specification() throw(PICK(char, short))
{
    risky();
    return 5;
}

extern "C" int same_specification() throw(char, short)
{
    risky();
    return 6;
}
