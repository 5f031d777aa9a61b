#include "probe/cgroup.h"

#include "base/file.h"
#include "probe/proc_text.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

// Version 1 spells "no limit" as the largest count of pages.
#define V1_NO_MEMORY_LIMIT 0x1p62

static bool list_has(const char *list, const char *word)
{
	g_auto(GStrv) words = g_strsplit(list, ",", -1);
	return g_strv_contains((const char *const *)words, word);
}

// The process's group for a controller. A controller bound to version 1 is absent from version 2.
static char *group_of(const char *memberships, const char *controller, bool *is_v1)
{
	char *group = NULL;
	*is_v1 = false;
	g_auto(GStrv) lines = g_strsplit(memberships, "\n", -1);
	for (char **line = lines; *line && !*is_v1; line++) {
		g_auto(GStrv) parts = g_strsplit(*line, ":", 3);
		if (g_strv_length(parts) < 3)
			continue;
		*is_v1 = list_has(parts[1], controller);
		if (*is_v1 || !*parts[1]) {
			g_free(group);
			group = g_strdup(parts[2]);
		}
	}
	return group;
}

// The part of `group` below `top`, or NULL if it is elsewhere, as in another namespace.
static const char *below(const char *group, const char *top)
{
	size_t length = strcmp(top, "/") ? strlen(top) : 0;
	if (strncmp(group, top, length) != 0 || (group[length] && group[length] != '/'))
		return NULL;
	const char *rest = group + length;
	if (!strcmp(rest, "/..") || g_str_has_prefix(rest, "/../"))
		return NULL;
	return strcmp(rest, "/") ? rest : "";
}

// Adds the folders from the group's own up to the mount point, if this line of mountinfo has them.
static void add_levels(GPtrArray *levels, const char *root, const char *mount, const char *group,
		       const char *v1_controller)
{
	const char *separator = strstr(mount, " - ");
	if (!separator)
		return;
	g_auto(GStrv) place = g_strsplit(mount, " ", 6);
	g_auto(GStrv) kind = g_strsplit(separator + 3, " ", 3);
	if (g_strv_length(place) < 6 || g_strv_length(kind) < 3 ||
	    strcmp(kind[0], v1_controller ? "cgroup" : "cgroup2") != 0 ||
	    (v1_controller && !list_has(kind[2], v1_controller)))
		return;
	// The kernel leaves no escape unfinished, and GLib would print a warning of one.
	if (g_str_has_suffix(place[3], "\\") || g_str_has_suffix(place[4], "\\"))
		return;
	g_autofree char *top = g_strcompress(place[3]);
	g_autofree char *point = g_strcompress(place[4]);
	g_autofree char *rest = g_strdup(below(group, top));
	if (!rest)
		return;
	g_autofree char *own = g_strconcat(root, point, rest, NULL);
	if (!g_file_test(own, G_FILE_TEST_IS_DIR))
		return;
	g_ptr_array_add(levels, g_steal_pointer(&own));
	for (char *slash; (slash = strrchr(rest, '/'));) {
		*slash = '\0';
		g_ptr_array_add(levels, g_strconcat(root, point, rest, NULL));
	}
}

static GPtrArray *find_levels(const char *root, const char *memberships, const char *mounts,
			      const char *controller)
{
	GPtrArray *levels = g_ptr_array_new_with_free_func(g_free);
	bool is_v1;
	g_autofree char *group = group_of(memberships, controller, &is_v1);
	g_auto(GStrv) lines = g_strsplit(mounts, "\n", -1);
	for (char **line = lines; group && *line && !levels->len; line++)
		add_levels(levels, root, *line, group, is_v1 ? controller : NULL);
	return levels;
}

static double number_in(const char *folder, const char *name)
{
	g_autofree char *text = file_peek("%s/%s", folder, name);
	return proc_text_leading_number(text);
}

static double cpu_limit_in(const char *folder)
{
	g_autofree char *both = file_peek("%s/cpu.max", folder);
	const char *space = both ? strchr(both, ' ') : NULL;
	double quota =
		space ? proc_text_leading_number(both) : number_in(folder, "cpu.cfs_quota_us");
	double period = space ? proc_text_leading_number(space + 1)
			      : number_in(folder, "cpu.cfs_period_us");
	return quota > 0 && period > 0 ? quota / period : INFINITY;
}

static double memory_limit_in(const char *folder)
{
	double bytes =
		fmin(number_in(folder, "memory.max"), number_in(folder, "memory.limit_in_bytes"));
	return bytes >= 0 && bytes < V1_NO_MEMORY_LIMIT ? bytes : INFINITY;
}

static void read_throttling(const char *folder, struct cgroup_reading *reading)
{
	g_autofree char *text = file_peek("%s/cpu.stat", folder);
	double us = proc_text_number(text, "throttled_usec");
	reading->periods = proc_text_number(text, "nr_periods");
	reading->throttled_periods = proc_text_number(text, "nr_throttled");
	reading->throttled_ns = isnan(us) ? proc_text_number(text, "throttled_time") : us * 1000;
}

// The kernel spells groups for the reader's namespace, so the mounts are the reader's too.
char *cgroup_mounts(const char *root)
{
	g_autofree char *all = file_peek("%s/proc/self/mountinfo", root);
	GString *kept = g_string_new(NULL);
	for (char *rest = all, *line; (line = strsep(&rest, "\n"));)
		if (strstr(line, " - cgroup"))
			g_string_append_printf(kept, "%s\n", line);
	return g_string_free(kept, FALSE);
}

struct cgroup_reading cgroup_read(const char *root, pid_t pid)
{
	g_autofree char *mounts = cgroup_mounts(root);
	return cgroup_read_mounted(root, mounts, pid);
}

struct cgroup_reading cgroup_read_mounted(const char *root, const char *mounts, pid_t pid)
{
	struct cgroup_reading reading = { NAN, NAN, NAN, NAN, NAN };
	g_autofree char *memberships = pid ? file_peek("%s/proc/%d/cgroup", root, pid)
					   : file_peek("%s/proc/self/cgroup", root);
	if (!memberships)
		return reading;

	g_autoptr(GPtrArray) cpu = find_levels(root, memberships, mounts, "cpu");
	for (guint i = 0; i < cpu->len; i++) {
		double limit = cpu_limit_in(cpu->pdata[i]);
		// Throttling is counted in the group whose limit caused it, not in those below.
		if (limit < reading.cpu_limit || isnan(reading.throttled_periods))
			read_throttling(cpu->pdata[i], &reading);
		reading.cpu_limit = fmin(reading.cpu_limit, limit);
	}
	g_autoptr(GPtrArray) memory = find_levels(root, memberships, mounts, "memory");
	for (guint i = 0; i < memory->len; i++)
		reading.memory_limit_bytes =
			fmin(reading.memory_limit_bytes, memory_limit_in(memory->pdata[i]));
	return reading;
}
