// Compression in gzip's format.
#pragma once

#include <glib.h>

void gzip_append(GString *out, const void *data, size_t size);
