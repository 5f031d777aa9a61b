// A loop through much code: an SQLite query. With an argument it is a plain program that runs that
// many iterations; without one, a worker.
#include <hot_path.h>

#include <sqlite3.h>

static sqlite3_stmt *prepare(void)
{
	sqlite3 *database;
	sqlite3_stmt *query;
	if (sqlite3_open(":memory:", &database) ||
	    sqlite3_exec(
		    database,
		    "create table t(a, b); create index i on t(a);"
		    "with recursive c(x) as (select 1 union all select x + 1 from c where x < 100)"
		    "insert into t select x % 10, x from c",
		    NULL, NULL, NULL) ||
	    sqlite3_prepare_v2(database, "select sum(b) from t where a > 0", -1, &query, NULL))
		abort();
	return query;
}

static void ask(sqlite3_stmt *query)
{
	if (sqlite3_step(query) != SQLITE_ROW || sqlite3_column_int(query, 0) != 4500)
		abort();
	sqlite3_reset(query);
}

HP_OPERATION(query, c)
{
	sqlite3_stmt *query = prepare();
	HP_MEASURE(c) {
		ask(query);
	}
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return hp_main();
	sqlite3_stmt *query = prepare();
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
		ask(query);
}
