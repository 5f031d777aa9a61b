// The part of the man page that comes from the commands' tables. packaging/ has the rest.
#pragma once

#include <glib.h>

void manual_write(GString *out);
