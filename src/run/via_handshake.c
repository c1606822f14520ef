/* Our half of the exchange with far_end.sh, whose lines are `whyslower-via KEY VALUE`. */
#include "base/embedded.h"
#include "base/interrupt.h"
#include "run/via.h"
#include <errno.h>
#include <poll.h>
#include <sys/utsname.h>
#include <unistd.h>

EMBEDDED_DECLARE(far_end);
EMBEDDED_DECLARE(launcher);

enum { GREETING_LIMIT = 1 << 16 };

static const char mark[] = "whyslower-via ";

typedef struct {
    Via *via;
    int patience_ms; /* for the first byte; -1 is for ever */
    size_t received;
    GString *line;
    char *stray; /* the last line that was not ours, such as a login message */
} Exchange;

static bool refuse_hang_up(const Exchange *exchange, GError **error)
{
    g_autofree char *quoted =
        exchange->stray ? g_strdup_printf(" Its last output was: %.200s", exchange->stray) : NULL;
    return interrupt_check(error) &&
           fail(error,
                "it ended before a shell answered. It must run the command that follows it and "
                "pass standard input on, as `ssh HOST`, `srun` and `docker exec -i NAME` do.%s",
                quoted ? quoted : "");
}

/* A byte at a time, since the launcher's frames follow. */
static bool read_line(Exchange *exchange, GError **error)
{
    g_string_truncate(exchange->line, 0);
    for (char c = 0; c != '\n'; g_string_append_c(exchange->line, c)) {
        struct pollfd watches[] = {{exchange->via->from_fd, POLLIN, 0},
                                   {interrupt_fd(), POLLIN, 0}};
        if (!TEMP_FAILURE_RETRY(
                poll(watches, 2, exchange->received ? -1 : exchange->patience_ms))) {
            g_set_error(error, VIA_TOO_SLOW, WS_ERROR_FAILED, "no answer came in time");
            return false;
        }
        if (!interrupt_check(error))
            return false;
        if (TEMP_FAILURE_RETRY(read(exchange->via->from_fd, &c, 1)) != 1)
            return refuse_hang_up(exchange, error);
        if (++exchange->received > GREETING_LIMIT)
            return fail(error, "it prints a lot, but no shell answers");
    }
    g_strchomp(exchange->line->str);
    return true;
}

static void keep(char **field, const char *value)
{
    g_free(*field);
    *field = *value ? g_utf8_make_valid(value, -1) : NULL;
}

static bool take_fact(Via *via, const char *key, const char *value, GError **error)
{
    if (g_str_equal(key, "error"))
        return fail(error, "%s", value);
    if (g_str_equal(key, "system") && !g_str_equal(value, "Linux"))
        return fail(error, "the far end runs %s, and measuring needs Linux", value);
    if (g_str_equal(key, "folder") && via->folder)
        return fail(error, "several shells answer; ask for one task, as with `srun -n 1`");
    if (g_str_equal(key, "folder"))
        keep(&via->folder, value);
    else if (g_str_equal(key, "architecture"))
        keep(&via->architecture, value);
    else if (g_str_equal(key, "kernel"))
        keep(&via->kernel, value);
    else if (g_str_equal(key, "cpu"))
        keep(&via->cpu, value);
    else if (g_str_equal(key, "cpus"))
        via->cpus = (guint)g_ascii_strtoull(value, NULL, 10);
    return true;
}

static bool read_until(Exchange *exchange, const char *last, GError **error)
{
    while (read_line(exchange, error)) {
        const char *line = exchange->line->str, *found = strstr(line, mark);
        if (found && found != line && g_str_has_suffix(line, "ready"))
            return fail(error,
                        "it changes the output on the way; leave out options such as --label");
        if (found != line) {
            if (*line)
                keep(&exchange->stray, line);
            continue;
        }
        g_auto(GStrv) words = g_strsplit(line + strlen(mark), " ", 2);
        if (g_strcmp0(words[0], last) == 0)
            return true;
        if (words[0] && !take_fact(exchange->via, words[0], words[1] ? words[1] : "", error))
            return false;
    }
    return false;
}

static bool check_machine(const Via *via, GError **error)
{
    struct utsname here;
    uname(&here);
    if (!via->folder || via->folder[0] != '/' || !via->architecture)
        return fail(error, "the far shell lacks `mktemp` or `uname`");
    if (!g_str_equal(via->architecture, here.machine))
        return fail(error,
                    "the far end is %s and this machine %s; run whyslower on one of its kind",
                    via->architecture, here.machine);
    return true;
}

/* A failure shows as a hang-up in the read that follows, after the far end's reason. */
static void write_fully(int fd, const char *data, size_t size)
{
    for (ssize_t written = 0; size > 0 && written >= 0; data += written, size -= written)
        written = TEMP_FAILURE_RETRY(write(fd, data, size));
}

bool via_handshake(Via *via, double patience_s, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree char *script =
        g_strdup_printf("size=%zu\n%s", EMBEDDED_SIZE(launcher), embedded_far_end);
    Exchange exchange = {
        .via = via, .patience_ms = patience_s > 0 ? (int)(patience_s * 1000) : -1, .line = line};
    write_fully(via->to_fd, script, strlen(script));
    bool ok = read_until(&exchange, "ready", error) && check_machine(via, error);
    if (ok)
        write_fully(via->to_fd, embedded_launcher, EMBEDDED_SIZE(launcher));
    ok = ok && read_until(&exchange, "started", error);
    g_free(exchange.stray);
    return ok;
}
