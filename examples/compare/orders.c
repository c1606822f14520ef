/* usage: orders COUNT. Books and sums COUNT orders in SQLite, so its work is known: it is
 * proportional to COUNT. Build with: cc -O2 orders.c -l:libsqlite3.a -lm */
#include <sqlite3.h>
#include <stdlib.h>

static const char day[] =
    "create temp table orders(id integer primary key, customer text, cents integer);"
    "with recursive n(i) as (values(1) union all select i + 1 from n limit 100)"
    "  insert into orders select i, 'customer ' || (i * i % 37), i * 613 % 5000 from n;"
    "select customer, sum(cents), max(cents) from orders group by 1 order by 2 desc limit 5;"
    "drop table orders;";

int main(int argc, char **argv)
{
    sqlite3 *shop;
    if (argc != 2 || sqlite3_open(":memory:", &shop) != SQLITE_OK)
        return 2;
    int status = sqlite3_exec(shop, "pragma temp_store = memory", NULL, NULL, NULL);
    for (long left = atol(argv[1]); left > 0 && status == SQLITE_OK; left -= 100)
        status = sqlite3_exec(shop, day, NULL, NULL, NULL);
    sqlite3_close(shop);
    return status;
}
