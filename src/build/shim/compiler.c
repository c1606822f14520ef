/* Runs the real compiler with our flags, and records what it compiled and read. */
#include "build/shim/shim.h"

#include <sys/mman.h>
#include <unistd.h>

/* What a command line asks for. */
typedef struct {
    bool has_source, has_input;
    bool stops_early;      /* before the link */
    bool makes_no_code;    /* it only preprocesses or checks */
    const char *rule_file; /* where -MD writes, or NULL */
    const char *linker;    /* a name or a path */
    Words search;          /* the options that decide where the linker is found */
} Request;

static void read_linker_option(Request *request, char *const *word)
{
    const char *value;
    if ((value = after(*word, "--ld-path=")))
        request->linker = value;
    else if ((value = after(*word, "-fuse-ld=")) && *value && !is(value, "ld"))
        request->linker = strchr(value, '/') ? value : format("ld.%s", value);
    if (after(*word, "-B") || after(*word, "--target=") || is(*word, "-target"))
        words_add(&request->search, *word);
    if ((is(*word, "-B") || is(*word, "-target")) && word[1])
        words_add(&request->search, word[1]);
}

static const char *rule_file_of(const Words *words)
{
    const char *named = NULL, *output = NULL, *source = NULL, *value;
    bool asked = false;
    for (char **word = words->at; word && *word; word++) {
        asked |= is(*word, "-MD") || is(*word, "-MMD");
        if ((value = after(*word, "-Wp,-MD,")) || (value = after(*word, "-Wp,-MMD,")))
            return strndup(value, strcspn(value, ","));
        if ((value = after(*word, "-MF")))
            named = *value ? value : word[1];
        else if ((value = after(*word, "-o")))
            output = *value ? value : word[1];
        else if (is_source_name(*word))
            source = basename(*word);
    }
    const char *stem = output ? output : source;
    if (!asked || named || !stem)
        return asked ? named : NULL;
    const char *dot = strrchr(basename(stem), '.');
    return format("%.*s.d", (int)(dot ? (size_t)(dot - stem) : strlen(stem)), stem);
}

static Request read_request(const Words *words)
{
    Request request = {.linker = "ld", .rule_file = rule_file_of(words)};
    for (char **word = words->at; word && *word; word++) {
        request.has_source |= is_source_name(*word);
        request.has_input |= is(*word, "-") || (**word != '-' && access(*word, F_OK) == 0);
        request.stops_early |= is(*word, "-c") || is(*word, "-S");
        request.makes_no_code |= is(*word, "-E") || is(*word, "-M") || is(*word, "-MM") ||
                                 is(*word, "-fsyntax-only") || after(*word, "-print-") ||
                                 after(*word, "--print-") || is(*word, "-###");
        read_linker_option(&request, word);
    }
    return request;
}

static char *locate_linker(const char *compiler, const Request *request)
{
    if (strchr(request->linker, '/'))
        return absolute(request->linker);
    Words question = {0};
    words_add(&question, compiler);
    words_add_all(&question, request->search.at);
    words_add(&question, format("-print-prog-name=%s", request->linker));
    char *answer;
    if (run(question.at, &answer) != 0)
        return NULL;
    answer[strcspn(answer, "\n")] = 0;
    return *answer ? find_program(answer) : NULL;
}

/* Returns the option that makes the compiler call the shim as its linker, or NULL. */
static char *divert_link(const char *compiler, const Request *request)
{
    char *stand_ins = in_folder(WRAP_LINKERS);
    if (request->stops_early || access(stand_ins, F_OK) != 0)
        return NULL;
    char *linker = locate_linker(compiler, request);
    if (!linker)
        return NULL;
    setenv("WHYSLOWER_LINKER", linker, 1);
    setenv("WHYSLOWER_COMPILER", compiler, 1);
    return format(strchr(request->linker, '/') ? "--ld-path=%s/ld" : "-B%s/", stand_ins);
}

/* Through the environment, so that the command line stays the project's own. */
static char *ask_for_headers(bool is_clang)
{
    char *list = format("/proc/self/fd/%d", memfd_create("headers", 0));
    if (is_clang) {
        setenv("CC_PRINT_HEADERS", "1", 1);
        setenv("CC_PRINT_HEADERS_FILE", list, 1);
    } else {
        setenv("SUNPRO_DEPENDENCIES", list, 0);
    }
    return list;
}

static void record_compile(const char *compiler, bool is_clang, const Words *arguments)
{
    Words record = {0};
    words_add_all(&record,
                  (char *[]){getcwd(NULL, 0), (char *)compiler, is_clang ? "clang" : "gcc", NULL});
    words_add_all(&record, arguments->at);
    journal_append(in_folder(WRAP_COMPILES), &record);
}

static bool names_clang(const char *compiler)
{
    const char *real = realpath(compiler, NULL);
    return strstr(basename(compiler), "clang") || (real && strstr(basename(real), "clang"));
}

int act_as_compiler(const char *compiler, char *const *arguments)
{
    bool is_clang = names_clang(compiler);
    size_t size = 0;
    const char *flags = read_file(in_folder(is_clang ? WRAP_CLANG_FLAGS : WRAP_GCC_FLAGS), &size);
    Words expanded = words_expanded(arguments), command = {0};
    Request request = read_request(&expanded);
    bool concerns_us = flags && request.has_input && !request.makes_no_code;
    char *diversion = concerns_us ? divert_link(compiler, &request) : NULL;

    /* The first -B wins, and the last --ld-path. */
    words_add(&command, compiler);
    if (diversion && after(diversion, "-B"))
        words_add(&command, diversion);
    words_add_all(&command, arguments);
    if (!concerns_us) {
        execvp(compiler, command.at);
        die(compiler);
    }
    if (diversion && !after(diversion, "-B"))
        words_add(&command, diversion);
    if (is_clang && size > 0)
        words_add(&command, "-Qunused-arguments");
    for (const char *flag = flags; flag < flags + size; flag += strlen(flag) + 1)
        words_add(&command, flag);

    const char *headers = ask_for_headers(is_clang);
    int status = run(command.at, NULL);
    if (status != 0 || !request.has_source)
        return status;
    record_compile(compiler, is_clang, &expanded);
    const char *text =
        read_file(!is_clang && request.rule_file ? request.rule_file : headers, NULL);
    if (text)
        note_read(is_clang ? READS_LINES : READS_MAKE_RULE, text);
    return 0;
}
