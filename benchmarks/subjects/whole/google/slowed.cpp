// An edit that slows three cases: each runs its body again in so many of every 100 iterations.
#include "family.h"

static const struct {
	const char *name;
	int percent;
} planted[] = {
	{ "ostringstream/32", 6 },
	{ "zlib_uncompress/4096", 10 },
	{ "jansson_load/32", 30 },
};

static Body slowed(const std::string &name, Body body)
{
	for (const auto &row : planted) {
		if (name != row.name)
			continue;
		return [body, percent = row.percent, owed = 0]() mutable {
			for (owed += 100 + percent; owed >= 100; owed -= 100)
				body();
		};
	}
	return body;
}

__attribute__((constructor)) static void plant()
{
	for (Family &family : all_families())
		family.set_up = [usual = family](int size) {
			return slowed(usual.name + "/" + std::to_string(size), usual.set_up(size));
		};
}
