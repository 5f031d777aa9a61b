#include "support.h"

#include "runtime/dotnet/nettrace.h"

#include <math.h>
#include <string.h>

#define EVENTS 3
#define VALUE 2.5

static void put(GByteArray *bytes, uint64_t number, size_t size)
{
	for (size_t i = 0; i < size; i++)
		g_byte_array_append(bytes, &(guint8){ i < sizeof number ? number >> (8 * i) : 0 },
				    1);
}

static void put_ascii(GByteArray *bytes, const char *text)
{
	g_byte_array_append(bytes, (const guint8 *)text, strlen(text));
}

static void put_text(GByteArray *bytes, const char *text)
{
	for (size_t i = 0; i <= strlen(text); i++)
		put(bytes, (guint8)text[i], 2);
}

static void begin_object(GByteArray *stream, const char *name)
{
	put_ascii(stream, "\5\5\1");
	put(stream, 4, 4); // its version
	put(stream, 4, 4); // the oldest reader's
	put(stream, strlen(name), 4);
	put_ascii(stream, name);
	put_ascii(stream, "\6");
}

// Only the first event's header gives the kind and the size.
static void put_block(GByteArray *stream, const char *name, const GByteArray *payload, int count)
{
	g_autoptr(GByteArray) block = g_byte_array_new();
	put(block, 20, 2); // the size of the header
	put(block, 1, 18); // compressed, and two times
	for (int i = 0; i < count; i++) {
		put_ascii(block, i ? "\x40\1" : "\x81\7\1");
		put(block, payload->len, !i);
		g_byte_array_append(block, payload->data, payload->len);
	}
	begin_object(stream, name);
	put(stream, block->len, 4);
	put(stream, 0, -stream->len % 4);
	g_byte_array_append(stream, block->data, block->len);
	put_ascii(stream, "\6");
}

// Events of one kind, with a string and a double.
static GByteArray *make_stream(void)
{
	g_autoptr(GByteArray) kind = g_byte_array_new();
	put(kind, 7, 4);
	put_text(kind, "Shop");
	put(kind, 9, 4);
	put_text(kind, "Sale");
	put(kind, 0, 16);
	put(kind, 2, 4);
	put(kind, 18, 4);
	put_text(kind, "Name");
	put(kind, 14, 4);
	put_text(kind, "Mean");
	g_autoptr(GByteArray) event = g_byte_array_new();
	put_text(event, "pears");
	g_byte_array_append(event, (const guint8 *)&(double){ VALUE }, sizeof(double));

	GByteArray *stream = g_byte_array_new();
	put_ascii(stream, "Nettrace");
	put(stream, 20, 4);
	put_ascii(stream, "!FastSerialization.1");
	begin_object(stream, "Trace");
	put(stream, 0, 48);
	put_ascii(stream, "\6");
	put_block(stream, "MetadataBlock", kind, 1);
	put_block(stream, "EventBlock", event, EVENTS);
	put_ascii(stream, "\1");
	return stream;
}

struct seen {
	int events, whole;
};

static void count_event(const struct nettrace_event *event, void *context)
{
	struct seen *seen = context;
	g_autofree char *name = nettrace_text(event, "Name");
	seen->events++;
	seen->whole += nettrace_real(event, "Mean") == VALUE && !g_strcmp0(name, "pears") &&
		       isnan(nettrace_real(event, "Absent")) && event->id == 9 &&
		       !strcmp(event->provider, "Shop") && !strcmp(event->name, "Sale");
}

static void a_stream_cut_anywhere_gives_whole_events_and_goes_on(G_GNUC_UNUSED void **state)
{
	g_autoptr(GByteArray) stream = make_stream();
	for (guint cut = 0; cut < stream->len; cut++) {
		struct seen seen = { 0 };
		SCOPED(nettrace) struct nettrace *reader = nettrace_new(count_event, &seen);
		assert_ok(nettrace_feed(reader, stream->data, cut));
		assert_false(nettrace_has_ended(reader));
		assert_int_equal(seen.events, cut == stream->len - 1 ? EVENTS : 0);
		assert_ok(nettrace_feed(reader, stream->data + cut, stream->len - cut));
		assert_true(nettrace_has_ended(reader));
		assert_int_equal(seen.events, EVENTS);
		assert_int_equal(seen.whole, EVENTS);
	}
}

static void no_damaged_byte_gives_more_events_than_there_were(G_GNUC_UNUSED void **state)
{
	g_autoptr(GByteArray) stream = make_stream();
	for (guint at = 0; at < stream->len; at++) {
		struct seen seen = { 0 };
		SCOPED(nettrace) struct nettrace *reader = nettrace_new(count_event, &seen);
		stream->data[at] ^= 0xff;
		struct error *err = nettrace_feed(reader, stream->data, stream->len);
		stream->data[at] ^= 0xff;
		if (err || at < strlen("Nettrace"))
			assert_error(err, "damaged, or of an unknown version");
		assert_in_range(seen.whole, 0, EVENTS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_stream_cut_anywhere_gives_whole_events_and_goes_on),
		cmocka_unit_test(no_damaged_byte_gives_more_events_than_there_were),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
