#include "config/settings.h"

#include "base/quantity.h"
#include "base/text.h"
#include "config/ini_file.h"
#include "config/source.h"

#include <string.h>

#define ENVIRONMENT_PREFIX "HOT_PATH_"
#define LEAST_STACK_SIZE (1 << 10)
#define LEAST_BUFFER_SIZE (4 << 10)
#define MOST_STACK_SIZE (64 << 10)
// The kernel takes a multiple of 8 that fits in 16 bits.
#define KERNEL_STACK_SIZE 65528

static struct error *parse_text(const char *text, void *field)
{
	if (!g_utf8_validate(text, -1, NULL))
		return error_hint(error_new(FAULT_INPUT, "the value is not valid UTF-8"),
				  "save the file as UTF-8");
	*(const char **)field = text_intern(text);
	return NULL;
}

static struct error *parse_duration(const char *text, void *field)
{
	return quantity_parse_duration(text, field);
}

static struct error *parse_budget(const char *text, void *field)
{
	*(uint64_t *)field = 0;
	return g_ascii_strcasecmp(text, "auto") ? quantity_parse_duration(text, field) : NULL;
}

static struct error *parse_jobs(const char *text, void *field)
{
	*(uint64_t *)field = 0;
	return g_ascii_strcasecmp(text, "auto")
		       ? error_hint(quantity_parse_count(text, field),
				    "write auto, or how many cases may run at once, such as 2")
		       : NULL;
}

static struct error *parse_horizon(const char *text, void *field)
{
	return horizon_parse(text, field);
}

static struct error *parse_schedule(const char *text, void *field)
{
	return schedule_parse(text, field);
}

static struct error *parse_percent(const char *text, void *field)
{
	return quantity_parse_percent(text, field);
}

static struct error *parse_clock(const char *text, void *field)
{
	for (enum sample_clock clock = 0; clock < SAMPLE_CLOCKS; clock++) {
		if (g_ascii_strcasecmp(text, sample_clock_names[clock]) != 0)
			continue;
		*(enum sample_clock *)field = clock;
		return NULL;
	}
	return error_hint(error_new(FAULT_INPUT, "\"%s\" is no event to sample on", text),
			  "write auto, cycles or cpu-clock");
}

static struct error *parse_frequency(const char *text, void *field)
{
	if (g_ascii_strcasecmp(text, "auto") != 0)
		return error_hint(quantity_parse_count(text, field),
				  "write auto, or the samples to take in a second, such as 999");
	*(uint64_t *)field = 0;
	return NULL;
}

static struct error *parse_stack_size(const char *text, void *field)
{
	uint64_t bytes;
	TRY(quantity_parse_size(text, &bytes));
	if (bytes < LEAST_STACK_SIZE || bytes > MOST_STACK_SIZE)
		return error_new(FAULT_INPUT, "\"%s\" is not between 1K and 64K", text);
	*(uint64_t *)field = MIN(bytes, KERNEL_STACK_SIZE) / 8 * 8;
	return NULL;
}

static struct error *parse_count(const char *text, void *field)
{
	return quantity_parse_count(text, field);
}

static bool is_zero(const char *text, void *field)
{
	*(uint64_t *)field = 0;
	return g_regex_match_simple("^0+(\\.0+)? *(m?s)?$", text, G_REGEX_RAW, 0);
}

static struct error *parse_count_or_zero(const char *text, void *field)
{
	return is_zero(text, field) ? NULL : quantity_parse_count(text, field);
}

static struct error *parse_duration_or_zero(const char *text, void *field)
{
	return is_zero(text, field) ? NULL : quantity_parse_duration(text, field);
}

static struct error *parse_buffer(const char *text, void *field)
{
	TRY(quantity_parse_size(text, field));
	if (*(uint64_t *)field < LEAST_BUFFER_SIZE)
		return error_hint(error_new(FAULT_INPUT, "\"%s\" is less than 4K", text),
				  "write it with its unit: 64M");
	return NULL;
}

static struct error *parse_triggers(const char *text, void *field)
{
	return triggers_parse(text, field);
}

static struct error *parse_capture(const char *text, void *field)
{
	g_auto(GStrv) words = g_regex_split_simple("[, ]+", text, G_REGEX_RAW, 0);
	*(unsigned *)field = 0;
	for (char **word = words; *word; word++) {
		bool is_dump = !g_ascii_strcasecmp(*word, "dump");
		if (!is_dump && g_ascii_strcasecmp(*word, "trace") != 0)
			return error_hint(error_new(FAULT_INPUT, "cannot capture \"%s\"", *word),
					  "write trace, dump or trace,dump");
		*(unsigned *)field |= is_dump ? CAPTURE_DUMP : CAPTURE_TRACE;
	}
	return NULL;
}

#define FIELD(member) offsetof(struct settings, member)

static const struct setting {
	const char *section, *key;
	const char *usual; // NULL leaves the field zero
	struct error *(*parse)(const char *text, void *field);
	size_t offset;
} table[] = {
	{ "project", "default_scenario", NULL, parse_text, FIELD(project.default_scenario) },
	{ "project", "benchmark_files", NULL, parse_text, FIELD(project.benchmark_files) },
	{ "project", "lua_timeout", "10s", parse_duration, FIELD(project.lua_timeout_ns) },
	{ "run", "timeout", "60s", parse_duration, FIELD(run.timeout_ns) },
	{ "profile", "clock", "auto", parse_clock, FIELD(profile.clock) },
	{ "profile", "frequency", "auto", parse_frequency, FIELD(profile.frequency_hz) },
	{ "profile", "stack_size", "32K", parse_stack_size, FIELD(profile.stack_size) },
	{ "profile", "events", NULL, parse_text, FIELD(profile.events) },
	{ "bench", "budget", "auto", parse_budget, FIELD(bench.budget_ns) },
	{ "bench", "horizon", NULL, parse_horizon, FIELD(bench.horizon) },
	{ "compare", "threshold", "2%", parse_percent, FIELD(compare.threshold) },
	{ "compare", "budget", "auto", parse_budget, FIELD(compare.budget_ns) },
	{ "compare", "horizon", NULL, parse_horizon, FIELD(compare.horizon) },
	{ "compare", "schedule", "auto", parse_schedule, FIELD(compare.schedule) },
	{ "compare", "time_limit", NULL, parse_duration, FIELD(compare.time_limit_ns) },
	{ "compare", "jobs", "auto", parse_jobs, FIELD(compare.jobs) },
	{ "watch", "when", NULL, parse_triggers, FIELD(watch.when) },
	{ "watch", "for", NULL, parse_duration_or_zero, FIELD(watch.for_ns) },
	{ "watch", "skip", NULL, parse_count_or_zero, FIELD(watch.skip) },
	{ "watch", "count", "1", parse_count, FIELD(watch.count) },
	{ "watch", "before", "30s", parse_duration, FIELD(watch.before_ns) },
	{ "watch", "after", "1s", parse_duration_or_zero, FIELD(watch.after_ns) },
	{ "watch", "buffer", "64M", parse_buffer, FIELD(watch.buffer_bytes) },
	{ "watch", "capture", "trace", parse_capture, FIELD(watch.capture) },
	{ "watch", "match", NULL, parse_text, FIELD(watch.match) },
	{ "watch", "pid", NULL, parse_text, FIELD(watch.pid) },
	{ "watch", "output", NULL, parse_text, FIELD(watch.output) },
	{ "watch", "runtime", NULL, parse_text, FIELD(watch.runtime) },
	{ "watch", "frequency", "99", parse_count, FIELD(watch.frequency_hz) },
	{ "watch", "stack_size", "32K", parse_stack_size, FIELD(watch.stack_size) },
};

#define SETTING_COUNT G_N_ELEMENTS(table)

static struct error *assign(struct settings *settings, const struct setting *setting,
			    const char *text)
{
	if (!*text)
		return error_new(FAULT_INPUT, "the value is empty");
	return setting->parse(text, (char *)settings + setting->offset);
}

// A NULL section or key matches any. Letter case is ignored, and a key's "-" is a "_".
static const struct setting *find(const char *section, const char *key)
{
	g_autofree char *plain = key ? g_strdelimit(g_strdup(key), "-", '_') : NULL;
	for (size_t i = 0; i < SETTING_COUNT; i++)
		if ((!section || !g_ascii_strcasecmp(table[i].section, section)) &&
		    (!plain || !g_ascii_strcasecmp(table[i].key, plain)))
			return &table[i];
	return NULL;
}

// Adds a hint. `names` ends with NULL.
static struct error *suggest(struct error *err, const char *typed, const char **names)
{
	const char *nearest = text_nearest(typed, names, g_strv_length((char **)names));
	if (nearest)
		return error_hint(err, "did you mean \"%s\"?", nearest);
	g_autofree char *list = g_strjoinv(", ", (char **)names);
	return error_hint(err, "choose from: %s", list);
}

static struct error *unknown_section(const char *section)
{
	const char *names[SETTING_COUNT + 1] = { 0 };
	for (size_t i = 0, count = 0; i < SETTING_COUNT; i++)
		if (find(table[i].section, NULL) == &table[i])
			names[count++] = table[i].section;
	return suggest(error_new(FAULT_INPUT, "unknown section [%s]", section), section, names);
}

static struct error *unknown_key(const char *section, const char *key)
{
	struct error *err =
		*section ? error_new(FAULT_INPUT, "unknown key \"%s\" in [%s]", key, section)
			 : error_new(FAULT_INPUT, "the key \"%s\" is outside any section", key);
	g_autoptr(GString) homes = g_string_new(NULL);
	for (size_t i = 0; i < SETTING_COUNT; i++)
		if (find(table[i].section, key) == &table[i])
			g_string_append_printf(homes, "%s[%s]", homes->len ? " or " : "",
					       table[i].section);
	if (homes->len)
		return error_hint(err, "it belongs under %s", homes->str);
	const char *names[SETTING_COUNT + 1] = { 0 };
	for (size_t i = 0, count = 0; i < SETTING_COUNT; i++)
		if (!*section || !g_ascii_strcasecmp(table[i].section, section))
			names[count++] = table[i].key;
	return suggest(err, key, names);
}

struct file_state {
	struct settings *settings;
	unsigned lines[SETTING_COUNT]; // where each was set, or 0
};

static struct error *read_entry(void *context, const struct ini_entry *entry)
{
	struct file_state *state = context;
	if (!entry->key)
		return find(entry->section, NULL) ? NULL : unknown_section(entry->section);
	const struct setting *setting = find(entry->section, entry->key);
	if (!setting)
		return unknown_key(entry->section, entry->key);
	unsigned *line = &state->lines[setting - table];
	if (*line)
		return error_hint(
			error_new(FAULT_INPUT, "%s is already set on line %u", setting->key, *line),
			"remove one of the two");
	*line = entry->line;
	return error_wrap(assign(state->settings, setting, entry->value), "%s", setting->key);
}

// What follows the prefix in a variable's name, as a known section and a key; or NULL.
static char **split_variable(const char *name)
{
	if (!g_str_has_prefix(name, ENVIRONMENT_PREFIX))
		return NULL;
	g_autofree char *lower = g_ascii_strdown(name + strlen(ENVIRONMENT_PREFIX), -1);
	g_auto(GStrv) parts = g_strsplit(lower, "_", 2);
	return g_strv_length(parts) == 2 && find(parts[0], NULL) ? g_steal_pointer(&parts) : NULL;
}

static struct error *read_variable(struct settings *settings, const char *name)
{
	g_auto(GStrv) parts = split_variable(name);
	if (!parts)
		return NULL;
	const struct setting *setting = find(parts[0], parts[1]);
	if (!setting)
		return unknown_key(parts[0], parts[1]);
	// CI systems pass an input that was left out as an empty variable.
	g_autofree char *text = g_strstrip(g_strdup(g_getenv(name)));
	return *text ? assign(settings, setting, text) : NULL;
}

struct error *settings_load(const char *root, struct settings *settings)
{
	*settings = (struct settings){ 0 };
	for (size_t i = 0; i < SETTING_COUNT; i++)
		if (table[i].usual)
			TRY(assign(settings, &table[i], table[i].usual));

	g_autofree char *path = root ? source_settings_path(root) : NULL;
	struct file_state state = { .settings = settings };
	if (path)
		TRY(ini_file_read(path, read_entry, &state));

	g_auto(GStrv) names = g_listenv();
	for (char **name = names; *name; name++)
		TRY(error_wrap(read_variable(settings, *name), "%s in the environment", *name));
	return NULL;
}

static char *describe_stray(const char *name)
{
	g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
	for (size_t i = 0; i < SETTING_COUNT; i++) {
		g_autofree char *lower = g_strjoin("_", table[i].section, table[i].key, NULL);
		g_ptr_array_add(known, g_ascii_strup(lower, -1));
	}
	const char *nearest = text_nearest(name + strlen(ENVIRONMENT_PREFIX),
					   (const char *const *)known->pdata, known->len);
	g_autofree char *hint =
		nearest ? g_strconcat("; did you mean " ENVIRONMENT_PREFIX, nearest, "?", NULL)
			: NULL;
	return g_strconcat(name, " in the environment is not a setting", hint, NULL);
}

char **settings_stray_variables(void)
{
	// What the runner gives to workers and builds, which may start it again.
	static const char *const own[] = { "BINDINGS", "CFLAGS", "GENERATIONS", "INSIDE",
					   "COUNTS",   "MAPS",	 "PADDING",	"PIPES",
					   "LINKS",    "DRIVER", "PROGRESS",	NULL };
	g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
	g_auto(GStrv) names = g_listenv();
	for (char **name = names; *name; name++) {
		g_auto(GStrv) parts = split_variable(*name);
		if (parts ||
		    g_ascii_strncasecmp(*name, ENVIRONMENT_PREFIX, strlen(ENVIRONMENT_PREFIX)) ||
		    g_strv_contains(own, *name + strlen(ENVIRONMENT_PREFIX)))
			continue;
		g_autofree char *sentence = describe_stray(*name);
		g_strv_builder_add(sentences, sentence);
	}
	return g_strv_builder_end(sentences);
}

struct error *settings_set(struct settings *settings, const char *name, const char *text)
{
	g_auto(GStrv) parts = g_strsplit(name, ".", 2);
	const struct setting *setting = g_strv_length(parts) == 2 ? find(parts[0], parts[1]) : NULL;
	if (!setting)
		return error_new(FAULT_INPUT, "unknown setting \"%s\"", name);
	return assign(settings, setting, text);
}
