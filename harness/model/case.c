#include "model/case.h"

#include <fnmatch.h>
#include <string.h>

const char *const param_type_names[PARAM_BOOLEAN + 1] = {
	[PARAM_INTEGER] = "integer",
	[PARAM_NUMBER] = "number",
	[PARAM_STRING] = "string",
	[PARAM_BOOLEAN] = "boolean",
};

#define NAME(constant, name) #name,
const char *const runtime_names[RUNTIME_COUNT] = { RUNTIMES(NAME) };

const char *const driver_names[DRIVER_COUNT] = { "auto", "loop", "framework" };

struct program program_for_framework(const struct program *program, const char *reason,
				     const char *company)
{
	struct program own = *program;
	own.is_command = true;
	own.runs_once = false;
	own.run = program->own.run;
	own.own.reason = reason;
	own.own.company = company ?: "";
	return own;
}

const struct param *case_param(const struct bench_case *bench_case, const char *name)
{
	for (size_t i = 0; i < bench_case->param_count; i++)
		if (!strcmp(bench_case->params[i].name, name))
			return &bench_case->params[i];
	return NULL;
}

char *case_name(const char *operation, const char *scenario)
{
	return g_strjoin("/", operation, scenario, NULL);
}

bool case_matches(const char *pattern, const char *operation, const char *scenario)
{
	g_autofree char *name = case_name(operation, scenario);
	return !strcmp(pattern, operation) || !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

bool case_fits(const char *pattern, const struct bench_case *bench_case)
{
	return case_matches(pattern, bench_case->operation, bench_case->scenario) ||
	       (bench_case->former_scenario &&
		case_matches(pattern, bench_case->operation, bench_case->former_scenario));
}

bool case_could_start(const char *pattern, const char *prefix)
{
	return !strncmp(pattern, prefix, MIN(strlen(prefix), strcspn(pattern, "*?[\\")));
}

bool case_is_literal(const char *pattern)
{
	return !strpbrk(pattern, "*?[\\");
}

static bool same_value(const struct param *a, const struct param *b)
{
	if (a->type == PARAM_STRING || b->type == PARAM_STRING)
		return a->type == b->type && !strcmp(a->text, b->text);
	if (a->type == PARAM_NUMBER || b->type == PARAM_NUMBER)
		return g_ascii_strtod(a->text, NULL) == g_ascii_strtod(b->text, NULL);
	return !strcmp(a->text, b->text);
}

bool params_equal(const struct param *a, size_t a_count, const struct param *b, size_t b_count)
{
	for (size_t i = 0; i < a_count && a_count == b_count; i++)
		if (strcmp(a[i].name, b[i].name) != 0 || !same_value(&a[i], &b[i]))
			return false;
	return a_count == b_count;
}
