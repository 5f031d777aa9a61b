#include "sketch.h"

#include "report/export/flamegraph.h"
#include "report/export/folded.h"

static void collect_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize size,
			 void *all, G_GNUC_UNUSED GError **error)
{
	g_string_append_len(all, text, (gssize)size);
}

// Draws the graph, and gives the text that an XML parser finds in it.
static char *drawn(struct sketch *sketch)
{
	flamegraph_write(sketch->out, &sketch->subject);
	GString *all = g_string_new(NULL);
	GMarkupParser parser = { .text = collect_text };
	g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, all, NULL);
	assert_true(g_markup_parse_context_parse(context, sketch->out->str, -1, NULL));
	assert_true(g_markup_parse_context_end_parse(context, NULL));
	return g_string_free(all, FALSE);
}

static void frames_are_as_wide_as_their_share_and_in_order_of_name(void **state)
{
	struct sketch *sketch = *state;
	sketch_add(sketch, 750, "main|b");
	sketch_add(sketch, 250, "main|~a");
	g_autofree char *text = drawn(sketch);
	assert_contains(text, "a (inlined) in codec\n250 samples, 25.0%, 250 ns per iteration");
	assert_contains(sketch->out->str, "x=\"16.0\" y=\"92\" width=\"292.0\"");
	assert_contains(sketch->out->str, "x=\"308.0\" y=\"92\" width=\"876.0\"");
}

static void names_stay_text(void **state)
{
	struct sketch *sketch = *state;
	sketch->subject.title = "</svg>\x01\xff";
	sketch_add(sketch, 1, "<script>&\"'\xef\xbf\xbe@<b>");
	g_autofree char *text = drawn(sketch);
	assert_contains(text, "<script>&\"'\xef\xbf\xbd in <b>");
	assert_contains(text, "</svg> \xef\xbf\xbd");
	assert_lacks(sketch->out->str, "<script");
}

static void a_graph_of_nothing_says_so(void **state)
{
	g_autofree char *text = drawn(*state);
	assert_contains(text, "No samples");
}

static void frames_too_thin_to_see_are_dropped(void **state)
{
	struct sketch *sketch = *state;
	sketch_add_many(sketch, 1000, 50000);
	g_autofree char *text = drawn(sketch);
	assert_contains(text, "f999 in m0");
	assert_lacks(text, " in m1");
}

static void folded_stacks_are_merged_sorted_and_never_split(void **state)
{
	struct sketch *sketch = *state;
	sketch_add(sketch, 1, "main#1|z");
	sketch_add(sketch, 2, "main#2|~z");
	sketch_add(sketch, 4, "main|[u8; 4]");
	sketch->thread = profile_add_thread(sketch->profile, (struct thread){ 7, 8, "codec" });
	sketch_add(sketch, 8, "main|z");
	sketch->thread = profile_add_thread(sketch->profile, (struct thread){ 7, 9, "a;b" });
	sketch_add(sketch, 16, "");
	folded_write(sketch->out, sketch->profile);
	assert_string_equal(sketch->out->str, "a:b 16\ncodec;main;[u8: 4] 4\ncodec;main;z 11\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		sketch_test(frames_are_as_wide_as_their_share_and_in_order_of_name),
		sketch_test(names_stay_text),
		sketch_test(a_graph_of_nothing_says_so),
		sketch_test(frames_too_thin_to_see_are_dropped),
		sketch_test(folded_stacks_are_merged_sorted_and_never_split),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
