// The lines in V8's JIT dump, and the functions that they were inlined from.
#pragma once

#include "runtime/notes_writer.h"

struct error *v8_lines_write(struct notes_writer *writer);
