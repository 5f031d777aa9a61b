// INI files as people save them, on top of inih.
#pragma once

#include "base/error.h"

struct ini_entry {
	const char *section; // "" before the first one
	const char *key;     // NULL for a section's heading
	const char *value;   // with no quotes, comment or white space round it
	unsigned line;
};

typedef struct error *ini_visitor(void *context, const struct ini_entry *entry);

// Visits each heading and each key, up to the first error, which is given the file's name and line.
struct error *ini_file_read(const char *path, ini_visitor *visit, void *context);
