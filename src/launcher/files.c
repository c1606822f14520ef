#include "launcher/files.h"

#include "launcher/clock.h"
#include "launcher/wire.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int store_errno;

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

static bool write_at(int fd, const char *data, size_t size, off_t offset)
{
    for (ssize_t written; size > 0; data += written, size -= written, offset += written)
        if ((written = pwrite(fd, data, size, offset)) < 0)
            return false;
    return true;
}

/* The time of change is kept, for the sake of make and of caches such as Python's. */
static bool store_part(const char *path, const StoreRequest *request, const char *data, size_t size)
{
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (request->offset ? 0 : O_TRUNC);
    int fd = open(path, flags, (request->mode & S_IRWXU) | S_IRUSR | S_IWUSR);
    if (fd < 0)
        return false;
    struct timespec modified = {request->modified_ns / NS_PER_S, request->modified_ns % NS_PER_S};
    bool written = write_at(fd, data, size, (off_t)request->offset);
    if (written)
        futimens(fd, (struct timespec[]){modified, modified});
    return close(fd) == 0 && written;
}

static bool create(const char *path, const StoreRequest *request, const char *data, size_t size)
{
    if (S_ISDIR(request->mode))
        return mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
    if (S_ISLNK(request->mode))
        return symlink(data, path) == 0 || errno == EEXIST;
    return store_part(path, request, data, size);
}

static void store(char *payload, size_t size)
{
    StoreRequest request;
    memcpy(&request, payload, sizeof request);
    char *path = payload + sizeof request;
    const char *data = path + strlen(path) + 1;
    size -= data - payload;
    if (store_errno || create(path, &request, data, size))
        return;
    make_parents(path);
    if (!create(path, &request, data, size))
        store_errno = errno;
}

/* Opening, unlike stat(), makes NFS ask the server. */
static void inspect(const char *path)
{
    InspectReply reply = {.store_errno = store_errno};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0) {
        reply.inode = status.st_ino;
        reply.size = status.st_size;
        reply.modified_ns = status.st_mtim.tv_sec * NS_PER_S + status.st_mtim.tv_nsec;
    }
    if (fd >= 0)
        close(fd);
    wire_send((FrameType)FRAME_INSPECTED, &reply, sizeof reply);
}

void files_serve(const FrameHeader *header, char *payload)
{
    if (header->type == FRAME_STORE)
        store(payload, header->size);
    else if (header->type == FRAME_INSPECT)
        inspect(payload);
}
