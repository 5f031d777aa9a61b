// Benchmarks of C libraries.
#pragma once

struct library_family {
	const char *name;
	int sizes[3];
	void (*body)(int size);
	void (*set_up)(int size); // or NULL
};

// Ends with a row that has no name.
extern const struct library_family library_families[];

// So many bytes of words and numbers, and a NUL. The next call frees them.
const char *make_text(int size);
