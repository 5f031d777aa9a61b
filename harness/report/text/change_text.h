// One case of a comparison, in words.
#pragma once

#include "model/comparison.h"
#include "report/text/interval_text.h"

// Its change in that metric, with as many decimals as it deserves.
struct interval_text change_text_interval(enum metric metric, const struct case_change *change);

// Its worst verdict, with the metric unless that is the first: "higher (memory)". The caller frees
// it.
char *change_text_verdict(const struct comparison *comparison, const struct case_change *change);

// "parse_string (reader.c:88, changed here)".
void change_text_culprit(GString *out, const struct culprit *culprit);

// One line on a change that is certain: its size and its culprits.
void change_text_sentence(GString *out, const struct comparison *comparison,
			  const struct case_change *change);
// Such a line for each metric that changed.
void change_text_sentences(GString *out, const struct comparison *comparison,
			   const struct case_change *change);

// A line if its benchmark changed, which goes before any other.
void change_text_benchmark(GString *out, const struct case_change *change);
// Its reason, and what else bears on the gate, a line each.
void change_text_remarks(GString *out, const struct comparison *comparison,
			 const struct case_change *change);
// A line with the folder of its stacks, if it has one.
void change_text_stacks(GString *out, const struct case_change *change);
// Those four: all that a reader should know beyond its figures. Nothing for a plain `same`.
void change_text_note(GString *out, const struct comparison *comparison,
		      const struct case_change *change);

// What a method other than turns means, as a phrase; otherwise NULL.
const char *change_text_method(const char *method);

// The iterations of each process that the figures cover, or "-".
struct quantity_text change_text_horizon(enum metric metric, const struct case_change *change);
