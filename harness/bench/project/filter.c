#include "bench/project/filter.h"

#include "base/text.h"
#include "bench/project/override.h"
#include "bench/project/selection.h"

#include <fnmatch.h>
#include <string.h>

// How a parameter may stand to the value.
enum {
	BELOW = 1,
	EQUAL = 2,
	ABOVE = 4
};

// A sign comes before those that it starts with.
static const struct relation {
	const char *sign;
	unsigned accepts;
	bool is_order;
} relations[] = {
	{ "==", EQUAL, false },	       { "=", EQUAL, false }, { "!=", BELOW | ABOVE, false },
	{ "<=", BELOW | EQUAL, true }, { "<", BELOW, true },  { ">=", ABOVE | EQUAL, true },
	{ ">", ABOVE, true },
};

// Its strings are interned.
struct condition {
	const char *name;
	struct relation relation;
	const char *value;
	const char *number, *boolean; // the value as a parameter would spell it, or NULL
};

static bool parse(const char *text, struct condition *condition)
{
	const char *sign = text + strcspn(text, "=!<>");
	const struct relation *relation = relations, *end = relations + G_N_ELEMENTS(relations);
	while (relation < end && !g_str_has_prefix(sign, relation->sign))
		relation++;
	g_autofree char *name = g_strstrip(g_strndup(text, sign - text));
	if (relation == end || !*name)
		return false;
	g_autofree char *value = g_strstrip(g_strdup(sign + strlen(relation->sign)));
	// Through a double, a large integer would lose its last digits.
	const char *integer = override_spelling(PARAM_INTEGER, value);
	*condition = (struct condition){
		.name = text_intern(name),
		.relation = *relation,
		.value = text_intern(value),
		.number = integer ? integer : override_spelling(PARAM_NUMBER, value),
		.boolean = override_spelling(PARAM_BOOLEAN, value),
	};
	return true;
}

static long double number_of(const char *text)
{
	gint64 integer;
	if (g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &integer, NULL))
		return integer;
	return g_ascii_strtod(text, NULL);
}

// 0 if the two cannot be compared.
static unsigned standing(const struct condition *condition, const struct param *param)
{
	if (param->type == PARAM_INTEGER || param->type == PARAM_NUMBER) {
		if (!condition->number)
			return 0;
		long double ours = number_of(param->text), theirs = number_of(condition->number);
		return ours < theirs ? BELOW : ours > theirs ? ABOVE : EQUAL;
	}
	if (condition->relation.is_order)
		return 0;
	if (param->type == PARAM_BOOLEAN) {
		if (!condition->boolean)
			return 0;
		return strcmp(param->text, condition->boolean) ? ABOVE : EQUAL;
	}
	bool matches = !strcmp(param->text, condition->value) ||
		       !fnmatch(condition->value, param->text, 0);
	return matches ? EQUAL : ABOVE;
}

static bool meets(const struct condition *condition, const struct param *param)
{
	unsigned found = standing(condition, param);
	// What cannot be compared is at least not equal.
	if (!found && !condition->relation.is_order)
		found = ABOVE;
	return found & condition->relation.accepts;
}

// The values that the cases have for a parameter; or, for NULL, their parameters' names.
static GPtrArray *distinct(const GPtrArray *cases, const char *name)
{
	GPtrArray *texts = g_ptr_array_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		for (size_t j = 0; j < one->param_count; j++) {
			char *text = (char *)(name ? one->params[j].text : one->params[j].name);
			if ((!name || !strcmp(name, one->params[j].name)) &&
			    g_hash_table_add(seen, text))
				g_ptr_array_add(texts, text);
		}
	}
	return texts;
}

static struct error *unknown_parameter(const GPtrArray *cases, const char *name, const char *which)
{
	struct error *err = error_new(FAULT_INPUT, "no %s has a parameter \"%s\"", which, name);
	g_autoptr(GPtrArray) names = distinct(cases, NULL);
	const char *nearest = text_nearest(name, (const char *const *)names->pdata, names->len);
	if (nearest)
		return error_hint(err, "did you mean \"%s\"?", nearest);
	g_autofree char *list = selection_list(names);
	return error_hint(err, "the parameters are: %s", names->len ? list : "none");
}

static struct error *apply(const char *text, GPtrArray *cases, const char *which)
{
	struct condition condition;
	if (!parse(text, &condition))
		return error_hint(error_new(FAULT_INPUT, "it is not a condition"),
				  "write NAME=VALUE, or use != < <= > >= inside quotes: "
				  "--where 'records>=25'");
	g_autoptr(GPtrArray) kept = g_ptr_array_new();
	bool is_comparable = false;
	for (guint i = 0; i < cases->len; i++) {
		const struct param *param = case_param(cases->pdata[i], condition.name);
		is_comparable = is_comparable || (param && standing(&condition, param));
		// A broken part may have a case that meets it.
		const struct program *program = ((struct bench_case *)cases->pdata[i])->program;
		if ((param && meets(&condition, param)) || (program && program->broken))
			g_ptr_array_add(kept, cases->pdata[i]);
	}
	if (is_comparable && kept->len) {
		g_ptr_array_set_size(cases, 0);
		g_ptr_array_extend(cases, kept, NULL, NULL);
		return NULL;
	}

	g_autoptr(GPtrArray) values = distinct(cases, condition.name);
	if (!values->len)
		return unknown_parameter(cases, condition.name, which);
	struct error *err;
	if (is_comparable)
		err = error_new(FAULT_INPUT, "no %s matches", which);
	else if (condition.relation.is_order)
		err = error_new(FAULT_INPUT, "%s compares only numbers", condition.relation.sign);
	else
		err = error_new(FAULT_INPUT, "\"%s\" is not of the type of %s", condition.value,
				condition.name);
	g_autofree char *list = selection_list(values);
	return error_hint(err, "the values of %s are: %s", condition.name, list);
}

struct error *filter_cases(const char *const *conditions, GPtrArray *cases)
{
	for (size_t i = 0; conditions[i]; i++)
		TRY(error_wrap(
			apply(conditions[i], cases,
			      i ? "case that meets the earlier conditions" : "selected case"),
			"--where %s", conditions[i]));
	return NULL;
}
