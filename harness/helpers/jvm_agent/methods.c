#include "helpers/jvm_agent/methods.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct known_text {
	char *text;
	unsigned number;
};

static void *known_methods, *known_texts;

static int compare_methods(const void *left, const void *right)
{
	const struct known_method *a = left, *b = right;
	return (a->id > b->id) - (a->id < b->id);
}

static int compare_texts(const void *left, const void *right)
{
	return strcmp(((const struct known_text *)left)->text,
		      ((const struct known_text *)right)->text);
}

static unsigned number_of(FILE *notes, const char *word, char *text)
{
	static unsigned count;
	for (char *at = text; (at = strpbrk(at, "\r\n"));)
		*at = ' ';
	struct known_text **found =
		tfind(&(struct known_text){ text, 0 }, &known_texts, compare_texts);
	if (found)
		return (*found)->number;
	struct known_text *added = malloc(sizeof *added);
	if (!added || !(added->text = strdup(text))) {
		free(added);
		return 0;
	}
	added->number = ++count;
	tsearch(added, &known_texts, compare_texts);
	fprintf(notes, "%s %u %s\n", word, count, text);
	return count;
}

static void release(jvmti_env env, void *memory)
{
	JVMTI_CALL(env, JVMTI_DEALLOCATE, (jvmti_env, void *), memory);
}

// Writes the type that a signature starts with, as Java spells it, and gives the rest.
static const char *write_type(FILE *out, const char *signature)
{
	static const char letters[] = "BCDFIJSZV";
	static const char *const names[] = { "byte", "char",  "double",	 "float", "int",
					     "long", "short", "boolean", "void" };
	size_t dimensions = strspn(signature, "[");
	const char *at = signature + dimensions, *primitive = *at ? strchr(letters, *at) : NULL;
	if (primitive)
		fputs(names[primitive - letters], out);
	// A hidden class, such as a lambda's, has a dot before its address.
	while (!primitive && *at && *++at && *at != ';')
		fputc(*at == '/' ? '.' : *at == '.' ? '/' : *at, out);
	while (dimensions--)
		fputs("[]", out);
	return at + (*at != '\0');
}

static char *name_of(const char *type, const char *name, const char *signature)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		return NULL;
	write_type(out, strchrnul(signature, ')') + 1);
	fputc(' ', out);
	write_type(out, type);
	fprintf(out, ".%s(", name);
	for (const char *at = signature + 1; *at && *at != ')';) {
		fputs(at > signature + 1 ? ", " : "", out);
		at = write_type(out, at);
	}
	fputc(')', out);
	fclose(out);
	return text;
}

// A class knows its file's name, and its package stands for the folder.
static unsigned file_number(jvmti_env env, FILE *notes, java_class type, const char *signature)
{
	char *name, *path;
	if (JVMTI_CALL(env, JVMTI_SOURCE_FILE_NAME, (jvmti_env, java_class, char **), type, &name))
		return 0;
	const char *slash = strrchr(signature, '/');
	unsigned number = 0;
	if (asprintf(&path, "%.*s%s", slash ? (int)(slash - signature) : 0, signature + 1, name) >
	    0) {
		number = number_of(notes, "file", path);
		free(path);
	}
	release(env, name);
	return number;
}

static int get_signature(jvmti_env env, java_class type, char **signature)
{
	return JVMTI_CALL(env, JVMTI_CLASS_SIGNATURE, (jvmti_env, java_class, char **, char **),
			  type, signature, NULL);
}

const struct known_method *methods_find(jvmti_env env, FILE *notes, java_method id)
{
	struct known_method method = { .id = id };
	struct known_method **found = tfind(&method, &known_methods, compare_methods);
	if (found)
		return *found;
	java_class type;
	char *name, *signature, *type_signature;
	if (JVMTI_CALL(env, JVMTI_METHOD_CLASS, (jvmti_env, java_method, java_class *), id,
		       &type) ||
	    get_signature(env, type, &type_signature))
		return NULL;
	if (!JVMTI_CALL(env, JVMTI_METHOD_NAME, (jvmti_env, java_method, char **, char **, char **),
			id, &name, &signature, NULL)) {
		method.name = name_of(type_signature, name, signature);
		method.file_number = file_number(env, notes, type, type_signature);
		release(env, name);
		release(env, signature);
	}
	release(env, type_signature);
	struct known_method *added = method.name ? malloc(sizeof *added) : NULL;
	if (!added) {
		free(method.name);
		return NULL;
	}
	method.name_number = number_of(notes, "name", method.name);
	JVMTI_CALL(env, JVMTI_LINE_NUMBERS,
		   (jvmti_env, java_method, int32_t *, struct jvmti_line **), id,
		   &method.line_count, &method.lines);
	*added = method;
	tsearch(added, &known_methods, compare_methods);
	return added;
}

void methods_write_frame(FILE *row, const struct known_method *method, int64_t location)
{
	// A method's entry has a location below 0.
	location = location < 0 ? 0 : location;
	const struct jvmti_line *best = NULL;
	for (int32_t i = 0; method && i < method->line_count; i++)
		if (method->lines[i].location <= location &&
		    (!best || method->lines[i].location > best->location))
			best = &method->lines[i];
	fprintf(row, "%u:%u:%d", method ? method->name_number : 0, method ? method->file_number : 0,
		best ? best->number : 0);
}

unsigned methods_type_number(jvmti_env env, FILE *notes, java_class type)
{
	char *signature = NULL, *text = NULL;
	size_t size;
	FILE *out = get_signature(env, type, &signature) ? NULL : open_memstream(&text, &size);
	if (out) {
		write_type(out, signature);
		fclose(out);
	}
	unsigned number = text ? number_of(notes, "name", text) : 0;
	free(text);
	release(env, signature);
	return number;
}
