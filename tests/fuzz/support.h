// What every fuzz target includes. Targets run in the repository's root.
#pragma once

#include "base/error.h"
#include "report/profile_loader.h"

#include <stdbool.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Unlike g_assert, it cannot be compiled out.
#define fuzz_require(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
G_NORETURN void fuzz_fail(const char *what, const char *file, int line);

// True for no error. Frees one, which must say something.
bool fuzz_passes(struct error *err);

// The input up to its first NUL. The caller frees it.
char *fuzz_text(const uint8_t *data, size_t size);

// A private folder that goes when the target exits, and the interned path of a name in it.
const char *fuzz_folder(void);
const char *fuzz_path(const char *name);
// Writes a file there, making the folders between, and gives its path. NULL data removes it.
const char *fuzz_write(const char *name, const void *data, size_t size);

// From now on, what the runner opens under /proc is taken from fuzz_folder()/proc.
void fuzz_replace_proc(void);

// Makes every report of a profile, in memory.
void fuzz_report(const struct loaded_profile *loaded);
// The same for whatever profile the bytes are. A target's seeds say which format it explores.
void fuzz_report_file(const uint8_t *data, size_t size);
