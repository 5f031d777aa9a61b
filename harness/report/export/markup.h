// Users' text in XML and HTML.
#pragma once

#include <glib.h>

// Appends any bytes so that they stay text, in an element or in a quoted attribute.
void markup_append(GString *out, const char *text);
