// An edit that slows three cases: each runs its body again in so many of every 100 iterations.
#include "family.h"

#include <cstdio>
#include <cstring>

static const struct {
	const char *name;
	int percent;
} planted[] = {
	{ "ostringstream/32", 6 },
	{ "zlib_uncompress/4096", 10 },
	{ "jansson_load/32", 30 },
};

// It allocates nothing for any other case, since a heap that is laid out otherwise is a change too.
Body edited(const Family &family, int size, Body body)
{
	char name[100];
	snprintf(name, sizeof name, "%s/%d", family.name.c_str(), size);
	for (const auto &row : planted) {
		if (strcmp(name, row.name) != 0)
			continue;
		return [body, percent = row.percent, owed = 0]() mutable {
			for (owed += 100 + percent; owed >= 100; owed -= 100)
				body();
		};
	}
	return body;
}
