// Compression in gzip's format.
#pragma once

#include "base/error.h"

#include <stdbool.h>

void gzip_append(GString *out, const void *data, size_t size);

bool gzip_is_one(const char *path); // Of a regular file.
// `limit` is on the unpacked size.
struct error *gzip_unpack(const char *path, const char *target, size_t limit);
