#include <hot_path.h>

struct pair {
	int32_t left, right;
};

struct wide {
	double values[5];
};

HP_OPERATION(every_type, c)
{
	size_t size;
	const char *text = hp_input(c, &size);
	int64_t integer = hp_int(c, "integer");
	double number = hp_number(c, "number");
	float single = 0.5F;
	char letter = *hp_string(c, "word");
	struct pair pair = { 1, 2 };
	struct wide wide = { { 1, 2, 3, 4, 5 } };
	HP_UNTIMED(c) {
		HP_UNTIMED(c) {
			HP_KEEP(size);
		}
	}
	HP_MEASURE(c) {
		HP_HIDE(text);
		HP_HIDE(integer);
		HP_HIDE(number);
		HP_HIDE(single);
		HP_HIDE(letter);
		HP_HIDE(pair);
		HP_HIDE(wide);
		HP_KEEP(text);
		HP_KEEP(integer / 3);
		HP_KEEP(number / 3);
		HP_KEEP(single);
		HP_KEEP(letter);
		HP_KEEP(pair);
		HP_KEEP(wide);
		HP_KEEP(&wide);
		HP_KEEP(42);
	}
	hp_check(c, text, "no text");
	hp_check(c, size == 3 && !strcmp(text, "abc"), "the text changed");
	hp_check(c, integer == -7 && number == 0.25 && single == 0.5F, "a number changed");
	hp_check(c, letter == 'w' && pair.right == 2 && wide.values[4] == 5, "a value changed");
	hp_result(c, &integer, sizeof integer);
}
