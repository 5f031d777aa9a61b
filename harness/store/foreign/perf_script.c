// The text of `perf script`, with any choice of -F. A sample is a line of fields, which ends in its
// function or is followed by a line for each frame. Fields are told apart by their form, and
// numbers by the widths that perf pads them to (builtin-script.c).
#include "base/interrupt.h"
#include "base/pattern.h"
#include "runtime/method_name.h"
#include "store/foreign/reading.h"
#include "trace/formats/perf_header.h"

#include <string.h>

#define ADDRESS_COLUMNS 16
#define PERIOD_COLUMNS 10
#define LONGEST_THREAD_NAME 15
#define LINES_TO_TELL_BY 50
#define HEX "0123456789abcdef"
#define DIGITS "0123456789"
#define INLINED " (inlined)"

// Its texts point into the file's.
struct script_frame {
	uint64_t address;
	const char *name, *module, *file;
	uint32_t line;
	bool is_marked_inlined;
};

struct script {
	struct reading *reading;
	GArray *frames, *stack; // of the sample that is open: as written, and for reading_stack
	struct tally tally;
	bool is_open, takes_frames, is_wanted;
	bool is_timed, has_frames, has_stacks; // of the file
};

// The start of the first word that is an address, with the spaces before it; or NULL.
static char *find_address(const char *text)
{
	for (const char *at = text; *at; at += strcspn(at, " \t")) {
		const char *start = at;
		at += strspn(at, " \t");
		const char *end = at + strspn(at, HEX);
		if (end > at && at > start && strchr(" ", *end) && end - start > ADDRESS_COLUMNS)
			return (char *)start;
	}
	return NULL;
}

// A sample's own comes after those of its data, which have the same form.
static char *find_last_address(char *line)
{
	char *last = NULL;
	for (char *at = line; (at = find_address(at));) {
		char *address = at;
		at += strspn(at, " \t");
		at += strspn(at, HEX);
		last = *at || !last ? address : last;
	}
	return last;
}

static bool is_time(const char *word)
{
	const char *dot = word + strspn(word, DIGITS);
	size_t decimals = dot > word && *dot == '.' ? strspn(dot + 1, DIGITS) : 0;
	return decimals >= 6 && dot[decimals + 1] == ':';
}

static bool has_time(const char *line)
{
	for (const char *at = line; (at = strchr(at, ' ')); at++)
		if (is_time(at + 1))
			return true;
	return false;
}

// Folded stacks may have their counts in a column, but then nothing follows.
static bool has_function(const char *line)
{
	const char *address = find_address(line);
	return address && strchr(address + strspn(address, " \t"), ' ');
}

// As a frame is once a web page or an editor has taken its indentation.
static bool is_bare_frame(const char *line)
{
	return pattern_fits("^\\s*[0-9a-f]+ .* \\([/[.].*\\)$", line);
}

static bool starts_with_any(const char *text, bool (*fits)(const char *line))
{
	for (int seen = 0; *text && seen < LINES_TO_TELL_BY; text += strspn(text, "\r\n")) {
		g_autofree char *line = g_strndup(text, strcspn(text, "\r\n"));
		text += strlen(line);
		if (*line == '#' && !has_time(line))
			continue;
		seen++;
		if (fits(g_strchomp(line)))
			return true;
	}
	return false;
}

bool perf_script_is_one(const char *text)
{
	return starts_with_any(text, has_time) || starts_with_any(text, has_function) ||
	       starts_with_any(text, is_bare_frame);
}

static bool cut_suffix(char *text, const char *suffix)
{
	bool has_it = g_str_has_suffix(text, suffix);
	if (has_it)
		text[strlen(text) - strlen(suffix)] = '\0';
	return has_it;
}

// "  4011d6 parse+0x26 (/usr/bin/program)"
static void add_frame(struct script *script, char *text)
{
	struct script_frame frame = { .address = g_ascii_strtoull(text, &text, 16) };
	// Where there is no stack, registers, branches and instructions follow on the same line.
	static const char *const later_fields[] = { " ABI:", " 0x", " ilen: ", " insn: " };
	for (size_t i = 0; !script->takes_frames && i < G_N_ELEMENTS(later_fields); i++) {
		char *field = *text ? strstr(text + 1, later_fields[i]) : NULL;
		if (field)
			*field = '\0';
	}
	frame.is_marked_inlined = cut_suffix(g_strchomp(text), INLINED);
	static const char *const module_starts[] = { " (/", " (./", " (../", " ([" };
	char *module = NULL;
	for (size_t i = 0; !module && i < G_N_ELEMENTS(module_starts); i++)
		module = g_strrstr(text, module_starts[i]);
	if (module && cut_suffix(module, ")")) {
		*module = '\0';
		frame.module = module + strlen(" (");
	}
	char *offset = g_strrstr(text, "+0x");
	if (offset && !offset[3 + strspn(offset + 3, HEX)])
		*offset = '\0';
	frame.name = text + strspn(text, " ");
	g_array_append_val(script->frames, frame);
	script->has_frames = true;
}

// "  reader.c:88", below its frame.
static bool take_source_line(struct script *script, char *text)
{
	if (!script->frames->len || strspn(text, " ") != 2 || find_address(text))
		return false;
	struct script_frame *frame =
		&g_array_index(script->frames, struct script_frame, script->frames->len - 1);
	frame->is_marked_inlined |= cut_suffix(text, INLINED);
	char *colon = strrchr(text, ':');
	if (colon && (frame->line = strtoul(colon + 1, NULL, 10))) {
		*colon = '\0';
		frame->file = text + 2;
	}
	return true;
}

static uint32_t frame_of(struct reading *reading, struct script_frame frame, const char *module,
			 bool inlined)
{
	if (module && (g_str_has_prefix(module, "[kernel.") || strstr(module, "vmlinux")))
		module = "[kernel]";
	if (module && g_str_has_suffix(module, ".map")) {
		struct method method = method_name_parse(frame.name);
		frame.name = method.name;
		module = method.module ?: "[generated]";
	}
	return reading_frame(
		reading, frame.name, module,
		(struct frame){ .file = frame.file, .line = frame.line, .inlined = inlined });
}

static struct error *end_sample(struct script *script)
{
	const struct script_frame *all = (struct script_frame *)script->frames->data, *real = NULL;
	bool counts = script->is_open && script->is_wanted;
	g_array_set_size(script->stack, 0);
	for (guint i = script->frames->len; counts && i--;) {
		// Perf also marks a real function whose symbol has another name.
		bool inlined = real && all[i].is_marked_inlined && all[i].address == real->address;
		real = inlined ? real : &all[i];
		uint32_t frame = frame_of(script->reading, all[i], real->module, inlined);
		g_array_append_val(script->stack, frame);
	}
	g_array_set_size(script->frames, 0);
	script->is_open = false;
	TRY(reading_stack(script->reading, script->stack, &script->tally.node));
	return counts ? reading_add(script->reading, script->tally) : NULL;
}

// The last word, if it has only those letters; or NULL. `width` includes its padding.
static char *last_word(char *text, const char *letters, size_t *width)
{
	char *end = text + strlen(g_strchomp(text)), *start = end, *padding;
	while (start > text && start[-1] != ' ')
		start--;
	if (start == end || start + strspn(start, letters) != end)
		return NULL;
	for (padding = start; padding > text && padding[-1] == ' ';)
		padding--;
	*width = end - padding - (padding > text);
	return start;
}

// The kinds of core of a hybrid CPU add up, unless one of them is asked for.
static bool takes_event(struct reading *reading, const char *event)
{
	bool names_pmu = reading->wanted && strchr(reading->wanted, '/');
	g_autofree char *common = perf_header_without_core_pmu(event);
	return reading_takes_event(reading, names_pmu ? event : common);
}

// A thread's name may have a word that ends in a colon, as an event does: "gunicorn: worker". With
// no time between them, it is told by what follows it. Only a tracepoint, "sched:sched_switch:",
// says more.
static bool is_in_thread_name(const char *fields, const char *word, const char *end)
{
	return end - (fields + strspn(fields, " ")) < LONGEST_THREAD_NAME &&
	       strchr(word, ':') == end - 1 && end[strspn(end, " ")];
}

// "name 12/13 [001] 5.000001: 250000 cpu-clock: what a tracepoint says", read from its event back.
static void begin_sample(struct script *script, char *fields)
{
	char *time = NULL, *event = NULL;
	bool is_timed = has_time(fields);
	for (char *at = fields, *end; !event && *(at += strspn(at, " ")); at = end) {
		end = at + strcspn(at, " ");
		if (is_time(at) && !time)
			time = at;
		else if (end[-1] == ':' &&
			 (time || (!is_timed && !is_in_thread_name(fields, at, end))))
			event = at;
	}
	uint64_t period = 1;
	if (event)
		event[strcspn(event, " ") - 1] = '\0';
	script->is_wanted = !strstr(fields, "PERF_RECORD_") &&
			    takes_event(script->reading, event ?: "an unnamed event");
	if (event)
		*event = '\0';
	size_t width;
	char *word = last_word(fields, DIGITS, &width);
	if (word && (time || width >= PERIOD_COLUMNS)) {
		period = g_ascii_strtoull(word, NULL, 10);
		*word = '\0';
		if (script->is_wanted)
			reading_set_unit(script->reading,
					 strstr(script->reading->sampling->event, "-clock")
						 ? "nanoseconds"
						 : "events");
	}
	if (time)
		*time = '\0';
	// The time of day, and then the letters of the CPU's mode.
	if ((word = last_word(fields, ":." DIGITS, &width)) && strchr(word, ':') &&
	    pattern_fits("\\d{4}-\\d\\d-\\d\\d \\S+$", fields))
		word[-(int)strlen("2000-01-01 ")] = '\0';
	if ((word = last_word(fields, "KUHGgMESp", &width)) &&
	    pattern_fits("[\\d\\]] +\\w+$", fields))
		*word = '\0';
	if ((word = last_word(fields, "[]-" DIGITS, &width)) && *word == '[')
		*word = '\0';
	struct thread thread = { 0 };
	if ((word = last_word(fields, "/-" DIGITS, &width))) {
		thread.pid = (int32_t)strtol(word, NULL, 10);
		thread.tid =
			(int32_t)strtol(strchr(word, '/') ? strchr(word, '/') + 1 : word, NULL, 10);
		*word = '\0';
	}
	thread.name = g_strstrip(fields);
	script->tally =
		(struct tally){ .thread = profile_add_thread(script->reading->profile, thread),
				.samples = 1,
				.weight = period };
	script->is_open = true;
}

static bool is_frame(const struct script *script, const char *line)
{
	const char *word = line + strspn(line, " \t"), *end = word + strspn(word, HEX);
	if (end == word || !strchr(" ", *end))
		return false;
	if (*line == '\t')
		return true;
	return script->is_open && script->takes_frames && !has_time(line) &&
	       (find_address(line) == line || is_bare_frame(line));
}

static struct error *take_line(struct script *script, char *line)
{
	TRY(interrupt_check());
	if (*g_strchomp(line) == '#' && !has_time(line))
		return NULL;
	if (!*line)
		return script->is_timed ? NULL : end_sample(script);
	if (is_frame(script, line)) {
		// Where samples have times, these are the rest of one that was cut off.
		if (!script->is_open && script->is_timed)
			return NULL;
		if (!script->is_open)
			begin_sample(script, (char[]){ "" });
		// So the address on the sample's line was that of its data.
		if (!script->takes_frames)
			g_array_set_size(script->frames, 0);
		script->has_stacks = script->takes_frames = true;
		add_frame(script, line);
		return NULL;
	}
	bool is_timed = has_time(line);
	if (!is_timed && script->is_open && take_source_line(script, line))
		return NULL;
	// Perf's warnings, and fields that take lines of their own.
	if (script->is_timed && !is_timed)
		return NULL;
	// With no times, only its frames tell a sample from any other text.
	if (!is_timed &&
	    (*line == '\t' || (script->is_open && script->is_wanted && !script->frames->len)))
		return error_hint(error_new(FAULT_INPUT, "this is neither perf script's text nor "
							 "folded stacks"),
				  "if it is the former, write it again with: perf script > FILE");
	TRY(end_sample(script));
	char *first = find_address(line), *address = find_last_address(line);
	script->takes_frames = !address;
	if (address) {
		add_frame(script, address);
		*first = '\0';
	}
	begin_sample(script, line);
	return NULL;
}

struct error *perf_script_read(struct reading *reading, const char *path, char *text)
{
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct script_frame));
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	struct script script = { .reading = reading,
				 .frames = frames,
				 .stack = stack,
				 .is_timed = starts_with_any(text, has_time) };
	size_t number = 0;
	for (char *line; (line = reading_next_line(&text));) {
		number++;
		TRY(error_wrap(take_line(&script, line), "%s:%zu", path, number));
	}
	if (!script.has_frames)
		return error_hint(error_new(FAULT_INPUT, "%s has events, but no functions", path),
				  "write it with: perf script -F +ip,+sym");
	reading->sampling->lacks_stacks = !script.has_stacks;
	return error_wrap(end_sample(&script), "%s", path);
}
