#include "bench/project/catalog.h"

#include "base/quantity.h"

#include <math.h>
#include <string.h>

// A record adds to the last one of the kind above it: an operation to a program, a case to a
// scenario, a scenario to a declaration. A suite takes the last declaration.
struct reader {
	struct catalog *catalog;
	const char *at, *end;
	const char *root, *bundled_root;
	struct program *program;
	struct bench_case next_case;
};

static const char *next_text(struct reader *reader)
{
	if (reader->at >= reader->end)
		return "";
	const char *text = reader->at;
	reader->at += strlen(text) + 1;
	return text;
}

static size_t next_count(struct reader *reader)
{
	return g_ascii_strtoull(next_text(reader), NULL, 10);
}

static size_t next_choice(struct reader *reader, const char *const *names, size_t count)
{
	const char *text = next_text(reader);
	size_t choice = count - 1;
	while (choice > 0 && strcmp(names[choice], text) != 0)
		choice--;
	return choice;
}

static void *new_block(struct reader *reader, size_t count, size_t size)
{
	void *block = g_malloc0_n(count, size);
	g_ptr_array_add(reader->catalog->blocks, block);
	return block;
}

static const char *const *next_words(struct reader *reader)
{
	size_t count = next_count(reader);
	const char **words = new_block(reader, count + 1, sizeof *words);
	for (size_t i = 0; i < count; i++)
		words[i] = next_text(reader);
	return words;
}

static void warn_of_redirection(const struct program *program)
{
	static const char *const operators[] = { "<", ">", ">>", "2>", "2>&1", "|", NULL };
	const char *const *word = program->run;
	while (*word && !g_strv_contains(operators, *word))
		word++;
	if (*word)
		fprintf(stderr,
			"profile-hot-path: warning: %s: no shell reads run, so \"%s\" is passed as "
			"an argument; use a command's stdin and stdout, or { \"sh\", \"-c\", "
			"\"...\" }\n",
			program->origin, *word);
}

static void read_program(struct reader *reader)
{
	struct program *program = new_block(reader, 1, sizeof *program);
	program->origin = next_text(reader);
	program->is_command = next_count(reader);
	program->root = next_count(reader) ? reader->bundled_root : reader->root;
	const char *build = next_text(reader);
	program->build = *build ? build : NULL;
	program->runtime = next_choice(reader, runtime_names, RUNTIME_COUNT);
	const char *cpus = next_text(reader);
	program->cpus = !strcmp(cpus, "auto")  ? CPUS_AUTO
			: !strcmp(cpus, "all") ? CPUS_ALL
					       : (int)g_ascii_strtoll(cpus, NULL, 10);
	const char *from = next_text(reader), *to = next_text(reader);
	program->input_from = *from ? from : NULL;
	program->output_to = *to ? to : NULL;
	program->run = next_words(reader);
	warn_of_redirection(program);
	reader->program = program;
}

void catalog_add_name(struct catalog *catalog, const char *name, struct operation *operation)
{
	g_hash_table_insert(catalog->operations, (char *)name, operation);
	g_ptr_array_add(catalog->names, (char *)name);
}

static void read_operation(struct reader *reader)
{
	struct operation *operation = new_block(reader, 1, sizeof *operation);
	*operation = (struct operation){ next_text(reader), reader->program };
	catalog_add_name(reader->catalog, operation->name, operation);
}

static struct operation *next_operation(struct reader *reader)
{
	return g_hash_table_lookup(reader->catalog->operations, next_text(reader));
}

static void read_alias(struct reader *reader)
{
	const char *name = next_text(reader);
	catalog_add_name(reader->catalog, name, next_operation(reader));
}

static struct error *read_declaration(struct reader *reader)
{
	struct bench_case *shared = &reader->next_case;
	*shared = (struct bench_case){ .origin = next_text(reader),
				       .declaration = shared->declaration + 1,
				       .threshold = NAN };
	shared->has_input = next_count(reader);
	const char *iterations = next_text(reader);
	const char *threshold = next_text(reader);
	const char *horizon = next_text(reader);
	const char *schedule = next_text(reader);
	shared->layouts = next_count(reader);
	shared->param_count = next_count(reader);
	if (*iterations)
		TRY(error_wrap(quantity_parse_count(iterations, &shared->iterations),
			       "%s: iterations", shared->origin));
	if (*threshold)
		TRY(error_wrap(quantity_parse_percent(threshold, &shared->threshold),
			       "%s: threshold", shared->origin));
	if (*horizon)
		TRY(error_wrap(horizon_parse(horizon, &shared->horizon), "%s: horizon",
			       shared->origin));
	if (*schedule)
		TRY(error_wrap(schedule_parse(schedule, &shared->schedule), "%s: schedule",
			       shared->origin));
	return NULL;
}

static void read_scenario(struct reader *reader)
{
	struct bench_case *shared = &reader->next_case;
	struct param *params = new_block(reader, shared->param_count, sizeof *params);
	shared->scenario = next_text(reader);
	shared->params = params;
	for (size_t i = 0; i < shared->param_count; i++) {
		params[i].name = next_text(reader);
		params[i].type =
			next_choice(reader, param_type_names, G_N_ELEMENTS(param_type_names));
		params[i].text = next_text(reader);
	}
}

void catalog_add_case(struct catalog *catalog, const struct bench_case *bench_case)
{
	g_hash_table_remove_all(catalog->by_name);
	g_array_append_vals(catalog->cases, bench_case, 1);
}

static void read_suite(struct reader *reader)
{
	struct suite suite = { .settings = reader->next_case };
	suite.framework = next_text(reader);
	suite.name = next_text(reader);
	enum driver driver = next_choice(reader, driver_names, DRIVER_COUNT);
	suite.exclude = next_words(reader);
	read_program(reader);
	reader->program->is_of_suite = true;
	reader->program->driver = driver;
	suite.program = reader->program;
	g_array_append_val(reader->catalog->suites, suite);
}

static void read_case(struct reader *reader)
{
	const struct operation *operation = next_operation(reader);
	reader->next_case.operation = operation->name;
	reader->next_case.program = operation->program;
	catalog_add_case(reader->catalog, &reader->next_case);
}

static guint hash_name(const void *key)
{
	const struct bench_case *one = key;
	return g_str_hash(one->operation) * 1000003 + g_str_hash(one->scenario);
}

static gboolean same_name(const void *left, const void *right)
{
	const struct bench_case *one = left, *other = right;
	return !strcmp(one->scenario, other->scenario) && !strcmp(one->operation, other->operation);
}

struct error *catalog_read(struct catalog *catalog, GBytes *records, const char *root,
			   const char *bundled_root)
{
	*catalog = (struct catalog){
		.suites = g_array_new(FALSE, FALSE, sizeof(struct suite)),
		.cases = g_array_new(FALSE, FALSE, sizeof(struct bench_case)),
		.operations = g_hash_table_new(g_str_hash, g_str_equal),
		.names = g_ptr_array_new(),
		.by_name = g_hash_table_new(hash_name, same_name),
		.blocks = g_ptr_array_new_with_free_func(g_free),
		.errors = g_ptr_array_new_with_free_func((GDestroyNotify)error_free),
		.records = g_bytes_ref(records),
	};
	size_t size;
	const char *data = g_bytes_get_data(records, &size);
	struct reader reader = {
		.catalog = catalog,
		.at = data,
		.end = data + size,
		.root = root,
		.bundled_root = bundled_root,
	};
	for (;;) {
		const char *kind = next_text(&reader);
		if (!strcmp(kind, "case"))
			read_case(&reader);
		else if (!strcmp(kind, "scenario"))
			read_scenario(&reader);
		else if (!strcmp(kind, "declaration"))
			TRY(read_declaration(&reader));
		else if (!strcmp(kind, "program"))
			read_program(&reader);
		else if (!strcmp(kind, "operation"))
			read_operation(&reader);
		else if (!strcmp(kind, "alias"))
			read_alias(&reader);
		else if (!strcmp(kind, "suite"))
			read_suite(&reader);
		else if (!strcmp(kind, "end"))
			return NULL;
		else
			return error_new(FAULT_INPUT, "a scenario file altered Lua's own library");
	}
}

void catalog_clear(struct catalog *catalog)
{
	g_clear_pointer(&catalog->suites, g_array_unref);
	g_clear_pointer(&catalog->cases, g_array_unref);
	g_clear_pointer(&catalog->operations, g_hash_table_unref);
	g_clear_pointer(&catalog->names, g_ptr_array_unref);
	g_clear_pointer(&catalog->by_name, g_hash_table_unref);
	g_clear_pointer(&catalog->blocks, g_ptr_array_unref);
	g_clear_pointer(&catalog->errors, g_ptr_array_unref);
	g_clear_pointer(&catalog->records, g_bytes_unref);
}

const struct bench_case *catalog_find(const struct catalog *catalog, const char *operation,
				      const char *scenario)
{
	for (guint i = g_hash_table_size(catalog->by_name); i < catalog->cases->len; i++)
		g_hash_table_add(catalog->by_name, (void *)catalog_at(catalog, i));
	struct bench_case wanted = { .operation = operation, .scenario = scenario };
	return g_hash_table_lookup(catalog->by_name, &wanted);
}
