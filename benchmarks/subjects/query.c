// A loop through much code: SQLite parses, plans and runs a query. With an argument this is a plain
// program that runs that many iterations; without one, a worker.
#include <hot_path.h>

#include <sqlite3.h>

static sqlite3 *open_database(void)
{
	sqlite3 *database;
	if (sqlite3_open(":memory:", &database) ||
	    sqlite3_exec(database,
			 "create table t(a, b); create index i on t(a);"
			 "insert into t values (0, 1), (1, 2), (2, 3)",
			 NULL, NULL, NULL))
		abort();
	return database;
}

static void ask(sqlite3 *database)
{
	sqlite3_stmt *query;
	if (sqlite3_prepare_v2(database, "select sum(b) from t where a > 0", -1, &query, NULL) ||
	    sqlite3_step(query) != SQLITE_ROW || sqlite3_column_int(query, 0) != 5)
		abort();
	sqlite3_finalize(query);
}

HP_OPERATION(query, c)
{
	sqlite3 *database = open_database();
	HP_MEASURE(c) {
		ask(database);
	}
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return hp_main();
	sqlite3 *database = open_database();
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
		ask(database);
}
