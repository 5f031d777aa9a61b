#include "report/profile/assembly_text.h"

#include "base/quantity.h"
#include "base/text.h"
#include "report/text/width.h"

#include <string.h>

#define NAMES_IN_HINT 8
#define NAME_COLUMNS 48

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static double number_of(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

enum fit {
	FIT_NAME,
	FIT_PART, // "Reader::Parse" or "Reader.Parse", for a longer name
	FIT_INLINED,
	FITS,
};

static bool has_part(const char *name, const char *part)
{
	g_autoptr(GString) dotted = g_string_new(name);
	g_string_replace(dotted, "::", ".", 0);
	return strstr(name, part) || strstr(dotted->str, part);
}

static bool fits(const json_t *function, const char *name, enum fit fit)
{
	if (fit != FIT_INLINED)
		return fit == FIT_NAME ? !strcmp(text_of(function, "name"), name)
				       : has_part(text_of(function, "name"), name);
	const json_t *rows = json_object_get(function, "instructions");
	for (size_t i = 0; i < json_array_size(rows); i++)
		if (has_part(text_of(json_array_get(rows, i), "inlined"), name))
			return true;
	return false;
}

struct error *assembly_text_find(const json_t *assembly, const char *name, json_t **functions)
{
	const json_t *all = json_object_get(assembly, "functions");
	json_auto_t *found = json_array();
	for (enum fit fit = 0; fit < FITS && !json_array_size(found); fit++)
		for (size_t i = 0; i < json_array_size(all); i++)
			if (fits(json_array_get(all, i), name, fit))
				json_array_append(found, json_array_get(all, i));
	if (json_array_size(found)) {
		*functions = json_incref(found);
		return NULL;
	}
	if (!json_array_size(all))
		return error_hint(
			error_new(FAULT_MEASURE, "the profile has no function's machine code"),
			"it needs the binaries, or for generated code a JIT dump");
	g_autoptr(GString) names = g_string_new(NULL);
	for (size_t i = 0; i < MIN(json_array_size(all), NAMES_IN_HINT); i++) {
		g_autofree char *printable =
			text_printable(text_of(json_array_get(all, i), "name"));
		g_autofree char *fitted = width_fit_name(printable, NAME_COLUMNS);
		g_string_append_printf(names, "%s%s", i ? ", " : "", fitted);
	}
	return error_hint(error_new(FAULT_INPUT,
				    "\"%s\" is not among the hottest functions, whose code is kept",
				    name),
			  "give a name, or part of one, from: %s", names->str);
}

static void G_GNUC_PRINTF(2, 3) write_line(GString *out, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	g_autofree char *printable = text_printable(text);
	g_string_append_printf(out, "%s\n", g_strchomp(printable));
}

static char *source_of(const struct subject *subject, const json_t *row, const json_t *sources)
{
	const char *file = text_of(row, "file"), *inlined = text_of(row, "inlined");
	uint32_t line = (uint32_t)json_integer_value(json_object_get(row, "line"));
	g_autofree char *key = g_strdup_printf("%u", line);
	g_autofree char *place = *file ? subject_place(subject, file, line) : g_strdup("");
	g_autofree char *name = width_fit_name(inlined, NAME_COLUMNS);
	const char *text = text_of(json_object_get(json_object_get(sources, "files"), file), key);
	text += strspn(text, " \t");
	return g_strchug(g_strconcat(place, *name ? " (" : "", name, *name ? ", inlined)" : "",
				     *text ? "  " : "", text, NULL));
}

// A target is the last operand.
static char *instruction_of(const json_t *row)
{
	const char *text = text_of(row, "text"), *operand = strrchr(text, ' ');
	const char *target = text_of(row, "target"), *callee = text_of(row, "callee");
	if (!operand || (!*target && !*callee))
		return g_strdup(text);
	bool is_back = strtoull(target, NULL, 16) <= strtoull(text_of(row, "address"), NULL, 16);
	return g_strdup_printf("%.*s %s%s", (int)(operand - text), text, *target ? target : callee,
			       *target && is_back ? " (back)" : "");
}

static void write_function(GString *out, const struct subject *subject, const json_t *function,
			   const json_t *sources)
{
	const json_t *rows = json_object_get(function, "instructions");
	g_autoptr(GHashTable) targets = g_hash_table_new(g_str_hash, g_str_equal);
	for (size_t i = 0; i < json_array_size(rows); i++)
		g_hash_table_add(targets, (void *)text_of(json_array_get(rows, i), "target"));
	g_autofree char *shown = g_strdup("");
	write_line(out, "  %6s  %10s  instruction", "share", "address");
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);
		if (json_object_get(row, "after_gap"))
			write_line(out, "  %6s  %10s", "", "...");
		g_autofree char *source = source_of(subject, row, sources);
		if (strcmp(source, shown) != 0)
			write_line(out, "  %6s  ; %s", "", *source ? source : "no line");
		g_free(shown);
		shown = g_steal_pointer(&source);
		double share = number_of(row, "weight") / number_of(function, "weight");
		g_autofree char *text = instruction_of(row);
		write_line(out, "  %6s  %10s %c%s", share > 0 ? quantity_percent(share).text : "",
			   text_of(row, "address"),
			   g_hash_table_contains(targets, text_of(row, "address")) ? '>' : ' ',
			   text);
	}
}

void assembly_text_write(GString *out, const struct subject *subject, const json_t *assembly,
			 const json_t *functions, const json_t *sources)
{
	for (size_t i = 0; i < json_array_size(functions); i++) {
		const json_t *function = json_array_get(functions, i);
		write_line(out, "%s in %s: %s of the samples of %s", text_of(function, "name"),
			   text_of(function, "module"),
			   quantity_percent(number_of(function, "weight") /
					    number_of(assembly, "weight"))
				   .text,
			   text_of(assembly, "event"));
		if (*text_of(function, "compiled_as"))
			write_line(out, "compiled as %s", text_of(function, "compiled_as"));
		g_string_append_c(out, '\n');
		write_function(out, subject, function, sources);
		g_string_append_c(out, '\n');
	}
	g_string_append(
		out, "Shares are of the function, and > marks the target of a jump. A sample often "
		     "lands on the\ninstruction after the one that was slow.\n");
}
