#include "store/bundle.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/units.h"
#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>

static void member_free(void *data)
{
    Member *member = data;
    g_free(member->name);
    g_bytes_unref(member->bytes);
    g_free(member);
}

Bundle *bundle_new(void)
{
    Bundle *bundle = g_new0(Bundle, 1);
    bundle->members = g_ptr_array_new_with_free_func(member_free);
    bundle->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return bundle;
}

void bundle_free(Bundle *bundle)
{
    if (!bundle)
        return;
    g_ptr_array_unref(bundle->members);
    g_hash_table_unref(bundle->by_name);
    json_object_put(bundle->result);
    g_free(bundle);
}

bool bundle_name_is_safe(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    for (char **part = parts; *part; part++)
        if (!**part || g_str_equal(*part, ".") || g_str_equal(*part, ".."))
            return false;
    return *name && g_utf8_validate(name, -1, NULL);
}

static bool check_member(const Bundle *bundle, const char *name, double size, GError **error)
{
    size_t limit = g_str_equal(name, BUNDLE_RESULT) ? BUNDLE_RESULT_LIMIT : BUNDLE_MEMBER_LIMIT;
    if (!bundle_name_is_safe(name))
        return fail(error, "the path '%s' leaves the bundle's folder or is not UTF-8", name);
    if (g_hash_table_contains(bundle->by_name, name) || g_str_equal(name, BUNDLE_MANIFEST))
        return fail(error, "%s occurs twice", name);
    if (!(size >= 0 && size <= (double)limit))
        return fail(error, "%s is larger than the limit of %s", name,
                    format_bytes((double)limit).text);
    if (bundle->total_size + (size_t)size > BUNDLE_TOTAL_LIMIT ||
        bundle->members->len >= BUNDLE_COUNT_LIMIT)
        return fail(error, "a bundle holds at most %s, in %d files",
                    format_bytes(BUNDLE_TOTAL_LIMIT).text, BUNDLE_COUNT_LIMIT);
    return true;
}

Member *bundle_declare(Bundle *bundle, const char *name, double size, GError **error)
{
    if (!check_member(bundle, name, size, error))
        return NULL;
    Member *member = g_new0(Member, 1);
    member->name = g_strdup(name);
    member->size = (size_t)size;
    bundle->total_size += member->size;
    g_ptr_array_add(bundle->members, member);
    g_hash_table_insert(bundle->by_name, member->name, member);
    return member;
}

Member *bundle_add(Bundle *bundle, const char *name, GBytes *bytes, GError **error)
{
    Member *member = bundle_declare(bundle, name, (double)g_bytes_get_size(bytes), error);
    if (member) {
        member->bytes = g_bytes_ref(bytes);
        member->checksum = crc32_z(0, g_bytes_get_data(bytes, NULL), member->size);
    }
    return member;
}

bool bundle_add_file(Bundle *bundle, const char *name, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, BUNDLE_MEMBER_LIMIT, error);
    Member *member = bytes ? bundle_add(bundle, name, bytes, error) : NULL;
    if (member)
        member->executable = access(path, X_OK) == 0;
    return member;
}

static GBytes *manifest_of(const Bundle *bundle)
{
    g_autoptr(json_object) manifest = json_object_new_object();
    json_set_integer(manifest, "bundle", BUNDLE_VERSION);
    for (guint i = 0; i < bundle->members->len; i++) {
        const Member *member = bundle->members->pdata[i];
        json_object *entry = json_append_object(manifest, "files");
        json_set_text(entry, "name", member->name);
        json_set_integer(entry, "size", (gint64)member->size);
        json_set_integer(entry, "crc32", member->checksum);
    }
    char *text = json_format(manifest);
    return g_bytes_new_take(text, strlen(text));
}

static la_ssize_t append(G_GNUC_UNUSED struct archive *archive, void *out, const void *data,
                         size_t size)
{
    g_string_append_len(out, data, (gssize)size);
    return interrupt_requested() ? -1 : (la_ssize_t)size;
}

/* The entry names no owner. */
static bool write_member(struct archive *archive, const char *name, GBytes *bytes, bool executable)
{
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    g_autofree char *path = g_strconcat(BUNDLE_FOLDER, name, NULL);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_copy_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | (executable ? 0755 : 0644));
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, time(NULL), 0);
    bool written = archive_write_header(archive, entry) == ARCHIVE_OK &&
                   archive_write_data(archive, data, size) == (la_ssize_t)size;
    archive_entry_free(entry);
    return written;
}

GBytes *bundle_pack(const Bundle *bundle, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GBytes) manifest = manifest_of(bundle);
    struct archive *archive = archive_write_new();
    archive_write_set_format_gnutar(archive); /* stores names as bytes, in any locale */
    archive_write_add_filter_gzip(archive);
    /* Measurements are mostly random digits, which further effort hardly shrinks. */
    archive_write_set_filter_option(archive, "gzip", "compression-level", "1");
    archive_write_set_bytes_in_last_block(archive, 1);
    bool written = archive_write_open(archive, out, NULL, append, NULL) == ARCHIVE_OK &&
                   write_member(archive, BUNDLE_MANIFEST, manifest, false);
    for (guint i = 0; written && i < bundle->members->len; i++) {
        const Member *member = bundle->members->pdata[i];
        written = write_member(archive, member->name, member->bytes, member->executable);
    }
    written = written && archive_write_close(archive) == ARCHIVE_OK;
    if (!written && interrupt_check(error))
        (void)fail(error, "cannot make the archive: %s", archive_error_string(archive));
    archive_write_free(archive);
    return written ? g_string_free_to_bytes(g_steal_pointer(&out)) : NULL;
}
