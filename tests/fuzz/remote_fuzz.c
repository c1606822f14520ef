/* Everything that we read from the far end of --via: its greeting, then the launcher's frames. */
#include "run/courier.h"
#include "run/launcher.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A far end that says `greeting`, then `data`, whatever it is told. */
static Via *far_end_saying(const char *greeting, const uint8_t *data, size_t size)
{
    Via *via = g_new(Via, 1);
    *via = (Via){.to_fd = open("/dev/null", O_WRONLY), .from_fd = memfd_create("far", 0)};
    if (write(via->from_fd, greeting, strlen(greeting)) < 0 || write(via->from_fd, data, size) < 0)
        abort();
    lseek(via->from_fd, 0, SEEK_SET);
    return via;
}

static void read_greeting(const uint8_t *data, size_t size)
{
    g_autoptr(Via) via = far_end_saying("whyslower-via folder /f\nwhyslower-via ", data, size);
    g_autoptr(GError) error = NULL;
    if (!via_handshake(via, 0, &error))
        g_assert_nonnull(error);
}

static void read_runs(const uint8_t *data, size_t size)
{
    g_autoptr(Via) via = far_end_saying("", data, size);
    g_autoptr(Launcher) launcher = launcher_adopt(dup(via->to_fd), dup(via->from_fd));
    char *const argv[] = {"program", NULL};
    Launch launch = {.argv = argv, .output = OUTPUT_CAPTURE, .capture_channel = true};
    for (bool ran = true; ran;) {
        g_auto(LaunchResult) result = {0};
        ran = launcher_run(launcher, &launch, &result, NULL);
        if (ran)
            launch_result_check(&result, NULL);
    }
    g_auto(LaunchResult) placed = {0};
    launcher_place(launcher, argv, &placed, NULL);
}

static void read_file_replies(const uint8_t *data, size_t size)
{
    g_autoptr(Via) via = far_end_saying("", data, size);
    via->folder = g_strdup("/f");
    g_autoptr(Courier) courier = courier_new(via);
    courier_compare(courier, "/");
    courier_flush(courier, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_greeting(data, size);
    read_runs(data, size);
    read_file_replies(data, size);
    return 0;
}
