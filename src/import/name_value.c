/* [{"name", "unit", "value"}], the form that github-action-benchmark takes from custom tools. */
#include "import/reader.h"

static bool recognise(const Node *document)
{
    return node_get(node_at(document, 0), "name") && node_get(node_at(document, 0), "value");
}

static void read_entry(Reader *reader, const Node *entry, const Node *document G_GNUC_UNUSED)
{
    Measure measure = measure_from_unit(reader_text(reader, entry, "unit"));
    Benchmark *benchmark =
        benchmark_set_ensure(reader->set, reader_text(reader, entry, "name"), NULL, measure);
    benchmark_add(benchmark, reader_number(reader, entry, "value"));
}

static void read_list(Reader *reader, const Node *document)
{
    reader_each(reader, document, NULL, read_entry);
}

const JsonFormat name_value_format = {"name and value list", recognise, read_list};
