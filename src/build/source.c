#include "build/source.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "build/disk.h"
#include "build/git.h"
#include "build/listing.h"
#include "build/revision.h"
#include "build/symlinks.h"
#include "build/toolchain.h"
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

void source_free(Source *source)
{
    if (!source)
        return;
    g_free(source->root);
    g_free(source->prefix);
    g_free(source->commit);
    g_free(source->digest);
    g_free(source->kept);
    g_clear_pointer(&source->files, g_ptr_array_unref);
    g_ptr_array_unref(source->absent);
    g_free(source);
}

static bool is_compiled(const char *start, size_t size)
{
    return size >= 7 && (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "BC\300\336", 4) == 0 ||
                         memcmp(start, "!<arch>", 7) == 0 || memcmp(start, "!<thin>", 7) == 0);
}

/* With `digest` hashes a file, and with `to` copies it. Compiled files are made to look older than
 * any source, so that make rebuilds those that it has a rule for. */
static bool take_file(const char *from, const struct stat *status, const char *to,
                      GChecksum *digest, GError **error)
{
    g_autoptr(FILE) in = fopen(from, "re");
    if (!in)
        return fail_errno(error, "cannot read %s", from);
    g_autoptr(FILE) out = to ? fopen(to, "we") : NULL;
    if (to && !out)
        return fail_errno(error, "cannot write %s", to);
    struct timespec times[2] = {status->st_atim, status->st_mtim};
    char chunk[1 << 16];
    for (size_t size, total = 0; (size = fread(chunk, 1, sizeof chunk, in)) > 0; total += size) {
        if (total == 0 && is_compiled(chunk, size))
            times[1] = (struct timespec){.tv_sec = 1000000000};
        if (digest)
            g_checksum_update(digest, (guchar *)chunk, size);
        if (out && fwrite(chunk, 1, size, out) != size)
            return fail_errno(error, "cannot write %s", to);
    }
    if (ferror(in))
        return fail_errno(error, "cannot read %s", from);
    return !out ||
           (fflush(out) == 0 && fchmod(fileno(out), (status->st_mode & 0777) | S_IWUSR) == 0 &&
            futimens(fileno(out), times) == 0) ||
           fail_errno(error, "cannot write %s", to);
}

static bool take_entry(const char *from, const char *to, bool hashed, GChecksum *digest,
                       GError **error)
{
    struct stat status;
    if (lstat(from, &status) != 0)
        return fail_errno(error, "cannot read %s", from);
    g_autofree char *parent = to ? g_path_get_dirname(to) : NULL;
    if (to && !disk_make_folder(parent, error))
        return false;
    g_autofree char *facts =
        g_strdup_printf("%o %lld", status.st_mode & (S_IFMT | S_IXUSR), (long long)status.st_size);
    digest_add(digest, facts);
    if (!S_ISLNK(status.st_mode))
        return take_file(from, &status, to, hashed ? digest : NULL, error);
    g_autofree char *target = g_file_read_link(from, error);
    digest_add(digest, target);
    return target && (!to || symlink(target, to) == 0 || fail_errno(error, "cannot make %s", to));
}

/* The digest of a directory's files, which are also copied if `copy` is given. Once they are kept
 * they cannot change, and it leaves out their content. */
static char *take_files(const Source *source, const char *copy, GError **error)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
    for (guint i = 0; i < source->files->len; i++) {
        const char *name = source->files->pdata[i];
        g_autofree char *from =
            g_build_filename(source->kept ? source->kept : source->root, name, NULL);
        g_autofree char *to = copy ? g_build_filename(copy, name, NULL) : NULL;
        if (progress_due())
            progress_show("%s %s: file %u of %u", copy ? "Copying" : "Reading", source->root, i + 1,
                          source->files->len);
        digest_add(digest, name);
        if (!interrupt_check(error) || !take_entry(from, to, !source->kept, digest, error))
            return NULL;
    }
    return g_strdup(g_checksum_get_string(digest));
}

/* The top of the worktree around `folder`, and the way from there to it. */
static bool locate(const char *folder, char **root, char **prefix)
{
    g_autofree char *answer =
        git_output(folder, NULL, "rev-parse", "--show-toplevel", "--show-prefix", NULL);
    char *newline = answer ? strchr(answer, '\n') : NULL;
    if (!newline)
        return false;
    *root = g_strndup(answer, newline - answer);
    *prefix = g_strdup(newline + 1);
    return true;
}

/* The same for the current folder, asking git only once. */
static bool locate_current(char **root, char **prefix)
{
    static char *known_root, *known_prefix;
    if (!known_root && !locate(NULL, &known_root, &known_prefix))
        return false;
    *root = g_strdup(known_root);
    *prefix = g_strdup(known_prefix);
    return true;
}

/* A directory stands where we stand in a revision if it is the same part of a checkout. Then the
 * whole checkout is copied, as it is for the revision. */
static bool mirrors_current_folder(const char *folder, Source *source)
{
    g_autofree char *root = NULL, *prefix = NULL, *our_root = NULL, *our_prefix = NULL;
    if (!locate(folder, &root, &prefix) || !*prefix || !locate_current(&our_root, &our_prefix) ||
        !g_str_equal(prefix, our_prefix))
        return false;
    g_autofree char *tracked = git_output(folder, NULL, "ls-files", NULL);
    if (!tracked || !*tracked)
        return false;
    source->root = g_steal_pointer(&root);
    source->prefix = g_steal_pointer(&prefix);
    return true;
}

static bool open_directory(Source *source, const char *side, GError **error)
{
    if (!mirrors_current_folder(side, source)) {
        source->root = realpath(side, NULL);
        source->prefix = g_strdup("");
    }
    if (!source->root)
        return fail_errno(error, "cannot read %s", side);
    source->files = listing_of(source->root, error);
    source->digest = source->files ? take_files(source, NULL, error) : NULL;
    return source->digest;
}

static bool refuse_side(GError **error)
{
    g_prefix_error(error, "with --build, a side is a directory or a git revision: ");
    return false;
}

static bool open_revision(Source *source, const char *side, GError **error)
{
    source->commit = git_resolve(NULL, side, error);
    if (!source->commit)
        return refuse_side(error);
    if (!locate_current(&source->root, &source->prefix)) {
        source->root = g_get_current_dir(); /* a bare repository */
        source->prefix = g_strdup("");
    }
    g_autofree char *tree = g_strconcat(source->commit, "^{tree}", NULL);
    source->digest = git_output(NULL, error, "rev-parse", tree, NULL);
    return source->digest;
}

bool source_check(const char *side, GError **error)
{
    bool is_directory = g_file_test(side, G_FILE_TEST_IS_DIR);
    if (is_directory && strchr("./", *side))
        return true;
    g_autofree char *commit = git_resolve(NULL, side, is_directory ? NULL : error);
    if (is_directory && commit)
        return fail_usage(error, "'%s' is both a directory and a revision: write './%s' or '%s^0'",
                          side, side, side);
    return is_directory || commit || refuse_side(error);
}

Source *source_open(const char *side, GError **error)
{
    g_autoptr(Source) source = g_new0(Source, 1);
    source->absent = g_ptr_array_new_with_free_func(g_free);
    bool ok = g_file_test(side, G_FILE_TEST_IS_DIR)
                  ? source_check(side, error) && open_directory(source, side, error)
                  : open_revision(source, side, error);
    return ok ? g_steal_pointer(&source) : NULL;
}

/* Git lists no empty folders, but a plain directory's build may count on one, such as obj/. */
static bool copy_empty_folder(const char *path, const char *relative, const struct stat *status,
                              void *copy)
{
    if (!S_ISDIR(status->st_mode) || g_str_has_suffix(path, "/.git"))
        return false;
    if (disk_has(copy, relative))
        return true;
    g_autoptr(GPtrArray) files = tree_list(path, NULL);
    g_autofree char *twin = g_build_filename(copy, relative, NULL);
    return files && !files->len && disk_make_folder(twin, NULL);
}

static bool copy_directory(const Source *source, const char *copy, GError **error)
{
    g_autofree char *digest = take_files(source, copy, error);
    g_autofree char *root = NULL, *prefix = NULL;
    /* In a checkout, a side should build as its revisions do. */
    if (digest && !locate(source->root, &root, &prefix))
        disk_walk(source->kept ? source->kept : source->root, copy_empty_folder, (char *)copy);
    return digest && (source->kept || g_str_equal(digest, source->digest) ||
                      fail(error, "the files in %s changed while they were being copied; try again",
                           source->root));
}

bool source_keep(Source *source, const char *folder, GError **error)
{
    if (source->commit)
        return true;
    g_clear_pointer(&source->kept, g_free);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR) &&
        !(disk_make_folder(folder, error) && copy_directory(source, folder, error)))
        return false;
    source->kept = g_strdup(folder);
    return true;
}

bool source_copy(Source *source, const char *copy, GError **error)
{
    g_ptr_array_set_size(source->absent, 0);
    g_autofree char *start = g_build_filename(copy, source->prefix, NULL);
    if (!disk_make_folder(copy, error))
        return false;
    if (source->commit ? !revision_copy(source->root, source->commit, copy, source->absent, error)
                       : !copy_directory(source, copy, error))
        return false;
    symlinks_redirect(source->root, copy);
    return disk_make_folder(start, error);
}
