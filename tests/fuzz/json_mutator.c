// Changes a JSON text by whole values. Changed bytes would seldom get past the JSON library.
#include "support.h"

#include <jansson.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

// A member of an object, or with no key an item of an array.
struct slot {
	json_t *parent, *value;
	const char *key;
	size_t index;
};

static void list_slots(json_t *parent, GArray *slots)
{
	struct slot slot = { .parent = parent };
	json_object_foreach(parent, slot.key, slot.value) {
		g_array_append_val(slots, slot);
		list_slots(slot.value, slots);
	}
	for (slot.index = 0; (slot.value = json_array_get(parent, slot.index)); slot.index++) {
		g_array_append_val(slots, slot);
		list_slots(slot.value, slots);
	}
}

static struct slot any_slot(GRand *dice, const GArray *slots)
{
	return g_array_index(slots, struct slot, g_rand_int(dice) % slots->len);
}

static json_t *awkward_value(GRand *dice)
{
	static const char *const texts[] = {
		"null",	      "true",
		"false",      "0",
		"-1",	      "1",
		"2",	      "0.5",
		"1e-320",     "1e308",
		"-1e308",     "2147483647",
		"4294967296", "9223372036854775807",
		"[]",	      "{}",
		"\"\"",	      "\"\\n\\u001b<&]]>|=\\u00e9\\u4eac\"",
	};
	return json_loads(texts[g_rand_int(dice) % G_N_ELEMENTS(texts)], JSON_DECODE_ANY, NULL);
}

static json_t *changed_text(const json_t *string)
{
	size_t size = json_string_length(string), room = 2 * size + 16;
	g_autofree char *bytes = memcpy(g_malloc(room), json_string_value(string), size);
	size = LLVMFuzzerMutate((uint8_t *)bytes, size, room);
	g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)size);
	return json_string(valid);
}

static void put(struct slot slot, json_t *value)
{
	if (slot.key)
		json_object_set_new(slot.parent, slot.key, value);
	else
		json_array_set_new(slot.parent, slot.index, value);
}

static void change(GRand *dice, const GArray *slots)
{
	struct slot slot = any_slot(dice, slots);
	unsigned way = g_rand_int(dice) % 8;
	if (way == 0 && slot.key)
		json_object_del(slot.parent, slot.key);
	else if (way == 0)
		json_array_remove(slot.parent, slot.index);
	else if (way == 1 && !slot.key)
		json_array_append_new(slot.parent, json_deep_copy(slot.value));
	else if (way <= 2)
		put(slot, json_deep_copy(any_slot(dice, slots).value));
	else if (way <= 5 && json_is_string(slot.value))
		put(slot, changed_text(slot.value));
	else
		put(slot, awkward_value(dice));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	json_auto_t *document = json_loadb((const char *)data, size, 0, NULL);
	g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(struct slot));
	list_slots(document, slots);
	if (!slots->len)
		return LLVMFuzzerMutate(data, size, room);
	g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
	change(dice, slots);
	g_autofree char *text = json_dumps(document, JSON_COMPACT);
	if (!text || strlen(text) > room)
		return size;
	size = strlen(text);
	memcpy(data, text, size);
	return size;
}
