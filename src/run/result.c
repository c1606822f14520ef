#include "run/result.h"

#include <math.h>
#include <sys/wait.h>

enum { TAIL_LINES = 10, MAX_PATHS = 4096 };

void launch_result_clear(LaunchResult *result)
{
    if (result->output)
        g_string_free(result->output, true);
    if (result->channel)
        g_string_free(result->channel, true);
    g_free(result->error_tail);
    g_strfreev(result->code_files);
    g_strfreev(result->unplaced);
    *result = (LaunchResult){0};
}

static void capture(GString *text, Cursor payload, Room *room)
{
    if (!text)
        return;
    size_t free_bytes = room->bytes - text->len;
    room->overflowed |= payload.size > free_bytes;
    g_string_append_len(text, (const char *)payload.data, MIN(payload.size, free_bytes));
}

static void add_path(GStrv *paths, Cursor payload)
{
    guint count = *paths ? g_strv_length(*paths) : 0;
    if (count == MAX_PATHS)
        return;
    *paths = g_renew(char *, *paths, count + 2);
    (*paths)[count] = g_strndup((const char *)payload.data, payload.size);
    (*paths)[count + 1] = NULL;
}

bool launch_result_add(LaunchResult *result, Frame *frame, Room *room)
{
    if (frame->type == FRAME_OUTPUT)
        capture(result->output, frame->payload, room);
    else if (frame->type == FRAME_CHANNEL)
        capture(result->channel, frame->payload, room);
    else if (frame->type == FRAME_CODE_FILE)
        add_path(&result->code_files, frame->payload);
    else if (frame->type == FRAME_UNPLACED)
        add_path(&result->unplaced, frame->payload);
    else if (frame->type == FRAME_PLACED)
        result->placement_s = cursor_u64(&frame->payload) / 1e9;
    else
        return false;
    return true;
}

static double unless_negative(int64_t count)
{
    return count < 0 ? NAN : count;
}

static Observation observation_of(const RunReply *reply)
{
    int status = reply->wait_status;
    Observation observation = {
        .exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
        .leftovers = reply->leftovers,
        .stolen_s = unless_negative(reply->stolen_ns) / 1e9,
        .values =
            {
                [METRIC_WALL] = reply->wall_ns / 1e9,
                [METRIC_CPU] = ((double)reply->user_ns + reply->system_ns) / 1e9,
                [METRIC_USER] = reply->user_ns / 1e9,
                [METRIC_SYSTEM] = reply->system_ns / 1e9,
                [METRIC_MEMORY] = reply->peak_bytes,
                [METRIC_FAULTS] = reply->faults,
                [METRIC_SWITCHES] = reply->switches,
            },
    };
    for (int i = 0; i < COUNTER_COUNT; i++)
        observation.values[METRIC_INSTRUCTIONS + i] = unless_negative(reply->counters[i]);
    return observation;
}

static char *last_lines(Cursor text)
{
    g_autofree char *valid =
        g_utf8_make_valid((const char *)text.data + text.offset, cursor_left(&text));
    const char *start = g_strchomp(valid) + strlen(valid);
    for (int lines = 0; start > valid && (start[-1] != '\n' || ++lines < TAIL_LINES);)
        start--;
    return g_strdup(start);
}

bool launch_result_end(LaunchResult *result, Frame *frame, RunReply *reply)
{
    const void *bytes = cursor_bytes(&frame->payload, sizeof *reply);
    if (!bytes)
        return false;
    memcpy(reply, bytes, sizeof *reply);
    result->observation = observation_of(reply);
    result->signal = WIFSIGNALED(reply->wait_status) ? WTERMSIG(reply->wait_status) : 0;
    result->unqueued_s = unless_negative(reply->unqueued_ns) / 1e9;
    result->timed_out = reply->timed_out;
    result->suspended = reply->suspended;
    g_free(result->error_tail);
    result->error_tail = last_lines(frame->payload);
    return true;
}

static char *describe_end(const LaunchResult *result)
{
    if (result->timed_out)
        return g_strdup("timed out");
    if (result->signal)
        return g_strdup_printf("was killed by signal %d (%s)", result->signal,
                               g_strsignal(result->signal));
    return g_strdup_printf("exited with status %d", result->observation.exit_code);
}

bool launch_result_check(const LaunchResult *result, GError **error)
{
    if (!result->timed_out && result->observation.exit_code == 0)
        return true;
    g_autofree char *end = describe_end(result);
    if (!result->error_tail || !*result->error_tail)
        return fail(error, "%s", end);
    g_autoptr(GString) tail = g_string_new(result->error_tail);
    g_string_replace(tail, "\n", "\n  ", 0);
    return fail(error, "%s. Its standard error ends:\n  %s", end, tail->str);
}
