#include "trace/symbols_file.h"

#include "base/file.h"
#include "base/index.h"

#include <jansson.h>

#define SYMBOLS_FORMAT 1

// Names and paths repeat, so each is written once and referred to by its position.
struct strings {
	struct index *numbers;
	json_t *list;
};

static json_t *valid_string(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	return json_string(valid);
}

static json_t *string_number(struct strings *strings, const char *interned)
{
	if (!interned)
		return json_null();
	uint32_t number;
	if (index_add(strings->numbers, (struct index_key){ (uintptr_t)interned, 0, 0 }, &number))
		json_array_append_new(strings->list, valid_string(interned));
	return json_integer(number);
}

static json_t *symbol_to_json(const struct symbol *symbol, struct strings *strings)
{
	json_t *frames = json_array();
	for (guint i = 0; i < symbol->frames->len; i++) {
		const struct symbol_frame *frame =
			&g_array_index(symbol->frames, struct symbol_frame, i);
		json_t *function = string_number(strings, frame->function);
		json_array_append_new(frames, json_pack("[ooI]", function,
							string_number(strings, frame->file),
							(json_int_t)frame->line));
	}
	return json_pack("{so so* so*}", "frames", frames, "unnamed",
			 symbol->unnamed ? json_true() : NULL, "entry",
			 symbol->is_entry ? json_true() : NULL);
}

static json_t *module_to_json(const struct module *module, struct strings *strings)
{
	json_t *addresses = json_object();
	GHashTableIter each;
	g_hash_table_iter_init(&each, module->symbols);
	for (void *offset, *symbol; g_hash_table_iter_next(&each, &offset, &symbol);) {
		char key[24];
		g_snprintf(key, sizeof key, "%zx", GPOINTER_TO_SIZE(offset));
		json_object_set_new(addresses, key, symbol_to_json(symbol, strings));
	}
	return json_pack("{so ss so}", "path", valid_string(module->path), "identity",
			 module->identity, "addresses", addresses);
}

struct error *symbols_file_write(const char *folder, const struct module_set *modules)
{
	SCOPED(index) struct index *numbers = index_new();
	struct strings strings = { numbers, json_array() };
	json_t *listed = json_array();
	const GPtrArray *list = module_set_list(modules);
	for (guint i = 0; i < list->len; i++) {
		const struct module *module = list->pdata[i];
		if (g_hash_table_size(module->symbols))
			json_array_append_new(listed, module_to_json(module, &strings));
	}
	json_auto_t *document = json_pack("{si so so}", "format", SYMBOLS_FORMAT, "strings",
					  strings.list, "modules", listed);
	g_autofree char *text = json_dumps(document, JSON_COMPACT);
	g_autoptr(GString) line = g_string_append_c(g_string_new(text), '\n');
	return file_write_in(folder, "symbols.json", line);
}
