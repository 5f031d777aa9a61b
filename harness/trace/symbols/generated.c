#include "trace/symbols/generated.h"

#include "base/file.h"
#include "base/index.h"
#include "base/text.h"

#include <string.h>

// With more pieces of code than this at one address, its name is worth remembering.
#define MANY_PIECES 16

// An address's code, or NULL, and the times at which that is the answer.
struct answer {
	const struct jit_code *code;
	uint64_t from_ns, until_ns;
};

struct generated {
	char *map, *dump;	 // the names point into them
	GArray *mapped, *dumped; // of struct jit_code
	GHashTable *answers;	 // a crowded address -> its latest struct answer
	GHashTable *methods;	 // a name, by its address -> struct method
	GHashTable *places;	 // "module name" -> "file:line", or "" if there are several
	struct code_notes *notes;
	struct index *symbol_numbers; // by code and offset
	GPtrArray *symbols;
};

static bool take_hex(char **at, uint64_t *value)
{
	char *start = *at;
	*value = strtoull(start, at, 16);
	size_t gap = strspn(*at, " \t");
	bool found = *at != start && gap;
	*at += gap;
	return found;
}

// Each line is "START SIZE name".
static void parse_map(char *map, size_t map_size, GArray *codes)
{
	for (size_t done = 0; map && done < map_size;) {
		char *at = map + done;
		size_t length = strcspn(at, "\r\n");
		at[length] = '\0';
		done += length + 1;
		// Files that were joined have a mark at the start of each.
		while (g_str_has_prefix(at, "\uFEFF"))
			at += strlen("\uFEFF");
		uint64_t start, size;
		if (!take_hex(&at, &start) || !take_hex(&at, &size) || !*g_strchomp(at))
			continue;
		struct jit_code code = { .span = { start, start + size, 0 },
					 .name = at,
					 .until_ns = UINT64_MAX,
					 .order = codes->len };
		g_array_append_val(codes, code);
	}
}

struct error *generated_load(const char *folder, pid_t pid, struct generated **out)
{
	g_autofree char *map_path = g_strdup_printf("%s/perf-%d.map", folder, pid);
	g_autofree char *map = NULL, *dump = NULL;
	size_t map_size = 0;
	if (g_file_test(map_path, G_FILE_TEST_IS_REGULAR))
		TRY(file_read(map_path, JIT_LARGEST_FILE, &map, &map_size));
	if (map && (g_str_has_prefix(map, "\xff\xfe") || g_str_has_prefix(map, "\xfe\xff")))
		return error_hint(error_new(FAULT_INPUT, "perf-%d.map is in UTF-16", pid),
				  "save it as UTF-8");
	g_autoptr(GArray) dumped = g_array_new(FALSE, FALSE, sizeof(struct jit_code));
	TRY(jit_dump_read(folder, pid, &dump, dumped));
	struct code_notes *notes;
	TRY(code_notes_load(folder, pid, &notes));

	struct generated *generated = *out = g_new(struct generated, 1);
	*generated = (struct generated){
		.map = g_steal_pointer(&map),
		.dump = g_steal_pointer(&dump),
		.mapped = g_array_new(FALSE, FALSE, sizeof(struct jit_code)),
		.dumped = g_steal_pointer(&dumped),
		.notes = notes,
		.symbol_numbers = index_new(),
		.symbols = g_ptr_array_new_with_free_func((GDestroyNotify)symbol_free),
		.answers = g_hash_table_new_full(index_hash_word, NULL, NULL, g_free),
		.methods = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	parse_map(generated->map, map_size, generated->mapped);
	span_sort(generated->mapped);
	span_sort(generated->dumped);
	return NULL;
}

void generated_free(struct generated *generated)
{
	g_array_unref(generated->mapped);
	g_array_unref(generated->dumped);
	g_hash_table_unref(generated->answers);
	g_hash_table_unref(generated->methods);
	g_clear_pointer(&generated->places, g_hash_table_unref);
	code_notes_free(generated->notes);
	index_free(generated->symbol_numbers);
	g_ptr_array_unref(generated->symbols);
	g_free(generated->map);
	g_free(generated->dump);
	g_free(generated);
}

// The last to arrive before that time. Failing that, the first after it: code may run a moment
// before it is written down.
static bool fits_better(const struct jit_code *code, const struct jit_code *best, uint64_t time_ns)
{
	bool was_there = code->from_ns <= time_ns;
	if (was_there != (best->from_ns <= time_ns))
		return was_there;
	if (code->from_ns == best->from_ns)
		return code->order > best->order;
	return was_there == (code->from_ns > best->from_ns);
}

// Takes note that the answer may be another after `edge_ns` than up to it.
static void narrow(struct answer *answer, uint64_t edge_ns, uint64_t time_ns)
{
	if (time_ns <= edge_ns)
		answer->until_ns = MIN(answer->until_ns, edge_ns);
	else
		answer->from_ns = MAX(answer->from_ns, edge_ns + 1);
}

// Gives the number of pieces of code that it had to look at.
static size_t search(const GArray *codes, uint64_t address, uint64_t time_ns, struct answer *answer)
{
	size_t count = 0;
	const struct jit_code *best = NULL;
	for (const struct jit_code *code = NULL; (code = span_find(codes, address, code));
	     count++) {
		if (code->from_ns)
			narrow(answer, code->from_ns - 1, time_ns);
		narrow(answer, code->until_ns, time_ns);
		if (time_ns <= code->until_ns && (!best || fits_better(code, best, time_ns)))
			best = code;
	}
	answer->code = best;
	return count;
}

const struct jit_code *generated_code(struct generated *generated, uint64_t address,
				      uint64_t time_ns)
{
	const struct answer *known =
		g_hash_table_lookup(generated->answers, GSIZE_TO_POINTER(address));
	if (known && known->from_ns <= time_ns && time_ns <= known->until_ns)
		return known->code;
	struct answer answer = { .until_ns = UINT64_MAX };
	size_t count = search(generated->dumped, address, time_ns, &answer);
	if (!answer.code)
		count += search(generated->mapped, address, time_ns, &answer);
	if (count > MANY_PIECES)
		g_hash_table_insert(generated->answers, GSIZE_TO_POINTER(address),
				    g_memdup2(&answer, sizeof answer));
	return answer.code;
}

static char *key_of(const struct method *method)
{
	return g_strconcat(method->module, " ", method->name, NULL);
}

static void note_places(GHashTable *places, const GArray *codes)
{
	for (guint i = 0; i < codes->len; i++) {
		struct method method =
			method_name_parse(g_array_index(codes, struct jit_code, i).name);
		if (!method.file)
			continue;
		char *key = key_of(&method);
		g_autofree char *place = g_strdup_printf("%s:%u", method.file, method.line);
		const char *known = g_hash_table_lookup(places, key);
		g_hash_table_insert(places, key,
				    g_strdup(known && strcmp(known, place) != 0 ? "" : place));
	}
}

// A line in every name would make each edit above a function look like a new function.
static void tell_apart(struct generated *generated, struct method *method)
{
	if (!generated->places) {
		generated->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
		note_places(generated->places, generated->mapped);
		note_places(generated->places, generated->dumped);
	}
	g_autofree char *key = key_of(method);
	if (g_strcmp0(g_hash_table_lookup(generated->places, key), "") != 0)
		return;
	g_autofree char *folder = g_path_get_dirname(method->file);
	g_autofree char *parent = g_path_get_basename(folder);
	g_autofree char *name =
		method->line
			? g_strdup_printf("%s [%s:%u]", method->name, method->module, method->line)
			: g_strdup_printf("%s [%s/%s]", method->name, parent, method->module);
	method->name = text_intern(name);
}

static const struct method *method_of(struct generated *generated, const char *raw)
{
	struct method *method = g_hash_table_lookup(generated->methods, raw);
	if (method)
		return method;
	method = g_new(struct method, 1);
	*method = method_name_parse(raw);
	if (generated->notes)
		method->line = code_notes_start(generated->notes, raw, method->line);
	if (method->file)
		tell_apart(generated, method);
	g_hash_table_insert(generated->methods, (void *)raw, method);
	return method;
}

const struct method *generated_find(struct generated *generated, uint64_t address, uint64_t time_ns)
{
	const struct jit_code *code = generated_code(generated, address, time_ns);
	return code ? method_of(generated, code->name) : NULL;
}

const struct symbol *generated_symbol(struct generated *generated, const struct jit_code *code,
				      uint64_t offset)
{
	uint32_t number;
	struct index_key key = { (uintptr_t)code, generated->notes ? offset : 0, 0 };
	if (!index_add(generated->symbol_numbers, key, &number))
		return generated->symbols->pdata[number];
	struct noted_frame noted[CODE_NOTES_MOST_FRAMES];
	size_t count = generated->notes ? code_notes_frames(generated->notes, code->span.start,
							    code->from_ns, offset, noted)
					: 0;
	if (!count)
		noted[count++] = (struct noted_frame){ 0 };
	noted[0].name = code->name;
	struct symbol *symbol = symbol_new();
	for (size_t i = 0; i < count; i++) {
		if (!noted[i].name)
			continue;
		// The line in a name is where the function starts, and so is no sample's.
		const struct method *method = method_of(generated, noted[i].name);
		struct symbol_frame frame = { method->name, noted[i].file ?: method->file,
					      noted[i].line, method };
		g_array_append_val(symbol->frames, frame);
	}
	g_ptr_array_add(generated->symbols, symbol);
	return symbol;
}

const struct code_notes *generated_notes(const struct generated *generated)
{
	return generated->notes;
}
