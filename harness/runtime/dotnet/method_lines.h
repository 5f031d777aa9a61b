// The lines and inlined methods of .NET's compiled code, from its events and its assemblies' PDBs.
#pragma once

#include "runtime/dotnet/nettrace.h"
#include "runtime/notes_writer.h"

struct method_lines;

struct method_lines *method_lines_new(void);
void method_lines_free(struct method_lines *lines);
DEFINE_SCOPED(method_lines, method_lines_free)

void method_lines_take(struct method_lines *lines, const struct nettrace_event *event);
void method_lines_write(struct method_lines *lines, struct notes_writer *writer);
