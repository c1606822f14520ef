#include "study/outputs.h"

#include <string.h>

enum { SHOWN_BYTES = 100 };

/* Whether the word only chooses the code that runs. */
static bool chooses_code(const char *word, const Subject *subject)
{
    if (g_str_has_prefix(word, "LD_"))
        return true;
    bool elsewhere = subject->directory && !g_path_is_absolute(word);
    g_autofree char *path = g_build_filename(elsewhere ? subject->directory : "", word, NULL);
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

static void append_inputs(GString *inputs, const Subject *subject, char *const *texts)
{
    for (; texts && *texts; texts++) {
        if (chooses_code(*texts, subject))
            continue;
        g_auto(GStrv) words = g_strsplit_set(*texts, " \t\n'\"", -1); /* a shell's command line */
        for (char **word = words; *word; word++)
            if (**word && !chooses_code(*word, subject))
                g_string_append_printf(inputs, "%s\n", *word);
    }
}

static char *inputs_of(const Subject *subject)
{
    GString *inputs = g_string_new(subject->recipe->input);
    append_inputs(inputs, subject, subject->argv + 1);
    append_inputs(inputs, subject, subject->recipe->env);
    return g_string_free(inputs, false);
}

bool inputs_differ(const Subject *before, const Subject *after)
{
    g_autofree char *first = inputs_of(before), *second = inputs_of(after);
    return !g_str_equal(first, second);
}

/* What is left of a run's output. */
typedef struct {
    const char *start, *end;
} Text;

static Text text_of(const LaunchResult *result)
{
    const GString *output = result->output;
    return output ? (Text){output->str, output->str + output->len} : (Text){"", ""};
}

/* With its newline; empty at the end. */
static Text take_line(Text *text)
{
    const char *newline = memchr(text->start, '\n', (size_t)(text->end - text->start));
    Text line = {text->start, newline ? newline + 1 : text->end};
    text->start = line.end;
    return line;
}

static bool texts_equal(Text a, Text b)
{
    return a.end - a.start == b.end - b.start && !memcmp(a.start, b.start, a.end - a.start);
}

/* The part of each line around where they first differ. Binary output is not shown. */
static void quote_lines(Outputs *outputs, const Text lines[2])
{
    ptrdiff_t same = 0, shorter = MIN(lines[0].end - lines[0].start, lines[1].end - lines[1].start);
    while (same < shorter && lines[0].start[same] == lines[1].start[same])
        same++;
    for (guint side = 0; side < 2; side++) {
        const char *start = lines[side].start + MAX(0, same - SHOWN_BYTES / 2);
        outputs->binary |=
            !g_utf8_validate(lines[side].start, lines[side].end - lines[side].start, NULL);
        if (lines[side].start < lines[side].end)
            outputs->lines[side] =
                g_strchomp(g_utf8_make_valid(start, MIN(lines[side].end - start, SHOWN_BYTES)));
    }
}

/* Lines that a side does not repeat, such as its own timings, say nothing. */
static void find_steady_difference(Outputs *outputs, LaunchResult runs[2][2])
{
    Text texts[2][2], lines[2][2];
    for (guint i = 0; i < 4; i++)
        texts[i / 2][i % 2] = text_of(&runs[i / 2][i % 2]);
    outputs->word = OUTPUTS_VARY;
    for (guint number = 1;
         texts[0][0].start < texts[0][0].end || texts[0][1].start < texts[0][1].end; number++) {
        for (guint i = 0; i < 4; i++)
            lines[i / 2][i % 2] = take_line(&texts[i / 2][i % 2]);
        if (texts_equal(lines[0][0], lines[1][0]) && texts_equal(lines[0][1], lines[1][1]) &&
            !texts_equal(lines[0][0], lines[0][1])) {
            outputs->word = OUTPUTS_DIFFER;
            outputs->line = number;
            quote_lines(outputs, lines[0]);
            return;
        }
    }
}

static bool capture_both(const Lab *lab, Subject *const subjects[2], LaunchResult runs[2],
                         GError **error)
{
    Conditions conditions = {.capture = true, .start_will_do = true};
    return lab->sampler->run(lab->sampler, subjects[0], &conditions, &runs[0], error) &&
           lab->sampler->run(lab->sampler, subjects[1], &conditions, &runs[1], error);
}

Outputs *outputs_compare(const Lab *lab, Subject *const subjects[2], GError **error)
{
    LaunchResult runs[2][2] = {0}; /* by round, then side */
    g_autoptr(Outputs) outputs = g_new0(Outputs, 1);
    bool ran = capture_both(lab, subjects, runs[0], error);
    if (ran && !texts_equal(text_of(&runs[0][0]), text_of(&runs[0][1]))) {
        ran = capture_both(lab, subjects, runs[1], error);
        find_steady_difference(outputs, runs);
    }
    for (guint side = 0; side < 2; side++)
        outputs->exit_codes[side] = runs[0][side].observation.exit_code;
    outputs->printed = g_steal_pointer(&runs[0][1].output);
    for (guint i = 0; i < 4; i++)
        launch_result_clear(&runs[i / 2][i % 2]);
    return ran ? g_steal_pointer(&outputs) : NULL;
}

void outputs_free(Outputs *outputs)
{
    g_free(outputs->lines[0]);
    g_free(outputs->lines[1]);
    if (outputs->printed)
        g_string_free(outputs->printed, true);
    g_free(outputs);
}
