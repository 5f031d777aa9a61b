// Turns the readings of a figure into events: one for each time that it crosses a trigger's limit.
#pragma once

#include "model/trigger.h"

#define CROSSING_CALMS 3

// Starts zeroed. Times are above 0.
struct crossing {
	bool is_in_event;
	uint64_t began_ns;  // the first reading past the limit; 0 if there is no such run now
	uint64_t lapsed_ns; // spent back within the limit since then
	uint64_t read_ns;
	uint64_t returned_ns;	   // when it last came back within the limit
	uint64_t earlier_ended_ns; // the same for the last event that is over; 0 if there is none
	uint64_t calm_since_ns[CROSSING_CALMS];
};

// True for the reading that makes an event: the figure has been past the limit for `lasting_ns`,
// less lapses of a tenth of that in all. There is no other until it has settled back within the
// limit. NAN is no reading, and counts towards neither.
bool crossing_read(struct crossing *crossing, const struct trigger *trigger, uint64_t lasting_ns,
		   uint64_t now_ns, double value);
