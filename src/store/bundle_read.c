/* Bundles come from strangers: sizes are checked before anything is unpacked. */
#include "base/interrupt.h"
#include "store/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

enum { MANIFEST_LIMIT = 32 << 20, CHUNK = 1 << 16 };

static Archive *archive_new(void)
{
    Archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_format_tar(archive);
    return archive;
}

bool bundle_recognise(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autoptr(Archive) archive = archive_new();
    struct archive_entry *entry;
    return g_str_has_suffix(path, ".tar.gz") || g_str_has_suffix(path, ".tgz") ||
           (archive_read_open_filename(archive, path, CHUNK) == ARCHIVE_OK &&
            archive_read_next_header(archive, &entry) == ARCHIVE_OK);
}

static bool fail_damaged(Archive *archive, GError **error)
{
    const char *reason = archive_error_string(archive);
    return fail(error, "it is damaged, or no tar archive (%s)", reason ? reason : "cut short");
}

/* Sets `name` to the next member's, or to NULL at the end. */
static bool next_member(Archive *archive, const char **name, size_t *size, GError **error)
{
    struct archive_entry *entry;
    int status = archive_read_next_header(archive, &entry);
    *name = NULL;
    *size = 0;
    if (status == ARCHIVE_EOF)
        return true;
    const char *path = status == ARCHIVE_OK ? archive_entry_pathname(entry) : NULL;
    if (!path)
        return fail_damaged(archive, error);
    if (archive_entry_hardlink(entry) || archive_entry_symlink(entry))
        return fail(error, "%s is a link", path);
    if (!g_str_has_prefix(path, BUNDLE_FOLDER) || !bundle_name_is_safe(path))
        return fail(error, "%s is no file inside " BUNDLE_FOLDER, path);
    if (archive_entry_filetype(entry) != AE_IFREG)
        return fail(error, "%s is not a plain file", path);
    *name = path + strlen(BUNDLE_FOLDER);
    *size = archive_entry_size(entry);
    return true;
}

/* Appends to `kept` unless it is NULL. */
static bool read_member(Archive *archive, size_t size, GString *kept, guint32 *checksum,
                        GError **error)
{
    g_autofree char *chunk = g_malloc(CHUNK);
    for (*checksum = 0; size > 0;) {
        la_ssize_t got = archive_read_data(archive, chunk, MIN(size, CHUNK));
        if (got <= 0)
            return fail_damaged(archive, error);
        if (!interrupt_check(error))
            return false;
        *checksum = crc32_z(*checksum, (const Bytef *)chunk, got);
        if (kept)
            g_string_append_len(kept, chunk, got);
        size -= got;
    }
    return true;
}

static bool declare_members(Bundle *bundle, json_object *manifest, GError **error)
{
    if (json_get_number(manifest, "bundle") != BUNDLE_VERSION)
        return fail(error, "its format is not version %d; a newer whyslower may read it",
                    BUNDLE_VERSION);
    json_object *files = json_get(manifest, "files");
    for (size_t i = 0; i < json_length(files); i++) {
        json_object *file = json_at(files, i);
        const char *name = json_get_text(file, "name");
        Member *member =
            bundle_declare(bundle, name ? name : "", json_get_number(file, "size"), error);
        if (!member)
            return false;
        member->checksum = (guint32)json_object_get_int64(json_get(file, "crc32"));
    }
    return g_hash_table_contains(bundle->by_name, BUNDLE_RESULT) ||
           fail(error, "it lists no " BUNDLE_RESULT);
}

static bool read_manifest(Bundle *bundle, Archive *archive, GError **error)
{
    const char *name;
    size_t size;
    guint32 checksum;
    if (!next_member(archive, &name, &size, error))
        return false;
    if (g_strcmp0(name, BUNDLE_MANIFEST) != 0)
        return fail(error, "it does not start with " BUNDLE_MANIFEST);
    if (size > MANIFEST_LIMIT)
        return fail(error, BUNDLE_MANIFEST " is larger than the limit of %d MiB",
                    MANIFEST_LIMIT >> 20);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_member(archive, size, text, &checksum, error))
        return false;
    g_autoptr(json_object) manifest = json_parse(text->str, text->len, BUNDLE_MANIFEST, error);
    return manifest && declare_members(bundle, manifest, error);
}

static bool read_members(Bundle *bundle, Archive *archive, GError **error)
{
    g_autoptr(GString) result = g_string_new(NULL);
    for (guint i = 0;; i++) {
        const Member *member = i < bundle->members->len ? bundle->members->pdata[i] : NULL;
        const char *name;
        size_t size;
        guint32 checksum;
        if (!next_member(archive, &name, &size, error))
            return false;
        if (!name && member)
            return fail(error, "it is damaged: %s is missing", member->name);
        if (!name)
            break;
        if (!member || !g_str_equal(name, member->name) || size != member->size)
            return fail(error, "%s, of %zu bytes, is not what the manifest lists", name, size);
        if (!read_member(archive, size, g_str_equal(name, BUNDLE_RESULT) ? result : NULL, &checksum,
                         error))
            return false;
        if (checksum != member->checksum)
            return fail(error, "it is damaged: the checksum of %s is wrong", member->name);
    }
    return (bundle->result = json_parse(result->str, result->len, BUNDLE_RESULT, error));
}

static Bundle *unpack(Archive *archive, int opened, const char *name, GError **error)
{
    g_autoptr(Bundle) bundle = bundle_new();
    if ((opened == ARCHIVE_OK || fail_damaged(archive, error)) &&
        read_manifest(bundle, archive, error) && read_members(bundle, archive, error))
        return g_steal_pointer(&bundle);
    g_prefix_error(error, "cannot use %s as a bundle: ", name);
    return NULL;
}

Bundle *bundle_unpack(const void *data, size_t size, const char *name, GError **error)
{
    g_autoptr(Archive) archive = archive_new();
    return unpack(archive, archive_read_open_memory(archive, data, size), name, error);
}

Bundle *bundle_read(const char *path, GError **error)
{
    if (access(path, R_OK) != 0) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    g_autoptr(Archive) archive = archive_new();
    return unpack(archive, archive_read_open_filename(archive, path, CHUNK), path, error);
}
