// A .NET event stream, which gives the same events however it is cut.
#include "support.h"

#include "runtime/dotnet/nettrace.h"
#include "runtime/notes_writer.h"

static void take(const struct nettrace_event *event, void *context)
{
	g_autofree char *name = nettrace_text(event, "Name");
	g_string_append_printf(context, "%s %s %u %zu %s %g %g\n", event->provider, event->name,
			       event->id, event->size, name ? name : "-",
			       nettrace_real(event, "Mean"), nettrace_real(event, "IntervalSec"));
}

static GString *read_in_pieces(const uint8_t *data, size_t size, size_t piece)
{
	GString *seen = g_string_new(NULL);
	SCOPED(nettrace) struct nettrace *reader = nettrace_new(take, seen);
	bool is_sound = true;
	for (size_t at = 0; at < size && is_sound; at += piece)
		is_sound = fuzz_passes(nettrace_feed(reader, data + at, MIN(piece, size - at)));
	g_string_append_printf(seen, "%d %d", is_sound, nettrace_has_ended(reader));
	return seen;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GString) whole = read_in_pieces(data, size, size);
	g_autoptr(GString) cut = read_in_pieces(data, size, size % 61 + 1);
	fuzz_require(g_string_equal(whole, cut));
	fuzz_write("left/events-1.nettrace", data, size);
	fuzz_passes(notes_writer_run(fuzz_path("left"), NULL, 1, fuzz_folder()));
	return 0;
}
