/* Runs the real compiler with our flags, and records what it compiled. */
#include "build/shim/shim.h"

#include <unistd.h>

/* What a command line asks for. */
typedef struct {
    bool has_source, has_input;
    bool stops_early;   /* before the link */
    bool makes_no_code; /* it only preprocesses or checks */
    const char *linker; /* a name or a path */
    Words search;       /* the options that decide where the linker is found */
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

static Request read_request(const Words *words)
{
    Request request = {.linker = "ld"};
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

    int status = run(command.at, NULL);
    if (status == 0 && request.has_source)
        record_compile(compiler, is_clang, &expanded);
    return status;
}
