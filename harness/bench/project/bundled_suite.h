// The bundled suite's copy in the user's cache, where its workers can be built.
#pragma once

#include "base/error.h"

// The copy's path, which depends on the content of every file in `suite`. Creates nothing.
struct error *bundled_suite_cache_path(const char *suite, char **path);

// Makes the copy unless it exists. It appears whole, even if several runners race.
struct error *bundled_suite_copy(const char *suite, const char *path);
