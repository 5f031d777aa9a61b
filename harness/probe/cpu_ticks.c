#include "probe/cpu_ticks.h"

#include "base/file.h"

#include <math.h>

// The guest columns that follow these are already inside USER and NICE.
enum column {
	USER,
	NICE,
	SYSTEM,
	IDLE,
	IOWAIT,
	IRQ,
	SOFTIRQ,
	STEAL,
	COLUMN_COUNT
};

static struct cpu_ticks with_total(struct cpu_ticks ticks)
{
	ticks.total =
		ticks.user + ticks.system + ticks.idle + (isnan(ticks.steal) ? 0 : ticks.steal);
	return ticks;
}

// `text` is what follows "cpu".
static void add_row(GArray *rows, char *text)
{
	int cpu = g_ascii_isdigit(*text) ? (int)g_ascii_strtoull(text, &text, 10) : CPU_TICKS_ALL;
	double columns[COLUMN_COUNT] = { [STEAL] = NAN };
	int count = 0;
	while (count < COLUMN_COUNT && *text == ' ' && g_ascii_isdigit(*g_strchug(text)))
		columns[count++] = (double)g_ascii_strtoull(text, &text, 10);
	if (count <= IDLE)
		return;
	struct cpu_ticks row = with_total((struct cpu_ticks){
		.cpu = cpu,
		.user = columns[USER] + columns[NICE],
		.system = columns[SYSTEM] + columns[IRQ] + columns[SOFTIRQ],
		.idle = columns[IDLE] + columns[IOWAIT],
		.steal = columns[STEAL],
		.iowait = columns[IOWAIT],
	});
	g_array_append_val(rows, row);
}

GArray *cpu_ticks_read(const char *root)
{
	GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct cpu_ticks));
	g_autofree char *text = file_peek("%s/proc/stat", root);
	g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
	for (char **line = lines; *line; line++)
		if (g_str_has_prefix(*line, "cpu"))
			add_row(rows, *line + 3);
	return rows;
}

struct cpu_ticks cpu_ticks_find(const GArray *rows, int cpu)
{
	for (guint i = 0; i < rows->len; i++)
		if (g_array_index(rows, struct cpu_ticks, i).cpu == cpu)
			return g_array_index(rows, struct cpu_ticks, i);
	return (struct cpu_ticks){ cpu, NAN, NAN, NAN, NAN, NAN, NAN };
}

struct cpu_ticks cpu_ticks_between(struct cpu_ticks before, struct cpu_ticks after)
{
	return with_total((struct cpu_ticks){
		.cpu = after.cpu,
		.user = cpu_ticks_growth(before.user, after.user),
		.system = cpu_ticks_growth(before.system, after.system),
		.idle = cpu_ticks_growth(before.idle - before.iowait, after.idle - after.iowait) +
			cpu_ticks_growth(before.iowait, after.iowait),
		.iowait = cpu_ticks_growth(before.iowait, after.iowait),
		.steal = cpu_ticks_growth(before.steal, after.steal),
	});
}
