// What every operation of the suite does around its loop: read the case, and check the answer.
#pragma once

#include "shapes.h"
#include "storage.h"

#include <hot_path.h>

struct workload {
	hp_context *context;
	struct string json;
	enum shape shape;
	bool bare; // One message, with no array around it.
	const struct schema *schema;

	// An operation leaves its answer in one of these three.
	union {
		struct list list;
		struct message message;
	} value;
	struct buffer text;
	struct tokens tokens;

	struct arena arena;
};

// One iteration. Returns NULL, or what went wrong.
typedef const char *workload_step(struct workload *work);

struct workload workload_open(hp_context *c);

// Fails the run if there is an error.
static inline void workload_require(struct workload *work, const char *error)
{
	hp_check(work->context, !error, error ? error : "");
}

// Inlined, so that the step is a direct call. The first, unmeasured step sizes the buffers.
__attribute__((always_inline)) static inline void workload_measure(struct workload *work,
								   workload_step *step)
{
	workload_require(work, step(work));
	HP_MEASURE(work->context) {
		HP_HIDE(work);
		workload_require(work, step(work));
		HP_KEEP(work);
	}
}

// Each checks one kind of answer against the input, reports it, and frees the workload.
void workload_finish_value(struct workload *work);
void workload_finish_text(struct workload *work);
void workload_finish_tokens(struct workload *work);
