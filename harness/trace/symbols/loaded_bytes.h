// The part of a file that can matter when it is run or read.
#pragma once

#include <glib.h>

// Of a program, a shared library or a .NET assembly: all but its debug information, Go's line
// tables, and the marks that tell one build from another. Of any other file: all of it. The caller
// owns the array.
GByteArray *loaded_bytes(const void *data, size_t size);
