#include "support.h"

#include "report/text/progress.h"
#include "report/text/table.h"
#include "report/text/width.h"

#include <pty.h>

static void columns_align_by_width_and_not_by_bytes(G_GNUC_UNUSED void **state)
{
	SCOPED(table) struct table *table = table_new();
	table_column(table, "name", TABLE_LEFT);
	table_column(table, "n", TABLE_RIGHT);
	const char *cells[] = { "日本語", "1", "e\xcc\x81\n!", "100", "last", "" };
	for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
		table_cell(table, "%s", cells[i]);
	g_autoptr(GString) out = g_string_new(NULL);
	table_write(out, table, "");
	assert_string_equal(out->str, "name      n\n日本語    1\ne\xcc\x81 !     100\nlast\n");
}

static void a_name_loses_its_least_telling_parts_first(G_GNUC_UNUSED void **state)
{
	const struct {
		const char *name;
		size_t columns;
		const char *fitted;
	} cases[] = {
		{ "a::b<int>::c(long, long)", 24, "a::b<int>::c(long, long)" },
		{ "a::b<int>::c(long, long)", 20, "a::b<int>::c(...)" },
		{ "a::b<c<int>, long>::operator<<(int)", 28, "a::b<...>::operator<<(...)" },
		{ "outer::inner::function", 13, "...::function" },
		{ "outer::a_long_function", 11, "a_lo...tion" },
		{ "日本語日本語", 8, "日...語" },
		{ "github.com/cockroachdb/apd.(*Decimal).Add", 28, "apd.(*Decimal).Add" },
		{ "github.com/cockroachdb/apd/v3.(*Context).Quo", 28, "apd/v3.(*Context).Quo" },
		{ "example.com/a/queue.(*Queue).TakeOldest", 20, "...Queue).TakeOldest" },
		{ "slices.Sort[go.shape.[]int,go.shape.int]", 20, "slices.Sort[...]" },
		{ "ExecutionContext.complete_value", 20, "...xt.complete_value" },
		{ "pkg.Type.method(java.lang.String)", 16, "...e.method(...)" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *fitted = width_fit_name(cases[i].name, cases[i].columns);
		assert_string_equal(fitted, cases[i].fitted);
	}
}

static void assert_progress(int reader, int writer, const char *term, const char *expected)
{
	g_setenv("TERM", term, TRUE);
	SCOPED(fd) int saved = dup(STDERR_FILENO);
	dup2(writer, STDERR_FILENO);
	progress_show("sampling\n%d iterations", 120000);
	progress_clear();
	progress_clear();
	fputc('$', stderr);
	dup2(saved, STDERR_FILENO);

	g_autoptr(GString) seen = g_string_new(NULL);
	for (char byte; read(reader, &byte, 1) == 1 && byte != '$';)
		g_string_append_c(seen, byte);
	assert_string_equal(seen->str, expected);
}

static void progress_shows_on_a_capable_terminal_alone(G_GNUC_UNUSED void **state)
{
	SCOPED(fd) int master = -1, terminal = -1;
	assert_int_equal(openpty(&master, &terminal, NULL, NULL, &(struct winsize){ .ws_col = 16 }),
			 0);
	assert_progress(master, terminal, "xterm", "\r\033[Ksampling 120...\r\033[K");
	assert_progress(master, terminal, "dumb", "");

	int ends[2];
	assert_int_equal(pipe(ends), 0);
	assert_progress(ends[0], ends[1], "xterm", "");
	close(ends[0]);
	close(ends[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(columns_align_by_width_and_not_by_bytes),
		cmocka_unit_test(a_name_loses_its_least_telling_parts_first),
		cmocka_unit_test(progress_shows_on_a_capable_terminal_alone),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
