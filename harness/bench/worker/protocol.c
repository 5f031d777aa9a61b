#include "bench/worker/protocol.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

static const char *const words[] = {
	[MESSAGE_HELLO] = "hot-path", [MESSAGE_READY] = "ready", [MESSAGE_DONE] = "done",
	[MESSAGE_RESULT] = "result",  [MESSAGE_END] = "end",	 [MESSAGE_FAIL] = "fail",
	[MESSAGE_WRONG] = "wrong",    [MESSAGE_TIMED] = "timed", [MESSAGE_SKIP] = "skip",
};

// An optional figure of a message. A list of them ends with one that has no key.
struct figure {
	const char *key;
	double *value;
};

const char *protocol_word(enum message_kind kind)
{
	return words[kind];
}

static bool parse_whole(const char *text, uint64_t *value)
{
	return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT64, value, NULL);
}

static bool parse_figure(const char *text, double *figure)
{
	uint64_t value;
	if (!parse_whole(text, &value))
		return false;
	*figure = (double)value;
	return true;
}

// Those that are left out are NAN. Keys that are not known here are for later runners.
static bool parse_figures(char *rest, const struct figure *figures)
{
	for (const struct figure *figure = figures; figure->key; figure++)
		*figure->value = NAN;
	for (char *value; (value = strsep(&rest, " "));) {
		const char *key = strsep(&value, "=");
		for (const struct figure *figure = figures; figure->key; figure++)
			if (!strcmp(key, figure->key) && !parse_figure(value, figure->value))
				return false;
	}
	return true;
}

static bool parse_batch(char *rest, struct batch *batch)
{
	const struct figure figures[] = {
		{ "cpu", &batch->cpu_ns },
		{ "thread-cpu", &batch->thread_cpu_ns },
		{ "waited", &batch->waited_ns },
		{ "blocked", &batch->blocked },
		{ "peak-rss", &batch->peak_rss_bytes },
		{ "allocated", &batch->allocated_bytes },
		{ "allocations", &batch->allocations },
		{ "collections", &batch->collections },
		{ "compiled", &batch->compiled },
		{ "serial", &batch->serial },
		{ "faults", &batch->faults },
		{ "switches", &batch->switches },
		{ "pauses", &batch->pauses },
		{ "untimed", &batch->untimed_ns },
		{ 0 },
	};
	if (!parse_figure(strsep(&rest, " "), &batch->elapsed_ns) || !parse_figures(rest, figures))
		return false;
	batch->pauses = fmax(batch->pauses, 0);
	batch->untimed_ns = fmax(batch->untimed_ns, 0);
	return true;
}

static bool parse_processed(char *rest, struct processed *processed)
{
	double bytes, items, iterations;
	const struct figure figures[] = {
		{ "bytes", &bytes }, { "items", &items }, { "iterations", &iterations }, { 0 }
	};
	if (!parse_figures(rest, figures))
		return false;
	*processed = iterations > 0 ? (struct processed){ bytes / iterations, items / iterations }
				    : PROCESSED_UNKNOWN;
	return true;
}

static int hex_byte(const char *digits)
{
	if (!g_ascii_isxdigit(digits[0]) || !g_ascii_isxdigit(digits[1]))
		return -1;
	return g_ascii_xdigit_value(digits[0]) << 4 | g_ascii_xdigit_value(digits[1]);
}

static bool decode_hex(char *text, size_t *size)
{
	for (*size = 0; text[2 * *size]; ++*size) {
		int byte = hex_byte(text + 2 * *size);
		if (byte < 0)
			return false;
		text[*size] = (char)byte;
	}
	return true;
}

// A % that starts no escape stands for itself: a failure's message is better late than refused.
static size_t decode_escapes(char *text)
{
	char *end = text;
	for (const char *at = text; *at; at++) {
		int byte = *at == '%' ? hex_byte(at + 1) : -1;
		*end++ = (char)(byte > 0 ? byte : *at);
		at += byte > 0 ? 2 : 0;
	}
	*end = '\0';
	return end - text;
}

static bool parse_rest(char *rest, struct message *message)
{
	message->data = rest;
	switch (message->kind) {
	case MESSAGE_DONE:
		return parse_batch(rest, &message->batch);
	case MESSAGE_READY:
		return parse_figures(rest, (struct figure[]){ { "step", &message->step },
							      { "traces", &message->traces },
							      { "quick", &message->quick },
							      { "stays", &message->stays },
							      { "pid", &message->pid },
							      { 0 } });
	case MESSAGE_END:
		return parse_processed(rest, &message->processed);
	case MESSAGE_TIMED:
		return parse_whole(strsep(&rest, " "), &message->stretch.from_ns) &&
		       parse_whole(rest, &message->stretch.to_ns);
	case MESSAGE_RESULT:
		return decode_hex(rest, &message->size);
	default:
		message->size = decode_escapes(rest);
		return true;
	}
}

struct error *protocol_parse(char *line, struct message *message)
{
	char shown[80];
	g_strlcpy(shown, line, sizeof shown);
	size_t length = strcspn(line, " ");
	char *rest = line + length + (line[length] == ' ');
	*message = (struct message){ 0 };
	while (message->kind < G_N_ELEMENTS(words) &&
	       (strlen(words[message->kind]) != length ||
		strncmp(line, words[message->kind], length) != 0))
		message->kind++;

	g_autofree char *printable = NULL;
	if (message->kind == G_N_ELEMENTS(words) || !parse_rest(rest, message))
		return error_hint(
			error_new(FAULT_MEASURE,
				  "the worker sent \"%s\", which is not in the protocol",
				  printable = text_printable(shown)),
			"descriptors 3 and 4 are the runner's; print to stdout or stderr");
	if (message->kind == MESSAGE_HELLO && strcmp(rest, G_STRINGIFY(PROTOCOL_VERSION)) != 0)
		return error_hint(error_new(FAULT_MEASURE,
					    "the worker opens with \"%s\", and this runner speaks "
					    "version %d of the protocol",
					    printable = text_printable(shown), PROTOCOL_VERSION),
				  "upgrade profile-hot-path, or build the worker with its header");
	return NULL;
}

static void append_word(GString *out, const char *word)
{
	g_string_append_c(out, ' ');
	g_string_append_uri_escaped(out, word, "/", FALSE);
}

char *protocol_describe_case(const struct bench_case *bench_case, const char *input_path,
			     bool wants_result, bool stays)
{
	GString *out = g_string_new(stays ? "stay\noperation" : "operation");
	append_word(out, bench_case->operation);
	for (size_t i = 0; i < bench_case->param_count; i++) {
		g_string_append(out, "\nparam");
		append_word(out, bench_case->params[i].name);
		append_word(out, param_type_names[bench_case->params[i].type]);
		append_word(out, bench_case->params[i].text);
	}
	if (input_path) {
		g_string_append(out, "\ninput");
		append_word(out, input_path);
	}
	g_string_append(out, wants_result ? "\nwant-result\nstart\n" : "\nstart\n");
	return g_string_free(out, FALSE);
}
