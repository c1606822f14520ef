#include "build/links.h"

#include "build/disk.h"
#include "build/protocol.h"
#include "run/command.h"
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

enum { LONGEST_COMMAND = 100000 };

void link_free(Link *link)
{
    if (!link)
        return;
    g_free(link->folder);
    g_free(link->directory);
    g_free(link->output_path);
    g_free(link->compiler);
    g_strfreev(link->env);
    g_ptr_array_unref(link->argv);
    g_free(link);
}

/* Of a file's code and constants, which stripping and a new run path leave alone. */
static char *code_digest(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    bool has_code = false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_PROGBITS &&
                                 (header.sh_flags & SHF_ALLOC)
                             ? elf_rawdata(section, NULL)
                             : NULL;
        if (data && data->d_buf) {
            g_checksum_update(digest, data->d_buf, data->d_size);
            has_code = true;
        }
    }
    elf_end(elf);
    close(fd);
    return has_code ? g_strdup(g_checksum_get_string(digest)) : NULL;
}

static Link *link_read(const char *folder)
{
    g_autoptr(GPtrArray) lists = journal_read(folder, LINK_RECORD);
    if (lists->len != 3 || g_strv_length(lists->pdata[0]) != LINK_FACTS ||
        g_strv_length(lists->pdata[2]) == 0)
        return NULL;
    GStrv facts = lists->pdata[0];
    Link *link = g_new(Link, 1);
    *link = (Link){.folder = g_strdup(folder),
                   .directory = g_strdup(facts[LINK_DIRECTORY]),
                   .output_path = g_strdup(facts[LINK_OUTPUT_PATH]),
                   .compiler = g_strdup(facts[LINK_COMPILER]),
                   .env = g_strdupv(lists->pdata[1]),
                   .argv = g_ptr_array_new_with_free_func(g_free)};
    for (GStrv word = lists->pdata[2]; *word; word++)
        g_ptr_array_add(link->argv, g_strdup(*word));
    return link;
}

/* Only thin archives were left in the tree. */
static void follow_archives(Link *link, const char *tree, const char *moved_tree)
{
    for (guint i = 0; i < link->argv->len; i++) {
        char *word = link->argv->pdata[i];
        if (g_str_has_suffix(word, ".a") && path_within(word, tree)) {
            link->argv->pdata[i] = g_build_filename(moved_tree, path_within(word, tree), NULL);
            g_free(word);
        }
    }
}

static bool made(const Link *link, const char *wanted)
{
    g_autofree char *output = g_build_filename(link->folder, LINK_OUTPUT, NULL);
    g_autofree char *digest = code_digest(output);
    return g_strcmp0(digest, wanted) == 0;
}

Link *link_that_made(const char *wrappers, const char *file, const char *tree,
                     const char *moved_tree)
{
    g_autofree char *wanted = code_digest(file), *name = g_path_get_basename(file);
    g_autofree char *links = g_build_filename(wrappers, WRAP_LINKS, NULL);
    g_autoptr(GDir) listing = wanted ? g_dir_open(links, 0, NULL) : NULL;
    /* A project may link thousands of programs, so those of the same name are tried first. */
    for (int by_name = 1; listing && by_name >= 0; by_name--, g_dir_rewind(listing)) {
        for (const char *entry; (entry = g_dir_read_name(listing));) {
            g_autofree char *folder = g_build_filename(links, entry, NULL);
            g_autoptr(Link) link = link_read(folder);
            if (!link || g_str_has_suffix(link->output_path, name) != by_name ||
                !made(link, wanted))
                continue;
            if (moved_tree)
                follow_archives(link, tree, moved_tree);
            return g_steal_pointer(&link);
        }
    }
    return NULL;
}

/* Moves all but the program's name to a response file, if the kernel might refuse them. */
static bool shorten(GPtrArray *argv, const char *option, GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 1; i < argv->len; i++) {
        for (const char *c = argv->pdata[i]; *c; c++) {
            if (g_ascii_isspace(*c) || strchr("\\'\"", *c))
                g_string_append_c(text, '\\');
            g_string_append_c(text, *c);
        }
        g_string_append_c(text, '\n');
    }
    if (text->len < LONGEST_COMMAND)
        return true;
    g_ptr_array_set_size(argv, 1);
    g_ptr_array_add(argv, (char *)option);
    return file_write(option + 1, text->str, text->len, error);
}

Launcher *link_start(const Link *link, char *const *more, const char *output, GError **error)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_add(argv, link->argv->pdata[0]);
    for (; more && *more; more++)
        g_ptr_array_add(argv, *more);
    for (guint i = 1; i < link->argv->len; i++)
        g_ptr_array_add(argv, link->argv->pdata[i]);
    /* Debug information is most of a link's work, and is never loaded. */
    g_ptr_array_add(argv, "--strip-debug");
    g_ptr_array_add(argv, "-o");
    g_ptr_array_add(argv, (char *)output);

    g_autofree char *response = g_strconcat("@", output, ".arguments", NULL);
    g_autofree char *folder = g_strconcat(output, ".tmp", NULL);
    g_autofree char *temporary = g_strconcat("TMPDIR=", folder, NULL);
    g_autoptr(GStrvBuilder) changes = g_strv_builder_new();
    g_strv_builder_addv(changes, (const char **)link->env);
    g_strv_builder_add_many(changes, temporary, "LC_ALL=C", NULL);
    g_auto(GStrv) env = g_strv_builder_end(changes);
    if (!disk_make_folder(folder, error) || !shorten(argv, response, error))
        return NULL;
    g_ptr_array_add(argv, NULL);
    bool still_there = g_file_test(link->directory, G_FILE_TEST_IS_DIR);
    Launch launch = {.argv = (char **)argv->pdata,
                     .env = env,
                     .directory = still_there ? link->directory : folder,
                     .held = true};
    g_autoptr(Launcher) launcher = launcher_open(error);
    pid_t pid;
    bool started = launcher && launcher_start(launcher, &launch, &pid, error) &&
                   launcher_release(launcher, error);
    return started ? g_steal_pointer(&launcher) : NULL;
}

bool link_finish(Launcher *launcher, GError **error)
{
    g_auto(LaunchResult) result = {0};
    bool ended = launcher_finish(launcher, &result, error);
    launcher_close(launcher);
    if (!ended || launch_result_check(&result, error))
        return ended;
    g_prefix_error(error, "the linker ");
    return false;
}

bool link_repeat(const Link *link, char *const *more, const char *output, GError **error)
{
    Launcher *launcher = link_start(link, more, output, error);
    return launcher && link_finish(launcher, error);
}

static bool identify_linker(Link *link, GError **error)
{
    char *program = link->argv->pdata[0];
    Launch launch = {
        .argv = (char *[]){program, "--version", NULL}, .env = link->env, .output = OUTPUT_CAPTURE};
    g_auto(LaunchResult) result = {0};
    if (!command_try(&launch, &result, error))
        return false;
    const char *version = result.output->str;
    if (strstr(version, "mold "))
        link->linker = LINKER_MOLD;
    else if (strstr(version, "LLD "))
        link->linker = LINKER_LLD;
    else if (!strstr(version, "GNU ld") && !strstr(version, "GNU gold"))
        return fail(error, "%s is not GNU ld, gold, lld or mold", program);
    if (strstr(version, "GNU gold")) {
        /* It cannot add to its own script, and its sibling takes the same command line. */
        link->argv->pdata[0] = g_strdup("ld.bfd");
        g_free(program);
    }
    return true;
}

static bool is_bitcode(const char *path)
{
    return *path == '/' && file_starts_with(path, "BC\300\336");
}

static bool uses_llvm_lto(const Link *link)
{
    for (guint i = 0; i < link->argv->len; i++)
        if (g_str_has_prefix(link->argv->pdata[i], "-plugin-opt=mcpu=") ||
            is_bitcode(link->argv->pdata[i]))
            return true;
    return false;
}

/* The arguments with the objects in `folder` in the place of the bitcode that they came from. */
static GPtrArray *with_native_objects(const Link *link, const char *folder)
{
    GPtrArray *argv = g_ptr_array_new_with_free_func(g_free);
    guint place = 0;
    for (guint i = 0; i < link->argv->len; i++) {
        if (!is_bitcode(link->argv->pdata[i]))
            g_ptr_array_add(argv, g_strdup(link->argv->pdata[i]));
        else if (!place)
            place = argv->len;
    }
    place = MAX(place, 1);
    g_autoptr(GPtrArray) objects = tree_list(folder, NULL);
    for (guint i = 0; objects && i < objects->len; i++) {
        g_autofree char *path = g_build_filename(folder, objects->pdata[i], NULL);
        struct stat status;
        if (stat(path, &status) == 0 && status.st_size > 0)
            g_ptr_array_insert(argv, place++, g_steal_pointer(&path));
    }
    return argv;
}

bool link_prepare(Link *link, const char *output, GError **error)
{
    g_autofree char *map = g_strconcat("-Map=", output, ".map", NULL);
    if (!identify_linker(link, error))
        return false;
    if (!uses_llvm_lto(link))
        return link_repeat(link, (char *[]){map, NULL}, output, error);

    g_autofree char *objects = g_strconcat(output, ".lto", NULL);
    g_autofree char *keep = g_strconcat("-plugin-opt=obj-path=", objects, "/native", NULL);
    g_ptr_array_add(link->argv, g_strdup(keep)); /* GNU ld wants it after its -plugin */
    bool ok =
        disk_make_folder(objects, error) && link_repeat(link, (char *[]){map, NULL}, output, error);
    g_ptr_array_remove_index(link->argv, link->argv->len - 1);
    if (!ok)
        return false;
    g_autoptr(GPtrArray) recorded = link->argv;
    link->argv = with_native_objects(link, objects);
    if (link_repeat(link, (char *[]){map, NULL}, output, NULL))
        return true;
    /* An archive of bitcode that is linked whole collides with them, so each link generates anew.
     */
    g_ptr_array_unref(link->argv);
    link->argv = g_steal_pointer(&recorded);
    return link_repeat(link, (char *[]){map, NULL}, output, error);
}
