#include "jit/mender.h"

#include "base/files.h"
#include "jit/readers.h"

#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { LEAST_PAUSE_US = 3000, PAUSE_PER_WORK = 5 };

struct Mender {
    char *folder;
    GThread *thread;
    GAsyncQueue *stop;
};

static bool is_blank(const guint8 *bytes, size_t size)
{
    return size > 0 && bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

void jit_log_drop_blanks(JitLog *log)
{
    for (guint i = 0; i < log->codes->len; i++) {
        JitCode *code = log->codes->pdata[i];
        if (code->bytes && is_blank(code->bytes, code->size))
            code->bytes = NULL;
    }
}

/* The code as it lies in its process, or NULL. It is read twice, since it may be half written. */
static guint8 *live_bytes(const JitCode *code)
{
    g_autofree guint8 *bytes = g_malloc(2 * code->size);
    struct iovec remote = {(void *)code->address, code->size};
    for (guint i = 0; i < 2; i++) {
        struct iovec local = {bytes + i * code->size, code->size};
        if (process_vm_readv(code->pid, &local, 1, &remote, 1, 0) != (ssize_t)code->size)
            return NULL;
    }
    bool whole = !is_blank(bytes, code->size) && memcmp(bytes, bytes + code->size, code->size) == 0;
    return whole ? g_steal_pointer(&bytes) : NULL;
}

/* What cannot be mended now stays blank, and is tried again in the next round. */
static void mend_file(const char *path)
{
    g_autoptr(GBytes) file = file_read(path, JIT_LOG_LIMIT, NULL);
    g_autoptr(JitLog) log = jit_log_new();
    int fd = file && jitdump_read(log, file, NULL) ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    const guint8 *start = g_bytes_get_data(file, NULL);
    for (guint i = 0; i < log->codes->len; i++) {
        const JitCode *code = log->codes->pdata[i];
        g_autofree guint8 *bytes =
            code->bytes && is_blank(code->bytes, code->size) ? live_bytes(code) : NULL;
        if (bytes && pwrite(fd, bytes, code->size, code->bytes - start) < 0)
            break;
    }
    close(fd);
}

static void *watch(void *data)
{
    Mender *mender = data;
    for (gint64 pause_us = LEAST_PAUSE_US; !g_async_queue_timeout_pop(mender->stop, pause_us);) {
        gint64 start_us = g_get_monotonic_time();
        g_autoptr(GPtrArray) names = tree_list(mender->folder, NULL);
        for (guint i = 0; names && i < names->len; i++) {
            g_autofree char *path = g_build_filename(mender->folder, names->pdata[i], NULL);
            mend_file(path);
        }
        pause_us = MAX(LEAST_PAUSE_US, PAUSE_PER_WORK * (g_get_monotonic_time() - start_us));
    }
    return NULL;
}

Mender *mender_start(const char *folder)
{
    Mender *mender = g_new(Mender, 1);
    *mender = (Mender){g_strdup(folder), NULL, g_async_queue_new()};
    mender->thread = g_thread_new("mender", watch, mender);
    return mender;
}

void mender_stop(Mender *mender)
{
    g_async_queue_push(mender->stop, mender);
    g_thread_join(mender->thread);
    g_async_queue_unref(mender->stop);
    g_free(mender->folder);
    g_free(mender);
}
