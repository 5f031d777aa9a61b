#include "base/group.h"

#include "base/clock.h"
#include "base/file.h"

#include <signal.h>
#include <string.h>

#define PATIENCE_NS (2 * NS_PER_S)
#define NAP_US 2000

// kill(-group, 0) would count zombies, which in a container nobody may ever reap.
static bool is_alive(pid_t group)
{
	g_autoptr(GPtrArray) names = folder_list("/proc");
	for (guint i = 0; i < names->len; i++) {
		pid_t pid = (pid_t)strtol(names->pdata[i], NULL, 10);
		g_autofree char *stat =
			pid > 0 && getpgid(pid) == group ? file_peek("/proc/%d/stat", pid) : NULL;
		const char *name_end = stat ? strrchr(stat, ')') : NULL;
		if (name_end && !g_str_has_prefix(name_end, ") Z"))
			return true;
	}
	return false;
}

bool group_interrupt(pid_t group)
{
	kill(-group, SIGINT);
	for (uint64_t end_ns = clock_now_ns() + PATIENCE_NS; is_alive(group); g_usleep(NAP_US))
		if (clock_now_ns() > end_ns)
			return false;
	return true;
}
