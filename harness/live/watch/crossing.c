#include "live/watch/crossing.h"

#include "base/clock.h"

#include <math.h>

// The nearer to the limit a figure stays, the longer it takes to believe that the event is over.
static const struct {
	double margin; // a share of the limit
	uint64_t lasting_ns;
} calms[CROSSING_CALMS] = { { 0.5, 200 * NS_PER_MS }, { 0.1, NS_PER_S }, { 0, 5 * NS_PER_S } };

static bool has_settled(struct crossing *crossing, double limit, double room, uint64_t now_ns)
{
	bool settled = false;
	for (size_t i = 0; i < CROSSING_CALMS; i++) {
		uint64_t *since_ns = &crossing->calm_since_ns[i];
		if (!(room >= calms[i].margin * limit))
			*since_ns = 0;
		else if (!*since_ns)
			*since_ns = now_ns;
		else
			settled |= now_ns - *since_ns >= calms[i].lasting_ns;
	}
	return settled;
}

bool crossing_read(struct crossing *crossing, const struct trigger *trigger, uint64_t lasting_ns,
		   uint64_t now_ns, double value)
{
	double room = trigger->is_floor ? value - trigger->limit : trigger->limit - value;
	bool is_past = room < 0;
	uint64_t step_ns = now_ns - crossing->read_ns;
	crossing->read_ns = now_ns;

	if (crossing->is_in_event) {
		if (is_past)
			crossing->returned_ns = 0;
		else if (!crossing->returned_ns && !isnan(value))
			crossing->returned_ns = now_ns;
		if (has_settled(crossing, trigger->limit, room, now_ns))
			*crossing = (struct crossing){ .read_ns = now_ns,
						       .earlier_ended_ns = crossing->returned_ns };
		return false;
	}
	if (!is_past) {
		crossing->lapsed_ns += step_ns;
		if (crossing->lapsed_ns > lasting_ns / 10)
			crossing->began_ns = 0;
		return false;
	}
	if (!crossing->began_ns) {
		crossing->began_ns = now_ns;
		crossing->lapsed_ns = 0;
	}
	crossing->is_in_event = now_ns - crossing->began_ns >= lasting_ns;
	return crossing->is_in_event;
}
