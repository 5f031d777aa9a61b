#include "trace/assembly.h"

#include "base/file.h"
#include "base/index.h"
#include "base/text.h"

#include <jansson.h>

#define MOST_FUNCTIONS 20
#define LEAST_SHARE 0.005
#define MOST_CODE_BYTES (1 << 20)
// A longer function is kept only round its samples.
#define MOST_INSTRUCTIONS 600
#define CONTEXT_INSTRUCTIONS 12

// One compilation of a function.
struct piece {
	const struct code_hit *first;
	struct machine_code code;
	uint64_t start_offset; // as in its hits
	uint64_t weight;
	GPtrArray *hits; // by offset
};

static void piece_clear(void *piece)
{
	g_ptr_array_unref(((struct piece *)piece)->hits);
}

static bool find_code(const struct code_hit *hit, struct piece *piece)
{
	*piece = (struct piece){ .first = hit };
	if (hit->code) {
		piece->code = (struct machine_code){ hit->code->span.start, hit->code->bytes,
						     hit->code->span.end - hit->code->span.start };
		return hit->code->bytes;
	}
	struct binary *binary = hit->module->binary;
	if (!binary || !binary_function_code(binary, hit->offset, &piece->code))
		return false;
	piece->start_offset =
		hit->offset - (binary_address(binary, hit->offset) - piece->code.address);
	return true;
}

static int heaviest_first(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;
	return (a->weight < b->weight) - (a->weight > b->weight);
}

static int by_offset(const void *left, const void *right)
{
	const struct code_hit *a = *(struct code_hit *const *)left,
			      *b = *(struct code_hit *const *)right;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static GArray *gather(const GArray *hits)
{
	SCOPED(index) struct index *index = index_new();
	GArray *pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
	g_array_set_clear_func(pieces, piece_clear);
	for (guint i = 0; i < hits->len; i++) {
		struct code_hit *hit = &g_array_index(hits, struct code_hit, i);
		struct piece found;
		uint32_t number;
		if (!find_code(hit, &found) || found.code.size > MOST_CODE_BYTES)
			continue;
		if (index_add(index, (struct index_key){ (uintptr_t)found.code.bytes, 0, 0 },
			      &number)) {
			found.hits = g_ptr_array_new();
			g_array_append_val(pieces, found);
		}
		struct piece *piece = &g_array_index(pieces, struct piece, number);
		piece->weight += hit->weight;
		g_ptr_array_add(piece->hits, hit);
	}
	g_array_sort(pieces, heaviest_first);
	return pieces;
}

static json_t *printable(const char *text)
{
	g_autofree char *valid = text ? text_printable(text) : NULL;
	return valid ? json_string(valid) : NULL;
}

// The innermost frame that has a line, and the innermost function if that was inlined.
static void add_source(json_t *row, const struct piece *piece, uint64_t inside)
{
	const struct code_hit *hit = piece->first;
	struct symbol *own = NULL;
	if (!hit->code)
		binary_describe(hit->module->binary, piece->start_offset + inside,
				hit->module->label, own = symbol_new());
	const GArray *frames = (own ?: generated_symbol(hit->generated, hit->code, inside))->frames;
	guint at = frames->len - 1;
	if (at)
		json_object_set_new(
			row, "inlined",
			printable(g_array_index(frames, struct symbol_frame, at).function));
	while (at && !g_array_index(frames, struct symbol_frame, at).line)
		at--;
	const struct symbol_frame *frame = &g_array_index(frames, struct symbol_frame, at);
	if (frame->file && frame->line)
		json_object_update_new(row, json_pack("{so si}", "file", printable(frame->file),
						      "line", frame->line));
	if (own)
		symbol_free(own);
}

// Generated code is somewhere else in every run, so its addresses count from its start.
static json_t *address_to_json(const struct piece *piece, uint64_t address)
{
	return json_sprintf("%lx", address - (piece->first->code ? piece->code.address : 0));
}

static void add_target(json_t *row, const struct piece *piece,
		       const struct instruction *instruction)
{
	const struct code_hit *hit = piece->first;
	if (instruction->target - piece->code.address < piece->code.size) {
		json_object_set_new(row, "target", address_to_json(piece, instruction->target));
		return;
	}
	const struct method *method =
		hit->code ? generated_find(hit->generated, instruction->target, UINT64_MAX) : NULL;
	const char *name = hit->code
				   ? method ? method->name : NULL
				   : binary_function_name(hit->module->binary, instruction->target);
	if (name)
		json_object_set_new(row, "callee", printable(name));
}

static json_t *instructions_to_json(const struct piece *piece)
{
	g_autoptr(GArray) decoded = machine_code_decode(piece->code);
	const struct instruction *all = (const struct instruction *)decoded->data;
	g_autofree struct code_hit *sums = g_new0(struct code_hit, decoded->len);
	g_autofree bool *is_near = g_new0(bool, decoded->len);
	g_ptr_array_sort(piece->hits, by_offset);
	for (guint i = 0, at = 0; i < piece->hits->len && decoded->len; i++) {
		const struct code_hit *hit = piece->hits->pdata[i];
		uint64_t address = piece->code.address + (hit->offset - piece->start_offset);
		while (at + 1 < decoded->len && all[at + 1].address <= address)
			at++;
		sums[at].samples += hit->samples;
		sums[at].weight += hit->weight;
		for (guint near = at - MIN(at, CONTEXT_INSTRUCTIONS);
		     near < MIN(at + CONTEXT_INSTRUCTIONS, decoded->len); near++)
			is_near[near] = true;
	}

	json_t *rows = json_array();
	for (guint i = 0; i < decoded->len; i++) {
		if (!is_near[i] && decoded->len > MOST_INSTRUCTIONS)
			continue;
		json_t *row =
			json_pack("{so ss}", "address", address_to_json(piece, all[i].address),
				  "text", all[i].text);
		if (sums[i].samples)
			json_object_update_new(row, json_pack("{sI sI}", "samples",
							      (json_int_t)sums[i].samples, "weight",
							      (json_int_t)sums[i].weight));
		if (i && !is_near[i - 1] && decoded->len > MOST_INSTRUCTIONS)
			json_object_set_new(row, "after_gap", json_true());
		add_source(row, piece, all[i].address - piece->code.address);
		if (all[i].target)
			add_target(row, piece, &all[i]);
		json_array_append_new(rows, row);
	}
	return rows;
}

struct error *assembly_write(const char *folder, const struct profile *profile, const char *event,
			     const GArray *hits)
{
	g_autoptr(GArray) pieces = gather(hits);
	json_t *functions = json_array();
	for (guint i = 0; i < MIN(pieces->len, MOST_FUNCTIONS); i++) {
		const struct piece *piece = &g_array_index(pieces, struct piece, i);
		const struct function *function = profile_function(profile, piece->first->function);
		if ((double)piece->weight < LEAST_SHARE * (double)profile->weight)
			break;
		json_array_append_new(
			functions,
			json_pack("{ss ss so* sI so}", "name", function->name, "module",
				  function->module, "compiled_as",
				  printable(piece->first->code ? piece->first->code->name : NULL),
				  "weight", (json_int_t)piece->weight, "instructions",
				  instructions_to_json(piece)));
	}
	json_auto_t *document =
		json_pack("{si so* sI so}", "format", ASSEMBLY_FORMAT, "event", printable(event),
			  "weight", (json_int_t)profile->weight, "functions", functions);
	g_autofree char *text = json_dumps(document, JSON_COMPACT);
	g_autoptr(GString) line = g_string_append_c(g_string_new(text), '\n');
	return file_write_in(folder, ASSEMBLY_NAME, line);
}
