#include "import/csv.h"
#include "import/numeral.h"
#include "stats/random.h"
#include <math.h>
#include <string.h>

static CsvTable *parse(const char *text, GError **error)
{
    return csv_table_parse(text, strlen(text), "t.csv", error);
}

static double number(const CsvTable *table, guint row, int column)
{
    double value;
    g_autoptr(GError) error = NULL;
    g_assert_cmpint(column, >=, 0);
    csv_table_number(table, row, column, &value, &error);
    g_assert_no_error(error);
    return value;
}

static void test_ways_of_saving(void)
{
    static const char *const texts[] = {
        "name,time (ms)\na,1.5\nb c,1234.25\n",
        "\xef\xbb\xbfname,time (ms)\r\na,1.5\r\nb c,1234.25",
        "name,time (ms)\ra,1.5\rb c,1234.25\r",
        "NAME;Time [ms]\na;1,5\nb c;1.234,25\n",
        "sep=;\nname;time_ms;\na;1,5;\nb c;1\u00a0234,25;\n;;\n",
        "name\ttime ms\n\na\t1.5\n  \nb c\t1,234.25\n",
        "Nightly run,\n,\nname,time (ms)\na,1.5\nb c,\"1,234.25\"\n",
        "Results, first week\nname;time (ms)\na;1,5\nb c;1234,25\n",
        "# exported today\nRuns,10\n\nname,time (ms)\na,1.5\nb c,1234.25\n",
        "Details,Values\nname,time (ms)\na,1.5\nb c,1234.25\n",
        "name,time\n,ms\na,1.5\nb c,1234.25\n",
        "name,time\na,1.5 ms\nb c,1.23425 s\n",
        "time (ms), name\n1.5, a\n1.23425e3, \"b c\"\n",
        "name,time (ms)\na,1.5\nname,time (ms)\nb c,1234.25\nTotal,1235.75\n",
        "```\n| name | time (ms) |\n|---|--:|\n| a | 1.5 |\n| b c | 1234.25 |\n```\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_test_message("%s", texts[i]);
        g_autoptr(GError) error = NULL;
        g_autoptr(CsvTable) table = parse(texts[i], &error);
        g_assert_no_error(error);
        g_assert_cmpuint(csv_table_columns(table), ==, 2);
        g_assert_cmpuint(csv_table_rows(table), ==, 2);
        int time = csv_table_find(table, "value|time");
        g_assert_cmpfloat_with_epsilon(number(table, 0, time), 1.5, 1e-9);
        g_assert_cmpfloat_with_epsilon(number(table, 1, time), 1234.25, 1e-9);
        g_assert_cmpstr(csv_table_text(table, 1, csv_table_find(table, "name")), ==, "b c");
        g_autofree char *unit = csv_table_unit(table, time, NULL);
        g_assert_cmpstr(unit, ==, "ms");
    }
}

static void test_one_column(void)
{
    static const char *const texts[] = {"1.5\n2\n2.25\n", "time\n1,5\n2\n2,25\n",
                                        "My run\n\ntime\n1.5\n2\n2.25"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(CsvTable) table = parse(texts[i], NULL);
        g_assert_cmpuint(csv_table_columns(table), ==, 1);
        g_assert_cmpint(csv_table_has_header(table), ==, i > 0);
        g_assert_cmpfloat(number(table, 0, 0), ==, 1.5);
        g_assert_cmpfloat(number(table, 2, 0), ==, 2.25);
    }
    g_autoptr(CsvTable) indexed = parse("1,52\n2,48\n3,50\n", NULL);
    g_assert_cmpfloat(number(indexed, 1, 1), ==, 48);
}

static void test_rows_that_only_look_odd(void)
{
    g_autoptr(CsvTable) table = parse("name,value\n#12,1\n\"two\nlines\",NA\ntotal,7\n", NULL);
    g_assert_cmpuint(csv_table_rows(table), ==, 3);
    g_assert_cmpstr(csv_table_text(table, 0, 0), ==, "#12");
    g_assert_true(isnan(number(table, 1, 1)));
    g_assert_cmpuint(csv_table_line(table, 2), ==, 5);
}

static void test_faults_name_their_line(void)
{
    static const char *const cases[][2] = {
        {"name,value\na,1\nb,about 2\nc,3\n", "t.csv:3: \"about 2\" in column 2 (value) is not"},
        {"a,1\nb,slow\nc,3\n", "t.csv:2: \"slow\""},
        {"name,value\na,\"1,250\"\nb,980\n", "t.csv:2: \"1,250\" in column 2 (value) may have"},
        {"name;value\na;980\nb;1.250\n", "t.csv:3: \"1.250\" in column 2 (value) may have"},
        {"name,value\na,1 ms\nb,2\n", "t.csv:3: \"2\" in column 2 (value) does not have"},
        {"name,value\na,1,5\nb,2,5\n", "t.csv:2: this row has more cells"},
        {"name,value\na,1\n\"b,2\nc,3\n", "t.csv:3: a quotation mark"},
        {"12,345\n12,401\n", "t.csv:1: this may be one column"},
        {"name,value\n", "t.csv: the table has no rows"},
        {"\n\n", "t.csv is empty"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(CsvTable) table = parse(cases[i][0], &error);
        double value;
        for (guint row = 0; table && !error && row < csv_table_rows(table); row++)
            csv_table_number(table, row, 1, &value, &error);
        g_test_message("%s gave %s", cases[i][0], error ? error->message : "no error");
        g_assert_true(error && g_str_has_prefix(error->message, cases[i][1]));
    }
}

static void test_quick_decimals_are_exact(void)
{
    g_autoptr(gsl_rng) rng = random_new(1);
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double value = pow(10, gsl_ran_flat(rng, -12, 12));
        g_snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", i % 23, value);
        g_assert_cmpfloat(decimal_read(text, NULL), ==, g_ascii_strtod(text, NULL));
    }
}

/* Whatever the separator and the decimal mark, what was written is read back. */
static void test_random_tables_read_back(void)
{
    g_autoptr(gsl_rng) rng = random_new(2);
    static const char *const names[] = {"a;b", "x, y", "p|q", "say \"\"hi\"\"", "sort"};
    for (int trial = 0; trial < 300; trial++) {
        char separator = ",;\t|"[trial % 4];
        double values[8];
        guint rows = 2 + gsl_rng_uniform_int(rng, 7);
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "name%cvalue\n", separator);
        for (guint row = 0; row < rows; row++) {
            values[row] = (double)gsl_rng_uniform_int(rng, 1000000) / 100;
            g_autofree char *cell = g_strdup_printf("%.2f", values[row]);
            g_strdelimit(cell, ".", separator != ',' && trial % 8 > 3 ? ',' : '.');
            g_string_append_printf(text, "\"%s\"%c%s\n", names[gsl_rng_uniform_int(rng, 5)],
                                   separator, cell);
        }
        g_autoptr(CsvTable) table = parse(text->str, NULL);
        g_assert_cmpuint(csv_table_rows(table), ==, rows);
        for (guint row = 0; row < rows; row++)
            g_assert_cmpfloat(number(table, row, csv_table_find(table, "value")), ==, values[row]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/csv/ways-of-saving", test_ways_of_saving);
    g_test_add_func("/csv/one-column", test_one_column);
    g_test_add_func("/csv/rows-that-only-look-odd", test_rows_that_only_look_odd);
    g_test_add_func("/csv/faults-name-their-line", test_faults_name_their_line);
    g_test_add_func("/csv/quick-decimals-are-exact", test_quick_decimals_are_exact);
    g_test_add_func("/csv/random-tables-read-back", test_random_tables_read_back);
    return g_test_run();
}
