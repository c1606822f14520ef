/* pytest-benchmark's JSON. All rounds are made by one process. */
#include "import/reader.h"

static bool recognise(const Node *document)
{
    return node_get(node_at(node_get(document, "benchmarks"), 0), "stats") ||
           (node_get(document, "machine_info") && node_get(document, "benchmarks"));
}

static void read_entry(Reader *reader, const Node *entry, const Node *document G_GNUC_UNUSED)
{
    const char *key = node_get_text(entry, "fullname") ? "fullname" : "name";
    Benchmark *benchmark = benchmark_set_add(reader->set, reader_text(reader, entry, key), NULL,
                                             measure_from_unit("s"));
    const Node *stats = node_get(entry, "stats"), *rounds = node_get(stats, "data");
    reader_set_summary(reader, benchmark, stats, "rounds");
    /* The rounds are optional, and people cut them short. */
    if (rounds && node_length(rounds) == benchmark->summary.count)
        reader_add_values(reader, benchmark, rounds, "data", ONE_PROCESS);
}

static void read_pytest(Reader *reader, const Node *document)
{
    const Node *machine = node_get(document, "machine_info");
    reader_set_origin(reader, node_get_text(node_get(machine, "cpu"), "brand_raw"),
                      node_get_text(node_get(document, "commit_info"), "id"));
    reader_set_origin(reader, node_get_text(machine, "node"), NULL);
    reader_each(reader, document, "benchmarks", read_entry);
}

const JsonFormat pytest_format = {"pytest-benchmark", recognise, read_pytest};
