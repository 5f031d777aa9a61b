#include "model/interpreted.h"

#include "model/sites.h"

bool interpreted_is_present(const struct profile *profile)
{
	for (guint i = 0; i < profile->functions->len; i++)
		if (profile_function(profile, i)->origin == ORIGIN_INTERPRETED)
			return true;
	return false;
}

bool interpreted_has_lines(const struct profile *profile)
{
	for (guint i = 0; i < profile->frames->len; i++) {
		const struct frame *frame = &g_array_index(profile->frames, struct frame, i);
		if (frame->line &&
		    profile_function(profile, frame->function)->origin == ORIGIN_INTERPRETED)
			return true;
	}
	return false;
}

struct profile *interpreted_profile(const struct profile *profile)
{
	if (!interpreted_is_present(profile))
		return NULL;
	struct profile *view = profile_new();
	g_autofree uint32_t *copies = g_new0(uint32_t, profile->nodes->len);
	g_autofree bool *is_inside = g_new0(bool, profile->nodes->len);
	for (uint32_t node = 1; node < profile->nodes->len; node++) {
		uint32_t above = profile_node(profile, node)->parent, parent = copies[above];
		bool is_interpreted =
			profile_node_function(profile, node)->origin == ORIGIN_INTERPRETED;
		is_inside[node] = is_inside[above] || is_interpreted;
		if (is_interpreted && !is_inside[above])
			parent = PROFILE_ROOT;
		copies[node] = is_inside[above] && !is_interpreted && !sites_is_label(profile, node)
				       ? parent
				       : profile_copy_node(view, parent, profile, node);
	}
	profile_move_tallies(view, profile, copies);
	return view;
}
