// Values in the small text files of /proc and /sys. Each function accepts NULL for the text.
#pragma once

// What follows `key` and its separator (blanks, ':' or '=') on the first line that starts so, or
// NULL. The caller frees it.
char *proc_text_value(const char *text, const char *key);

// The whole number that starts that value, or NAN.
double proc_text_number(const char *text, const char *key);

// The whole number that starts the text, or NAN.
double proc_text_leading_number(const char *text);
