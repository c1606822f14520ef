#include "cli/terminal.h"

#include "base/progress.h"
#include "report/screen.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Files and pipes get unwrapped lines, which suit grep. */
enum { UNLIMITED_WIDTH = 100000, USUAL_WIDTH = 80 };

static int output_fd = STDOUT_FILENO;

static guint width_of(int fd)
{
    guint64 columns;
    const char *setting = g_getenv("COLUMNS");
    if (setting && g_ascii_string_to_unsigned(setting, 10, 1, UNLIMITED_WIDTH, &columns, NULL))
        return columns;
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0)
        return UNLIMITED_WIDTH;
    return size.ws_col ? size.ws_col : USUAL_WIDTH;
}

static bool is_capable_terminal(int fd)
{
    return isatty(fd) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

TerminalStyle terminal_style(const char *style)
{
    const char *no_color = g_getenv("NO_COLOR");
    bool asked = g_str_equal(style, "full") || g_str_equal(style, "color");
    bool fitting = g_str_equal(style, "auto") && is_capable_terminal(STDOUT_FILENO) &&
                   !(no_color && *no_color);
    return (TerminalStyle){width_of(STDOUT_FILENO), asked || fitting};
}

/* Lines are cut to the width, because the cursor could not find its way back over wrapped ones. */
static void draw_progress(const char *text)
{
    static guint lines_drawn;
    if (!text && lines_drawn == 0)
        return;
    g_autoptr(GString) frame = g_string_new("\r");
    if (lines_drawn > 0)
        g_string_append_printf(frame, "\033[%uA", lines_drawn);
    g_string_append(frame, "\033[J");
    g_autofree char *printable = text_printable(text ? text : "");
    g_auto(GStrv) lines = g_strsplit(printable, "\n", -1);
    Screen screen = {frame, {width_of(STDERR_FILENO)}};
    for (lines_drawn = 0; lines[lines_drawn]; lines_drawn++) {
        const char *line = lines[lines_drawn];
        screen_field(&screen, "", line, MIN(text_width(line), screen.style.width - 1), false);
        screen_end_line(&screen);
    }
    fputs(frame->str, stderr);
}

void terminal_start_progress(const char *style)
{
    static const char *const live[] = {"auto", "full", "nocolor", NULL};
    if (g_strv_contains(live, style) && is_capable_terminal(STDERR_FILENO))
        progress_set_handler(draw_progress);
}

bool terminal_reserve_standard_output(GError **error)
{
    output_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return (output_fd >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) ||
           fail_errno(error, "cannot write to standard output");
}

void terminal_restore_standard_output(void)
{
    dup2(output_fd, STDOUT_FILENO);
}

bool terminal_write(const GString *text, GError **error)
{
    progress_clear();
    for (size_t done = 0; done < text->len;) {
        ssize_t size = write(output_fd, text->str + done, text->len - done);
        if (size >= 0)
            done += (size_t)size;
        else if (errno == EAGAIN) /* Node and ssh leave the pipes that they share non-blocking */
            poll(&(struct pollfd){output_fd, POLLOUT}, 1, -1);
        else /* a reader that has seen enough, as `head` has, is no failure */
            return errno == EPIPE || fail_errno(error, "cannot write to standard output");
    }
    return true;
}

void terminal_print_error(const char *message)
{
    progress_clear();
    g_autofree char *printable = text_printable(message);
    fprintf(stderr, "whyslower: %s\n", printable);
}
