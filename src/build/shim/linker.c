/* Runs the real linker, and keeps what it read so that the link can be repeated. */
#include "build/shim/shim.h"

#include <elf.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char *folder; /* of its record */
    char *ours;   /* the folder around the wrappers', with a final slash */
    Words search; /* from -L */
    bool wants_static;
    size_t temporaries;
    const char *output;
    Words arguments; /* to repeat it with */
} Link;

static bool keep_file(const char *from, const char *to)
{
    if (linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW) == 0)
        return true;
    int in = open(from, O_RDONLY | O_CLOEXEC);
    int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t sent;
    while ((sent = sendfile(out, in, NULL, 1 << 30)) > 0)
        continue;
    close(in);
    return close(out) == 0 && sent == 0;
}

static bool is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* A thin archive names its members by relative paths, and a shared library may be recorded by
 * the path that it was given as. */
static bool must_stay(const char *path, bool *is_thin)
{
    Elf64_Ehdr header = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool readable = read(fd, &header, sizeof header) >= 0;
    close(fd);
    *is_thin = memcmp(header.e_ident, "!<thin>", 7) == 0;
    return !readable || *is_thin ||
           (memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type != ET_REL);
}

/* The path under which a later link will find this file; NULL to keep the word as it is. */
static char *kept_input(Link *link, const char *path)
{
    char *real = is_regular(path) ? realpath(path, NULL) : NULL;
    if (!real)
        return NULL;
    const char *name = strrchr(real, '/') + 1;
    bool inside = after(real, link->ours), is_thin;
    bool may_be_temporary = ends_with(name, ".o") && !strstr(name, "crt");
    if (must_stay(real, &is_thin) || !(inside || may_be_temporary))
        return is_thin ? real : NULL;
    char *folder = format("%s/%zu", link->folder, link->arguments.count);
    /* A compiler's temporary files have random names, and a layout is drawn from names. */
    char *kept = after(real, in_folder(WRAP_TEMPORARY "/")) && ends_with(name, ".o")
                     ? format("%s/temporary%zu.o", folder, link->temporaries++)
                     : format("%s/%s", folder, name);
    return mkdir(folder, 0700) == 0 && keep_file(real, kept) ? kept : NULL;
}

static char *find_library(const Link *link, const char *name)
{
    for (char **folder = link->search.at; folder && *folder; folder++) {
        char *shared = format("%s/lib%s.so", *folder, name);
        char *path = *name == ':' ? format("%s/%s", *folder, name + 1)
                     : !link->wants_static && is_regular(shared)
                         ? shared
                         : format("%s/lib%s.a", *folder, name);
        if (is_regular(path))
            return path;
    }
    return NULL;
}

static const char *repeatable_word(Link *link, const char *word)
{
    if (is(word, "-Bstatic") || is(word, "-static") || is(word, "-Bdynamic"))
        link->wants_static = !is(word, "-Bdynamic");
    if (after(word, "-plugin-opt=-fresolution="))
        return format("-plugin-opt=-fresolution=%s/resolution", link->folder);
    if (after(word, "-plugin"))
        return word;
    const char *equals = *word == '-' ? strchr(word, '=') : NULL, *library = after(word, "-l");
    const char *path = library ? find_library(link, library) : equals ? equals + 1 : word;
    const char *kept = path && *path != '-' ? kept_input(link, path) : NULL;
    if (kept && equals && !library)
        return format("%.*s%s", (int)(equals + 1 - word), word, kept);
    return kept ? kept : word;
}

/* How many words to leave out here: those that name outputs, or strip the symbols. */
static int words_to_drop(char *const *word)
{
    static const char *const outputs[] = {"-o", "-Map", "--Map", "--dependency-file"};
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        const char *rest = after(*word, outputs[i]);
        if (rest && (*rest == '=' || (!*rest && word[1])))
            return *rest ? 1 : 2;
    }
    return is(*word, "-s") || is(*word, "--strip-all");
}

static void collect_arguments(Link *link, const Words *words)
{
    for (char **word = words->at; *word; word++) {
        if (after(*word, "-L") && ((*word)[2] || word[1]))
            words_add(&link->search, (*word)[2] ? *word + 2 : word[1]);
        if (is(*word, "-o") && word[1])
            link->output = word[1];
    }
    for (char **word = words->at; *word;) {
        int dropped = words_to_drop(word);
        if (!dropped)
            words_add(&link->arguments, repeatable_word(link, *word));
        word += dropped ? dropped : 1;
    }
}

static void record_link(Link *link, const char *linker, const Words *words)
{
    words_add(&link->arguments, linker);
    collect_arguments(link, words);
    if (!is_regular(link->output) ||
        !keep_file(link->output, format("%s/" LINK_OUTPUT, link->folder)))
        return;
    Words facts = {0}, environment = {0};
    words_add_all(&facts, (char *[]){getcwd(NULL, 0), realpath(link->output, NULL),
                                     getenv("WHYSLOWER_COMPILER"), NULL});
    static const char *const names[] = {"LD_LIBRARY_PATH", "LD_RUN_PATH", "WHYSLOWER_LINK"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        words_add(&environment, value ? format("%s=%s", names[i], value) : names[i]);
    }
    const char *record = format("%s/" LINK_RECORD, link->folder);
    journal_append(record, &facts);
    journal_append(record, &environment);
    journal_append(record, &link->arguments);
}

/* GCC's plugin names the program that generates code at link time. Standing in for it lets later
 * links reuse that code. */
static void divert_lto(char **words)
{
    for (; words && *words; words++) {
        const char *program = after(*words, "-plugin-opt=");
        if (program && ends_with(program, "/lto-wrapper")) {
            setenv("WHYSLOWER_LTO_WRAPPER", program, 1);
            *words = format("-plugin-opt=%s/lto-wrapper", in_folder(WRAP_LTO));
        }
    }
}

int act_as_linker(char *const *arguments)
{
    const char *linker = getenv("WHYSLOWER_LINKER");
    Link link = {.folder = in_folder(WRAP_LINKS "/XXXXXX"),
                 .ours = format("%s/", dirname(in_folder(NULL))),
                 .output = "a.out"};
    if (!linker || !mkdtemp(link.folder))
        die("cannot record a link");
    setenv("WHYSLOWER_LINK", link.folder, 1);
    Words command = {0};
    words_add(&command, linker);
    words_add_all(&command, arguments);
    divert_lto(command.at);
    Words words = words_expanded(command.at + 1);
    int status = run(command.at, NULL);
    if (status == 0 && words.count > 0)
        record_link(&link, linker, &words);
    return status;
}

/* The plugin links the files that we print, and then deletes them. */
int act_as_lto_wrapper(char **argv)
{
    const char *folder = getenv("WHYSLOWER_LINK");
    if (!is_regular(format("%s/lto0", folder))) {
        char *objects;
        argv[0] = getenv("WHYSLOWER_LTO_WRAPPER");
        int status = argv[0] ? run(argv, &objects) : 1, count = 0;
        if (status != 0)
            return status;
        fputs(objects, stdout);
        for (char *object = strtok(objects, "\n"); object; object = strtok(NULL, "\n"))
            if (!keep_file(object, format("%s/lto%d", folder, count++)))
                die(object);
        return 0;
    }
    char *kept;
    for (int i = 0; is_regular(kept = format("%s/lto%d", folder, i)); i++) {
        char *object = format("%s/lto%d.o", getenv("TMPDIR"), i);
        if (!is_regular(object) && !keep_file(kept, object))
            die(object);
        puts(object);
    }
    return 0;
}
