#include "store/field.h"

#include "base/text.h"
#include "store/json.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define UNLIMITED "unlimited"

struct error *field_mismatch(const char *what, const json_t *value)
{
	if (json_is_object(value) || json_is_array(value))
		return error_new(FAULT_INPUT, "expected %s, found %s", what,
				 json_is_object(value) ? "an object" : "a list");
	g_autoptr(GString) text = json_document(value ? value : json_null());
	g_autofree char *start = g_utf8_make_valid(text->str, MIN((gssize)text->len - 1, 60));
	return error_new(FAULT_INPUT, "expected %s, found %s", what, start);
}

static json_t *write_text(const void *member)
{
	return json_text(*(const char *const *)member);
}

static struct error *read_text(const json_t *value, void *member)
{
	if (!json_is_string(value))
		return field_mismatch("a string", value);
	*(const char **)member = text_intern(json_string_value(value));
	return NULL;
}

static json_t *write_flag(const void *member)
{
	return json_boolean(*(const bool *)member);
}

static struct error *read_flag(const json_t *value, void *member)
{
	if (!json_is_boolean(value))
		return field_mismatch("true or false", value);
	*(bool *)member = json_is_true(value);
	return NULL;
}

static json_t *write_figure(const void *member)
{
	return json_figure(*(const double *)member);
}

static struct error *read_figure(const json_t *value, void *member)
{
	if (!json_is_number(value))
		return field_mismatch("a number", value);
	*(double *)member = json_number_value(value);
	return NULL;
}

static struct error *read_amount(const json_t *value, void *member)
{
	if (json_number_value(value) < 0)
		return field_mismatch("zero or more", value);
	return read_figure(value, member);
}

static json_t *write_limit(const void *member)
{
	return isinf(*(const double *)member) ? json_string(UNLIMITED) : write_figure(member);
}

static struct error *read_limit(const json_t *value, void *member)
{
	if (g_strcmp0(json_string_value(value), UNLIMITED) != 0)
		return read_amount(value, member);
	*(double *)member = INFINITY;
	return NULL;
}

static json_t *write_count(const void *member)
{
	return json_figure((double)*(const uint64_t *)member);
}

// Other tools may save 3 as 3.0.
static struct error *check_whole(const json_t *value, double most)
{
	double number = json_number_value(value);
	if (!json_is_number(value) || number < 0 || number > most || number != trunc(number))
		return field_mismatch("a count", value);
	return NULL;
}

static struct error *read_count(const json_t *value, void *member)
{
	TRY(check_whole(value, 0x1p63));
	*(uint64_t *)member = (uint64_t)json_number_value(value);
	return NULL;
}

static json_t *write_cpus(const void *member)
{
	int cpus = *(const int *)member;
	return cpus > 0 ? json_integer(cpus) : json_null();
}

static json_t *write_int(const void *member)
{
	return json_integer(*(const int *)member);
}

static struct error *read_int(const json_t *value, void *member)
{
	TRY(check_whole(value, G_MAXINT));
	*(int *)member = (int)json_number_value(value);
	return NULL;
}

const struct field_type field_text = { .write = write_text, read_text };
const struct field_type field_flag = { .write = write_flag, read_flag };
const struct field_type field_figure = { .write = write_figure, read_figure };
const struct field_type field_amount = { .write = write_figure, read_amount };
const struct field_type field_limit = { .write = write_limit, read_limit };
const struct field_type field_count = { .write = write_count, read_count };
const struct field_type field_positive = { .write = write_cpus, read_int };
const struct field_type field_int = { .write = write_int, read_int };

static json_t *field_write(const struct field_type *type, const void *member)
{
	if (type->write)
		return type->write(member);
	return type->fields ? fields_write(type->fields, member)
			    : json_string(type->names[*(const unsigned *)member]);
}

struct error *field_read(const struct field_type *type, const json_t *value, void *member)
{
	if (type->read)
		return type->read(value, member);
	if (type->fields)
		return fields_read(type->fields, value, member);
	for (unsigned i = 0; i < type->count; i++) {
		if (!g_strcmp0(json_string_value(value), type->names[i])) {
			*(unsigned *)member = i;
			return NULL;
		}
	}
	return field_mismatch(type->what, value);
}

json_t *fields_write(const struct field *fields, const void *record)
{
	json_t *object = json_object();
	for (const struct field *field = fields; field->key; field++)
		json_object_set_new(object, field->key,
				    field_write(field->type, (const char *)record + field->offset));
	return object;
}

struct error *fields_read(const struct field *fields, const json_t *object, void *record)
{
	if (!json_is_object(object))
		return field_mismatch("an object", object);
	for (const struct field *field = fields; field->key; field++) {
		const json_t *value = json_object_get(object, field->key);
		if (value && !json_is_null(value))
			TRY(error_wrap(
				field_read(field->type, value, (char *)record + field->offset),
				"%s", field->key));
	}
	return NULL;
}
