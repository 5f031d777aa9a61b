#include "live/watch/event_text.h"

#include "base/child.h"
#include "base/secret.h"
#include "store/json.h"

#include <math.h>

char *event_text_heading(const struct event_seen *event)
{
	const struct trigger *trigger = &event->trigger;
	if (!isnan(event->value))
		return g_strdup_printf("%s fired at %s", trigger->text,
				       trigger_format(trigger->kind, event->value).text);
	if (trigger->kind == TRIGGER_SIGNAL)
		return g_strdup("SIGUSR1 fired");
	if (trigger->kind == TRIGGER_GENERATION)
		return g_strdup_printf("%s fired in process %d", trigger->text, event->pid);
	g_autofree char *how = event->has_status ? child_describe_status(event->status) : NULL;
	return g_strdup_printf("%s fired: process %d %s", trigger->text, event->pid,
			       how ? how : "ended, and the kernel does not tell how");
}

static json_t *date_of(uint64_t time_ns)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autoptr(GDateTime) then =
		g_date_time_add(now, -(GTimeSpan)((clock_now_ns() - time_ns) / 1000));
	g_autofree char *text = g_date_time_format(then, "%Y-%m-%dT%H:%M:%S.%f%:z");
	return json_string(text);
}

json_t *event_text_facts(const struct watch_context *watch, const struct event_seen *event)
{
	g_autofree char *how = event->has_status ? child_describe_status(event->status) : NULL;
	g_autofree char *command =
		secret_mask(g_strdup(process_tree_command(watch->tree, event->pid)));
	return json_pack(
		"{ss so sI so so so so so so sn sn sn sn}", "trigger", event->trigger.text, "value",
		json_figure(event->value), "occurrence", (json_int_t)event->occurrence, "time",
		date_of(event->time_ns), "monotonic_seconds",
		json_figure((double)event->time_ns / NS_PER_S), "held_seconds",
		json_figure(isnan(event->value)
				    ? NAN
				    : (double)(event->time_ns - event->began_ns) / NS_PER_S),
		"pid", event->pid ? json_integer(event->pid) : json_null(), "command",
		json_text(*command ? command : NULL), "ended", json_text(how), "seconds_before",
		"seconds_after", "hottest", "dump");
}

static void G_GNUC_PRINTF(3, 4) add_line(GString *text, const char *label, const char *format, ...)
{
	g_string_append_printf(text, "%-12s", label);
	va_list args;
	va_start(args, format);
	g_string_append_vprintf(text, format, args);
	va_end(args);
	g_string_append_c(text, '\n');
}

static const char *text_in(const json_t *facts, const char *key)
{
	return json_string_value(json_object_get(facts, key));
}

static double number_in(const json_t *facts, const char *key)
{
	return json_number_value(json_object_get(facts, key));
}

static struct quantity_text duration_in(const json_t *facts, const char *key)
{
	return quantity_duration(number_in(facts, key) * NS_PER_S);
}

static void add_value(GString *text, const struct event_seen *event, const json_t *facts)
{
	enum trigger_kind kind = event->trigger.kind;
	if (!isnan(event->value))
		add_line(text, "value:", "%s", trigger_format(kind, event->value).text);
	else if (kind == TRIGGER_GENERATION)
		add_line(text, "value:", "over %s promoted; the runtime does not say how much",
			 quantity_size(event->trigger.limit).text);
	else if (kind == TRIGGER_SIGNAL)
		add_line(text, "value:", "SIGUSR1");
	else
		add_line(text, "value:", "%s",
			 event->has_status ? text_in(facts, "ended")
					   : "ended, and the kernel does not tell how");
	if (number_in(facts, "held_seconds") > 0)
		add_line(text, "held for:", "%s", duration_in(facts, "held_seconds").text);
}

GString *event_text_file(const struct event_seen *event, const json_t *facts)
{
	GString *text = g_string_new(NULL);
	add_line(text, "trigger:", "%s", event->trigger.text);
	add_value(text, event, facts);
	add_line(text, "time:", "%s (%.3f on the trace's clock)", text_in(facts, "time"),
		 number_in(facts, "monotonic_seconds"));
	add_line(text, "occurrence:", "%lu", event->occurrence);
	const char *command = text_in(facts, "command");
	if (event->pid)
		add_line(text, "process:", "%d%s%s", event->pid, command ? ", " : "",
			 command ? command : "");
	add_line(text, "covers:", "%s before, and %s after",
		 duration_in(facts, "seconds_before").text,
		 duration_in(facts, "seconds_after").text);
	const json_t *hottest = json_object_get(facts, "hottest");
	if (json_is_object(hottest))
		add_line(text,
			 "hottest:", "%s, with %.0f of %.0f samples in the %s up to the trigger",
			 text_in(hottest, "function"), number_in(hottest, "samples"),
			 number_in(hottest, "all_samples"), duration_in(hottest, "seconds").text);
	if (text_in(facts, "dump"))
		add_line(text, "dump:", "%s", text_in(facts, "dump"));
	return text;
}
