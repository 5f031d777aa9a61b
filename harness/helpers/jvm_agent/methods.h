// What the agent knows of methods and types. Each is added to the notes when it is first met. The
// caller holds the agent's lock.
#pragma once

#include "helpers/jvm_agent/jvmti.h"

#include <stdio.h>

struct known_method {
	java_method id;
	char *name; // as the JVM's perf map has it
	unsigned name_number, file_number;
	int32_t line_count;
	struct jvmti_line *lines;
};

// NULL if the JVM cannot tell.
const struct known_method *methods_find(jvmti_env env, FILE *notes, java_method id);
// Writes NAME:FILE:LINE.
void methods_write_frame(FILE *row, const struct known_method *method, int64_t location);

unsigned methods_type_number(jvmti_env env, FILE *notes, java_class type);
