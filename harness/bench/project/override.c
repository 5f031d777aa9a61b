#include "bench/project/override.h"

#include "base/quantity.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

// Each of these gives the value's one spelling, interned; or NULL if the text is not a value.

static const char *integer_text(const char *text)
{
	gint64 value;
	if (!g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &value, NULL)) {
		uint64_t count;
		bool negative = *text == '-';
		SCOPED(error) struct error *err = quantity_parse_count(text + negative, &count);
		if (err)
			return NULL;
		value = negative ? -(gint64)count : (gint64)count;
	}
	g_autofree char *plain = g_strdup_printf("%" G_GINT64_FORMAT, value);
	return text_intern(plain);
}

static const char *number_text(const char *text)
{
	char *end;
	double value = g_ascii_strtod(text, &end);
	// "1,500" is 1.5 to some people.
	if (end == text || *end || !isfinite(value))
		return strchr(text, ',') ? NULL : integer_text(text);
	return text_intern(quantity_exact(value).text);
}

static const char *boolean_text(const char *text)
{
	if (!g_ascii_strcasecmp(text, "true"))
		return "true";
	return g_ascii_strcasecmp(text, "false") ? NULL : "false";
}

static const char *string_text(const char *text)
{
	return g_utf8_validate(text, -1, NULL) ? text_intern(text) : NULL;
}

static const struct {
	const char *(*parse)(const char *text);
	const char *expected;
} types[] = {
	[PARAM_INTEGER] = { integer_text, "a whole number, such as 0, -5, 1_000 or 1k" },
	[PARAM_NUMBER] = { number_text, "a number, such as 0.5 or 1e-3" },
	[PARAM_STRING] = { string_text, "valid UTF-8" },
	[PARAM_BOOLEAN] = { boolean_text, "true or false" },
};

const char *override_spelling(enum param_type type, const char *text)
{
	return types[type].parse(text);
}

static struct error *unknown_param(const struct bench_case *bench_case, const char *name)
{
	struct error *err = error_new(FAULT_INPUT, "%s/%s has no parameter \"%s\"",
				      bench_case->operation, bench_case->scenario, name);
	if (!bench_case->param_count)
		return error_hint(err, "declare it in vary or fixed, at %s", bench_case->origin);
	g_autofree const char **names = g_new0(const char *, bench_case->param_count + 1);
	for (size_t i = 0; i < bench_case->param_count; i++)
		names[i] = bench_case->params[i].name;
	const char *nearest = text_nearest(name, names, bench_case->param_count);
	if (nearest)
		return error_hint(err, "did you mean \"%s\"?", nearest);
	g_autofree char *list = g_strjoinv(", ", (char **)names);
	return error_hint(err, "its parameters are: %s", list);
}

static struct error *apply_one(const char *override, const struct bench_case *bench_case)
{
	const char *equals = strchr(override, '=');
	if (!equals)
		return error_hint(error_new(FAULT_INPUT, "--set %s has no value", override),
				  "write it as --set name=value");
	g_autofree char *name = g_strstrip(g_strndup(override, equals - override));
	struct param *param = (struct param *)case_param(bench_case, name);
	if (!param)
		return unknown_param(bench_case, name);
	g_autofree char *typed = g_strdup(equals + 1);
	param->text =
		types[param->type].parse(param->type == PARAM_STRING ? typed : g_strstrip(typed));
	if (!param->text)
		return error_new(FAULT_INPUT, "the parameter \"%s\" must be %s, not \"%s\"", name,
				 types[param->type].expected, typed);
	return NULL;
}

struct error *override_apply(const char *const *overrides, GPtrArray *blocks,
			     const struct bench_case **bench_case)
{
	if (!overrides || !*overrides)
		return NULL;
	if ((*bench_case)->program->is_of_suite)
		return error_hint(error_new(FAULT_INPUT,
					    "the arguments of %s/%s are fixed in its source",
					    (*bench_case)->operation, (*bench_case)->scenario),
				  "add the value there, and pick its case by name or with --where");
	struct bench_case *copy = g_memdup2(*bench_case, sizeof *copy);
	struct param *params = g_memdup2(copy->params, copy->param_count * sizeof *params);
	copy->params = params;
	g_ptr_array_add(blocks, copy);
	g_ptr_array_add(blocks, params);
	for (; *overrides; overrides++)
		TRY(apply_one(*overrides, copy));
	*bench_case = copy;
	return NULL;
}
