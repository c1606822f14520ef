/* The input is tried as an archive, as edits to a valid one, and as the result inside one. */
#include "base/cursor.h"
#include "explain/bundle.h"
#include "report/render.h"
#include "store/anonymise.h"
#include "store/redact.h"

#include <zlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char sample[] =
    "{\"schema\":1,\"machine\":{\"cpu\":\"x\",\"smt\":true},\"machines\":[{},{\"cpu\":1}],"
    "\"programs\":[{\"side\":\"OLD\",\"file\":\"a\",\"path\":\"/a\",\"toolchain\":\"GCC\"}],"
    "\"results\":[{\"command\":\"./a --token=secret\"}],\"causes\":[{\"kind\":\"code\"}],"
    "\"comparisons\":[{\"name\":\"a\",\"verdict\":\"same\",\"ratio\":1,\"low\":0.9,\"high\":2}],"
    "\"recipe\":{\"command\":\"\",\"options\":[\"-p\",\"a "
    "b\"],\"operands\":[\"a\"],\"variables\":[]},"
    "\"report\":[{\"block\":\"verbatim\",\"text\":\"`a`\"}]}";

static void show(const void *data, size_t size)
{
    g_autoptr(Bundle) bundle = bundle_unpack(data, size, "input", NULL);
    g_autoptr(Report) report = report_new();
    if (!bundle || !explain_bundle(report, bundle, "input", NULL))
        return;
    g_autoptr(json_object) other = json_parse(sample, strlen(sample), "sample", NULL);
    g_autoptr(Report) pair = report_new();
    explain_two_results(pair, (json_object *[]){bundle->result, other}, (char *[]){"a", "b"});
    result_drop_commands(bundle->result);
    result_anonymise(bundle->result);
    explain_packing(pair, bundle, bundle->result, "output", size);
    g_autoptr(GString) text = g_string_new(NULL);
    render_terminal(report, 0, (TerminalStyle){80}, text);
    render_markdown(pair, text);
}

static GBytes *pack(const void *result, size_t size)
{
    g_autoptr(Bundle) bundle = bundle_new();
    g_autoptr(GBytes) bytes = g_bytes_new(result, size);
    bundle_add(bundle, BUNDLE_RESULT, bytes, NULL);
    return bundle_pack(bundle, NULL);
}

static void edit(uint8_t *bytes, size_t size, Cursor edits)
{
    while (cursor_left(&edits) >= 3) {
        size_t offset = cursor_u16(&edits) % size;
        bytes[offset] = cursor_u8(&edits);
    }
}

static void show_edited_archive(Cursor edits)
{
    uint8_t tar[4096] = {0};
    g_autoptr(GBytes) packed = pack(sample, strlen(sample));
    z_stream stream = {(Bytef *)g_bytes_get_data(packed, NULL), g_bytes_get_size(packed),
                       .next_out = tar, .avail_out = sizeof tar};
    inflateInit2(&stream, MAX_WBITS + 16);
    inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    edit(tar, sizeof tar, edits);
    show(tar, sizeof tar);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    show(data, size);
    show_edited_archive(cursor_over(data, size));
    g_autofree char *result = g_strdup(sample);
    edit((uint8_t *)result, strlen(sample), cursor_over(data, size));
    g_autoptr(GBytes) packed = pack(result, strlen(sample));
    show(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    return 0;
}
