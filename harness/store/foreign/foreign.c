#include "store/foreign/foreign.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "store/foreign/reading.h"

#include <string.h>

// Its values take up to 8 times the room of its text.
#define LARGEST_JSON (256 << 20)
// An object and a list for each frame, and a few levels round them.
#define MOST_LEVELS (2 * READING_MOST_FRAMES + 16)
#define START_BYTES 4096
#define KNOWN                                                                                      \
	"give a perf.data, perf script's text, folded stacks, or a pprof, speedscope, "            \
	".cpuprofile or .nettrace file"
#define THROUGH_SPEEDSCOPE "open it in speedscope, and give the file that its Export button saves"

// Each pattern is for the start of the file, with NULs as spaces.
static const struct {
	const char *pattern, *what, *remedy;
} unread[] = {
	{ "^FLR  ", "a Java Flight Recorder file",
	  "convert it with async-profiler's: jfrconv -o collapsed FILE out.folded" },
	{ "^\\x28\\xb5\\x2f\\xfd", "compressed with zstd", "unpack it with: zstd -d FILE" },
	{ "^\\xfd7zXZ", "compressed with xz", "unpack it with: xz -d FILE" },
	{ "^BZh\\d1AY", "compressed with bzip2", "unpack it with: bzip2 -d FILE" },
	{ "^\\x7fELF", "an ELF program or core dump, not a profile", KNOWN },
	{ "^ {8}\\x03 {15}|^ {4}\\x03 {3}|^heap profile:|^\\w+ profile: total |"
	  "^--- (heap|contention|threadz)",
	  "a profile in pprof's legacy format",
	  "convert it with: go tool pprof -proto -output out.pb.gz PROGRAM FILE" },
	{ "^# callgrind format|^version: 1\\s+creator: ",
	  "Callgrind's output, which has no whole stacks",
	  "read it with: callgrind_annotate FILE" },
	{ "(?m)^# +(Children +Self|Overhead) ", "the text of perf report",
	  "give the perf.data, or the text of: perf script" },
	{ "^Analysis of sampling ", "the text of macOS's sample",
	  "convert it with FlameGraph's: stackcollapse-sample.awk FILE" },
	{ "(?m)^CPU +ID +FUNCTION:NAME|^ +[\\w.+-]+`\\w", "DTrace's output",
	  "convert it with FlameGraph's: stackcollapse.pl FILE" },
	{ "(?m)^@\\w*\\[.*\\s+\\w.*\\+\\d+", "bpftrace's output",
	  "convert it with FlameGraph's: stackcollapse-bpftrace.pl FILE" },
	{ "^v8-version,", "V8's log", "record a .cpuprofile with: node --cpu-prof" },
	{ "^\\s*{\\s*\"snapshot\"", "a heap snapshot, which has no stacks",
	  "open it in Chrome's DevTools" },
	{ "(?s)^\\s*({.*\"traceEvents\"\\s*:|\\[\\s*{.*\"ph\"\\s*:)", "a Chrome trace",
	  THROUGH_SPEEDSCOPE },
	{ "^\\s*{\\s*\"meta\"\\s*:", "a Firefox Profiler or samply profile",
	  "open it with: samply load FILE; or give the perf.data" },
	{ "^\\s*<(\\?xml|!DOCTYPE|svg|html)", "a picture, a web page or other XML",
	  "give the stacks that it was made from" },
};

static struct error *refuse_unread(const char *path, const char *bytes, size_t size)
{
	g_autofree char *start = g_strndup("", START_BYTES);
	for (size_t i = 0; i < MIN(size, START_BYTES); i++)
		start[i] = bytes[i] ?: ' ';
	for (size_t i = 0; i < G_N_ELEMENTS(unread); i++)
		if (g_regex_match_simple(unread[i].pattern, start, G_REGEX_RAW, 0))
			return error_hint(error_new(FAULT_INPUT, "%s is %s", path, unread[i].what),
					  "%s", unread[i].remedy);
	return NULL;
}

// PHP puts a NUL in the name of an anonymous class. UTF-16 and binary files have them closer.
static bool blank_lone_nuls(char *text, size_t size)
{
	for (char *at = text, *end = text + size; (at = memchr(at, '\0', end - at)); *at = ' ')
		if (at == text || !g_ascii_isgraph(at[-1]) || at + 2 >= end || !at[1] || !at[2])
			return false;
	return true;
}

static struct error *read_json(struct reading *reading, const char *text)
{
	if (strlen(text) > LARGEST_JSON)
		return error_new(FAULT_INPUT, "it is larger than the limit of 256 MiB for JSON");
	SCOPED(json_tape) struct json_tape *tape = NULL;
	TRY(json_tape_parse(text, MOST_LEVELS, &tape));
	const struct tape_value *document = json_tape_root(tape);
	if (tape_get(document, "profiles") && tape_get(document, "shared"))
		return speedscope_file_read(reading, document);
	if (tape_get(document, "nodes") || tape_get(document, "head"))
		return cpuprofile_read(reading, document);
	return error_hint(
		error_new(FAULT_INPUT, "this JSON is neither speedscope's nor a .cpuprofile"),
		tape_get(document, "cases")
			? "a saved result has no stacks; give its artifact folder"
			: "if it is another profiler's, " THROUGH_SPEEDSCOPE);
}

static struct error *read_any(struct reading *reading, const char *path, char *bytes, size_t size)
{
	TRY(refuse_unread(path, bytes, size));
	if (g_str_has_prefix(bytes, "Nettrace") && memchr(bytes, '\0', MIN(size, 16)))
		return error_wrap(nettrace_file_read(reading, bytes, size), "%s", path);
	if (pprof_file_is_one(bytes, size))
		return error_wrap(pprof_file_read(reading, bytes, size), "%s", path);
	g_autofree char *narrow = NULL;
	if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff"))
		bytes = narrow =
			g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
	if (!bytes || !blank_lone_nuls(bytes, size))
		return error_hint(error_new(FAULT_INPUT,
					    "%s is not text, and no binary profile that is known",
					    path),
				  KNOWN);
	char *text = g_str_has_prefix(bytes, "\uFEFF") ? bytes + strlen("\uFEFF") : bytes;
	g_autofree char *start = g_utf8_make_valid(text, (gssize)strnlen(text, START_BYTES));
	if (pattern_fits("^\\s*{\\s*[\"}]", start))
		return error_wrap(read_json(reading, text), "%s", path);
	if (perf_script_is_one(text))
		return perf_script_read(reading, path, text);
	return folded_file_read(reading, path, text);
}

struct error *foreign_read(const char *path, const char *event, struct profile **out,
			   struct sampling *sampling)
{
	g_autofree char *bytes = NULL;
	size_t size;
	TRY(file_read(path, FOREIGN_LARGEST_FILE, &bytes, &size));
	SCOPED(profile) struct profile *profile = profile_new();
	g_autoptr(GPtrArray) events = g_ptr_array_new();
	struct reading reading = { profile, sampling, event, events, 1 };
	const char *source = sampling->source;
	*sampling = SAMPLING_UNKNOWN;
	sampling->source = source;
	TRY(read_any(&reading, path, bytes, size));

	g_ptr_array_remove(events, (void *)sampling->event);
	g_ptr_array_add(events, NULL);
	g_autofree char *others = g_strjoinv(", ", (char **)events->pdata);
	if (event && !sampling->event)
		return error_hint(error_new(FAULT_INPUT, "%s has no event \"%s\"", path, event),
				  "leave out --event, or give one of: %s", others);
	if (!profile->weight)
		return error_hint(error_new(FAULT_INPUT, "%s is empty: it has no samples%s%s", path,
					    *others ? " of " : "", *others ? sampling->event : ""),
				  "%s%s", *others ? "give --event one of: " : KNOWN, others);
	sampling->other_events = *others ? text_intern(others) : NULL;
	sampling->kind = profile->kind;
	sampling->samples = profile->samples;
	sampling->is_foreign = true;
	if (sampling->total_unit)
		sampling->total = (double)profile->weight * reading.unit;
	*out = g_steal_pointer(&profile);
	return NULL;
}
