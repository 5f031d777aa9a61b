// The rule of `watch --match`. It needs no library, so that a preloaded one can apply it too.
#pragma once

#include <stdbool.h>
#include <string.h>

// `words` are `size` bytes, each word ending in a NUL, which stands for a space.
static inline bool command_words_start_with(const char *words, size_t size, const char *prefix)
{
	for (size_t i = 0; prefix[i]; i++)
		if (i >= size || prefix[i] != (words[i] ? words[i] : ' '))
			return false;
	return true;
}

// The same, with or without the program's folder.
static inline bool command_has_prefix(const char *words, size_t size, const char *prefix)
{
	const char *slash = memrchr(words, '/', strnlen(words, size));
	return command_words_start_with(words, size, prefix) ||
	       (slash && command_words_start_with(slash + 1, size - (slash + 1 - words), prefix));
}
