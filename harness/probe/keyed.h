// Values in the small text files of /proc and /sys. Each function accepts NULL for the text.
#pragma once

// What follows `key` and its separator (blanks, ':' or '=') on the first line that starts so, or
// NULL. The caller frees it.
char *keyed_text(const char *text, const char *key);

// The whole number that starts that value, or NAN.
double keyed_number(const char *text, const char *key);

// The whole number that starts the text, or NAN.
double keyed_leading_number(const char *text);
