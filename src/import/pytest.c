/* pytest-benchmark's JSON. All rounds are made by one process. */
#include "import/reader.h"

static bool recognise(json_object *document)
{
    return json_get(json_at(json_get(document, "benchmarks"), 0), "stats") ||
           (json_get(document, "machine_info") && json_get(document, "benchmarks"));
}

static void read_entry(Reader *reader, json_object *entry, json_object *document G_GNUC_UNUSED)
{
    const char *key = json_get_text(entry, "fullname") ? "fullname" : "name";
    Benchmark *benchmark = benchmark_set_add(reader->set, reader_text(reader, entry, key), NULL,
                                             measure_from_unit("s"));
    json_object *stats = json_get(entry, "stats"), *rounds = json_get(stats, "data");
    reader_set_summary(reader, benchmark, stats, "rounds");
    /* The rounds are optional, and people cut them short. */
    if (rounds && json_length(rounds) == benchmark->summary.count)
        reader_add_values(reader, benchmark, rounds, "data", ONE_PROCESS);
}

static void read_pytest(Reader *reader, json_object *document)
{
    json_object *machine = json_get(document, "machine_info");
    reader_set_origin(reader, json_get_text(json_get(machine, "cpu"), "brand_raw"),
                      json_get_text(json_get(document, "commit_info"), "id"));
    reader_set_origin(reader, json_get_text(machine, "node"), NULL);
    reader_each(reader, document, "benchmarks", read_entry);
}

const JsonFormat pytest_format = {"pytest-benchmark", recognise, read_pytest, .in_one_pass = true};
