// One case of a comparison, in words.
#pragma once

#include "model/comparison.h"
#include "report/text/interval_text.h"

// How many decimals of a percentage its change deserves.
int change_text_decimals(const struct comparison *comparison, const struct case_change *change);

// Whether it passes only because it was accepted.
bool change_text_is_excused(const struct comparison *comparison, const struct case_change *change);

// One line on a change that is certain: its size and its culprits.
void change_text_sentence(GString *out, const struct comparison *comparison,
			  const struct case_change *change);
// Such a line for each metric that changed.
void change_text_sentences(GString *out, const struct comparison *comparison,
			   const struct case_change *change);

// All that a reader should know beyond its figures, a line each; nothing for a plain `same`.
void change_text_note(GString *out, const struct comparison *comparison,
		      const struct case_change *change);

// What a method other than turns means, as a phrase; otherwise NULL.
const char *change_text_method(const char *method);

// The iterations of each process that the figures cover, or "-".
struct quantity_text change_text_horizon(enum metric metric, const struct case_change *change);
