// The code to measure. To make it yours, include your header and call your function in place of
// count_words. scenarios/c.lua builds this file, and gives it its parameters and input.
#include <hot_path.h>

static int64_t count_words(const char *text, size_t size)
{
	int64_t words = 0;
	for (size_t i = 0; i < size; i++)
		words += text[i] != ' ' && (i == 0 || text[i - 1] == ' ');
	return words;
}

HP_OPERATION(c_count_words, c) // the operation "c-count-words"; add as many as you like
{
	int64_t records = hp_int(c, "records"); // also hp_number and hp_string
	size_t size;
	const char *text = hp_input(c, &size);
	int64_t words = 0;

	// Only this block is measured.
	HP_MEASURE(c) {
		HP_HIDE(text); // stops the compiler hoisting the work out of the loop
		words = count_words(text, size);
		HP_KEEP(words); // stops it deleting the work
	}

	hp_check(c, words == records, "lost a word"); // a wrong answer fails the run
	hp_result(c, &words, sizeof words);	      // compare fails if a change alters this
}

HP_MAIN()
