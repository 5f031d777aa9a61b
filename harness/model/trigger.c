#include "model/trigger.h"

#include "base/text.h"

#include <string.h>

#define VALID                                                                                      \
	"the triggers are cpu>80%, rss>2G, faults>5000/s, steal>10%, throttled>20%, exit, crash, " \
	"signal, and for .NET gen0>1M, gen1>10M and gen2>100M"
// A comma before a digit is part of a number, and a space may stand before a unit.
#define SEPARATOR                                                                                  \
	",(?!\\d)|[;|\\n]|\\bor\\b|\\s(?=cpu|rss|faults|steal|throttled|exit|crash|sig|gen)"

const char *const trigger_names[TRIGGER_KINDS] = { "cpu",  "rss",   "faults", "steal", "throttled",
						   "exit", "crash", "signal", "gen" };

static const char *const examples[TRIGGER_KINDS] = {
	[TRIGGER_CPU] = "80%",	 [TRIGGER_RSS] = "2G",	      [TRIGGER_FAULTS] = "5000/s",
	[TRIGGER_STEAL] = "10%", [TRIGGER_THROTTLED] = "20%", [TRIGGER_GENERATION] = "100M",
};

static bool find_kind(const char *name, struct trigger *trigger)
{
	if (g_regex_match_simple("^gen[012]$", name, G_REGEX_RAW, 0)) {
		trigger->kind = TRIGGER_GENERATION;
		trigger->generation = name[3] - '0';
		return true;
	}
	if (g_str_equal(name, "sigusr1"))
		name = trigger_names[TRIGGER_SIGNAL];
	for (trigger->kind = 0; trigger->kind < TRIGGER_GENERATION; trigger->kind++)
		if (g_str_equal(name, trigger_names[trigger->kind]))
			return true;
	return false;
}

static struct error *parse_bytes(const char *text, double *limit)
{
	if (g_ascii_isdigit(text[strlen(text) - 1]))
		return error_hint(error_new(FAULT_INPUT, "\"%s\" has no unit", text),
				  "write it as 512K, 100M or 2G");
	uint64_t bytes;
	TRY(quantity_parse_size(text, &bytes));
	*limit = (double)bytes;
	return NULL;
}

static struct error *parse_rate(const char *text, double *limit)
{
	g_autofree char *number =
		g_strndup(text, strlen(text) - (g_str_has_suffix(text, "/s") ? 2 : 0));
	uint64_t count = 0;
	if (!g_str_equal(number, "0"))
		TRY(error_hint(quantity_parse_count(number, &count),
			       "write the faults in a second: 5000/s or 5k/s"));
	*limit = (double)count;
	return NULL;
}

static struct error *parse_limit(const char *text, struct trigger *trigger)
{
	switch (trigger->kind) {
	case TRIGGER_RSS:
	case TRIGGER_GENERATION:
		return parse_bytes(text, &trigger->limit);
	case TRIGGER_FAULTS:
		return parse_rate(text, &trigger->limit);
	default:
		return quantity_parse_percent(text, &trigger->limit);
	}
}

static struct error *check_possible(const struct trigger *trigger)
{
	bool is_part = trigger->kind == TRIGGER_STEAL || trigger->kind == TRIGGER_THROTTLED;
	if (trigger->is_floor ? !trigger->limit : is_part && trigger->limit >= 1)
		return error_new(FAULT_INPUT, "that can never happen");
	if (trigger->kind != TRIGGER_GENERATION)
		return NULL;
	if (trigger->is_floor)
		return error_new(FAULT_INPUT,
				 ".NET can only wait for more bytes than a limit, with >");
	return trigger->limit > UINT32_MAX
		       ? error_new(FAULT_INPUT, ".NET takes only limits under 4G")
		       : NULL;
}

static struct error *parse_one(const char *text, struct trigger *trigger)
{
	*trigger = (struct trigger){ 0 };
	size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");
	g_autofree char *name = g_ascii_strdown(text, (gssize)length);
	if (!find_kind(name, trigger))
		return error_hint(error_new(FAULT_INPUT, "there is no such trigger"), "%s", VALID);
	const char *example = examples[trigger->kind];
	const char *sign = text + length + strspn(text + length, " \t");
	if (!example) {
		trigger->text = trigger_names[trigger->kind];
		return *sign ? error_hint(error_new(FAULT_INPUT, "%s takes no value", name), "%s",
					  VALID)
			     : NULL;
	}
	if (*sign && ((*sign != '>' && *sign != '<') || sign[1] == '='))
		return error_hint(error_new(FAULT_INPUT, "the comparison must be > or <"),
				  "write '%s>%s'", name, example);
	g_autofree char *value = g_strstrip(g_strdup(*sign ? sign + 1 : ""));
	if (!*value)
		return error_hint(error_new(FAULT_INPUT, "it is incomplete, with no limit"),
				  "write '%s>%s', in quotes so that the shell leaves the > alone",
				  name, example);
	trigger->is_floor = *sign == '<';
	TRY(parse_limit(value, trigger));
	bool lacks_unit = trigger->kind == TRIGGER_FAULTS && !g_str_has_suffix(value, "/s");
	g_autofree char *plain =
		g_strdup_printf("%s%c%s%s", name, *sign, value, lacks_unit ? "/s" : "");
	trigger->text = text_intern(plain);
	return check_possible(trigger);
}

struct error *triggers_parse(const char *text, struct triggers *triggers)
{
	triggers->count = 0;
	g_auto(GStrv) parts =
		g_regex_split_simple(SEPARATOR, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
	for (char **part = parts; *part; part++) {
		if (!*g_strstrip(*part))
			continue;
		struct trigger trigger;
		g_autofree char *shown = text_printable(*part);
		TRY(error_wrap(parse_one(*part, &trigger), "\"%s\"", shown));
		if (triggers->count == TRIGGER_MOST)
			return error_new(FAULT_INPUT, "there may be at most %d triggers",
					 TRIGGER_MOST);
		if (trigger.kind == TRIGGER_GENERATION && triggers_find(triggers, trigger.kind))
			return error_new(FAULT_INPUT,
					 ".NET can watch only one generation at a time");
		triggers->items[triggers->count++] = trigger;
	}
	return triggers->count
		       ? NULL
		       : error_hint(error_new(FAULT_INPUT, "it names no trigger"), "%s", VALID);
}

const struct trigger *triggers_find(const struct triggers *triggers, enum trigger_kind kind)
{
	for (unsigned i = 0; i < triggers->count; i++)
		if (triggers->items[i].kind == kind)
			return &triggers->items[i];
	return NULL;
}

struct quantity_text trigger_format(enum trigger_kind kind, double value)
{
	if (kind == TRIGGER_RSS)
		return quantity_size(value);
	if (kind != TRIGGER_FAULTS)
		return quantity_percent(value);
	struct quantity_text rate = quantity_count(value);
	g_strlcat(rate.text, "/s", sizeof rate.text);
	return rate;
}
