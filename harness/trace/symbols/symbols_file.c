#include "trace/symbols/symbols_file.h"

#include "base/file.h"
#include "base/index.h"

#include <jansson.h>

#define SYMBOLS_FORMAT 1
#define LARGEST_FILE (256 << 20)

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
	return json_pack("{so so* so* so*}", "frames", frames, "unnamed",
			 symbol->unnamed ? json_true() : NULL, "entry",
			 symbol->is_entry ? json_true() : NULL, "part",
			 symbol->is_part ? json_true() : NULL);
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
	return json_pack("{so ss sb so}", "path", valid_string(module->path), "identity",
			 module->identity, "readable", module->binary || module->was_readable,
			 "addresses", addresses);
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

static const char *string_at(const json_t *strings, const json_t *number)
{
	return json_is_integer(number)
		       ? json_string_value(json_array_get(strings, json_integer_value(number)))
		       : NULL;
}

static bool read_symbol(const json_t *object, const json_t *strings, struct symbol *symbol)
{
	symbol->unnamed = json_is_true(json_object_get(object, "unnamed"));
	symbol->is_entry = json_is_true(json_object_get(object, "entry"));
	symbol->is_part = json_is_true(json_object_get(object, "part"));
	const json_t *frames = json_object_get(object, "frames");
	for (size_t i = 0; i < json_array_size(frames); i++) {
		const json_t *frame = json_array_get(frames, i);
		const char *function = string_at(strings, json_array_get(frame, 0));
		if (!function)
			return false;
		symbol_add_frame(symbol, function, string_at(strings, json_array_get(frame, 1)),
				 (uint32_t)json_integer_value(json_array_get(frame, 2)));
	}
	return symbol->frames->len > 0;
}

static bool read_module(json_t *object, const json_t *strings, struct module_set *modules)
{
	const char *path, *identity, *key;
	json_t *addresses, *value;
	if (json_unpack(object, "{ss ss so}", "path", &path, "identity", &identity, "addresses",
			&addresses) ||
	    !json_is_object(addresses))
		return false;
	struct module *module = module_set_restore(modules, path, identity);
	module->was_readable = !json_is_false(json_object_get(object, "readable"));
	json_object_foreach(addresses, key, value) {
		guint64 offset;
		if (!g_ascii_string_to_unsigned(key, 16, 0, G_MAXUINT64, &offset, NULL))
			return false;
		struct symbol *symbol = symbol_new();
		g_hash_table_insert(module->symbols, GSIZE_TO_POINTER(offset), symbol);
		if (!read_symbol(value, strings, symbol))
			return false;
	}
	return true;
}

static struct error *read_document(const char *text, struct module_set *modules)
{
	json_error_t cause;
	json_auto_t *document = json_loads(text, 0, &cause);
	if (!document)
		return error_new(FAULT_INPUT, "damaged at line %d, column %d", cause.line,
				 cause.column);
	const json_t *listed = json_object_get(document, "modules");
	json_int_t format = json_integer_value(json_object_get(document, "format"));
	if (format > SYMBOLS_FORMAT)
		return error_new(FAULT_INPUT,
				 "its format, %lld, is newer than this version reads (%d): "
				 "update profile-hot-path",
				 format, SYMBOLS_FORMAT);
	if (format != SYMBOLS_FORMAT || !json_is_array(listed))
		return error_new(FAULT_INPUT, "not in format %d, which this version reads",
				 SYMBOLS_FORMAT);
	for (size_t i = 0; i < json_array_size(listed); i++)
		if (!read_module(json_array_get(listed, i), json_object_get(document, "strings"),
				 modules))
			return error_new(FAULT_INPUT, "module %zu is damaged", i + 1);
	return NULL;
}

struct error *symbols_file_read(const char *folder, struct module_set **out)
{
	g_autofree char *path = g_build_filename(folder, "symbols.json", NULL);
	g_autofree char *text = NULL;
	TRY(file_read(path, LARGEST_FILE, &text, NULL));
	SCOPED(module_set) struct module_set *modules = module_set_new_stored();
	const char *start = text + (g_str_has_prefix(text, "\uFEFF") ? 3 : 0);
	TRY(error_hint(error_wrap(read_document(start, modules), "%s", path),
		       "restore it, or move it away to take the names from the binaries"));
	*out = g_steal_pointer(&modules);
	return NULL;
}
