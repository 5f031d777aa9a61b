// hot-path.ini, which must read the same however an editor saved it.
#include "support.h"

#include "config/settings.h"

// The error, or some settings of each kind.
static char *reading_of(const char *text, size_t size)
{
	fuzz_write("project/hot-path.ini", text, size);
	struct settings got;
	SCOPED(error) struct error *err = settings_load(fuzz_path("project"), &got);
	if (err)
		return g_strdup(err->message);
	fuzz_require(got.compare.threshold >= 0 && got.run.timeout_ns);
	return g_strdup_printf("%p %p %a %lu %lu %lu %u %u", got.project.default_scenario,
			       got.watch.match, got.compare.threshold, got.compare.budget_ns,
			       got.profile.stack_size, got.profile.frequency_hz,
			       got.watch.when.count, got.watch.capture);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *reading = reading_of((const char *)data, size);
	fuzz_require(*reading);
	if (!g_utf8_validate_len((const char *)data, size, NULL) || memchr(data, '\r', size))
		return 0;
	g_autoptr(GString) saved = g_string_new_len((const char *)data, (gssize)size);
	g_string_replace(saved, "\n", "\r\n\t", 0);
	if (!g_str_has_prefix(saved->str, "\uFEFF"))
		g_string_prepend(saved, "\uFEFF");
	g_autofree char *again = reading_of(saved->str, saved->len);
	fuzz_require(g_str_equal(reading, again));
	return 0;
}
