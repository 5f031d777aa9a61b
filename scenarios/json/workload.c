#include "workload.h"

#include "reference.h"

struct workload workload_open(hp_context *c)
{
	struct workload work = { .context = c };
	while (work.shape < SHAPE_COUNT &&
	       strcmp(shape_names[work.shape], hp_string(c, "shape")) != 0)
		work.shape++;
	hp_check(c, work.shape < SHAPE_COUNT, "the parameter \"shape\" names nothing in shapes.c");
	work.json.bytes = hp_input(c, &work.json.size);
	work.bare = work.shape == SHAPE_MESSAGE && hp_int(c, "records") == 1;
	work.schema = work.bare ? shape_lists[work.shape].item : &shape_lists[work.shape];
	return work;
}

static struct reference read_expected(const struct workload *work)
{
	struct reference expected = reference_read(work->schema, work->json);
	hp_check(work->context, expected.valid, "the input is not compact JSON of this shape");
	return expected;
}

static void finish(struct workload *work, const void *result, size_t size)
{
	hp_result(work->context, result, size);
	arena_free(&work->arena);
	free(work->text.bytes);
}

void workload_finish_value(struct workload *work)
{
	hp_context *c = work->context;
	int64_t records = work->bare ? 1 : (int64_t)work->value.list.count;
	uint64_t checksum = reference_checksum(work->schema, &work->value);
	hp_check(c, records == hp_int(c, "records"), "decoded the wrong number of records");
	hp_check(c, checksum == read_expected(work).checksum,
		 "the decoded records differ from the input");
	finish(work, &checksum, sizeof checksum);
}

void workload_finish_text(struct workload *work)
{
	hp_context *c = work->context;
	struct buffer *text = &work->text;
	hp_check(c, buffer_reserve(text, 1), "out of memory");
	text->bytes[text->size] = '\0';
	struct reference written =
		reference_read(work->schema, (struct string){ text->bytes, text->size });
	hp_check(c, written.valid, "the output is not compact JSON");
	hp_check(c, !written.unknown_members, "the output has members that the shape lacks");
	hp_check(c, written.checksum == read_expected(work).checksum,
		 "the output's records differ from the input");
	finish(work, &written.checksum, sizeof written.checksum);
}

void workload_finish_tokens(struct workload *work)
{
	struct tokens expected = read_expected(work).tokens;
	hp_check(work->context, !memcmp(&work->tokens, &expected, sizeof expected),
		 "the tokens counted differ from the input's");
	finish(work, &work->tokens, sizeof work->tokens);
}
