#include "live/watch/process_tree.h"

#include "base/clock.h"
#include "base/command_prefix.h"
#include "base/file.h"
#include "base/text.h"
#include "live/target/exit_status.h"
#include "probe/process.h"

#include <math.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>

#define MOST_COMMAND_BYTES (4 << 20)
// A reaped child shows in its parent's totals by the second reading, or never.
#define READINGS_TO_SETTLE 2
#define MOST_RECENT_PIDS 1000
// Between a shell's fork and its exec. Forgetting this little would lose more of the new program.
#define NEGLIGIBLE_NS (2 * NS_PER_MS)

struct member {
	pid_t pid, parent;
	int pidfd;
	char *command;
	uint64_t greeted_ns, program_began_ns;
	uint64_t picked_ns; // when the command line that picked it was read
	bool is_picked, has_departed, was_reaped;
	double own[PROCESS_TREE_TOTALS], reaped[PROCESS_TREE_TOTALS];
	// What was counted while its children lived, and is about to show again in `reaped`.
	double counted[PROCESS_TREE_TOTALS];
	unsigned readings_since_reaping;
	double lately[PROCESS_TREE_TOTALS], rss_bytes;
};

struct process_tree {
	pid_t root;
	const char *prefix;
	GPtrArray *members; // parents before their children
	GHashTable *by_pid;
	int epoll;
	uint64_t read_ticks;	     // since boot
	pid_t newest, newest_before; // the last pids given out, at the last two searches
	bool ever_picked;
	double totals[PROCESS_TREE_TOTALS];
};

static void member_free(void *pointer)
{
	struct member *member = pointer;
	close(member->pidfd);
	g_free(member->command);
	g_free(member);
}

static struct member *find(const struct process_tree *tree, pid_t pid)
{
	return g_hash_table_lookup(tree->by_pid, GINT_TO_POINTER(pid));
}

static uint64_t ticks_since_boot(void)
{
	struct timespec now;
	clock_gettime(CLOCK_BOOTTIME, &now);
	return (now.tv_sec * NS_PER_S + now.tv_nsec) / process_tick_ns();
}

// False once it has been reaped.
static bool read_totals(struct member *member, struct process_stat *stat)
{
	clockid_t clock;
	struct timespec used;
	if (!process_stat_read(member->pid, stat) || stat->state == 'X' ||
	    clock_getcpuclockid(member->pid, &clock) || clock_gettime(clock, &used))
		return false;
	member->parent = stat->parent;
	member->rss_bytes = (double)stat->rss_pages * getpagesize();
	member->own[PROCESS_TREE_CPU_NS] = (double)(used.tv_sec * NS_PER_S + used.tv_nsec);
	member->own[PROCESS_TREE_FAULTS] = (double)(stat->minor_faults + stat->major_faults);
	member->own[PROCESS_TREE_USER_TICKS] = (double)stat->user_ticks;
	member->own[PROCESS_TREE_KERNEL_TICKS] = (double)stat->kernel_ticks;
	member->reaped[PROCESS_TREE_CPU_NS] =
		(double)((stat->child_user_ticks + stat->child_kernel_ticks) * process_tick_ns());
	member->reaped[PROCESS_TREE_FAULTS] = (double)stat->child_faults;
	member->reaped[PROCESS_TREE_USER_TICKS] = (double)stat->child_user_ticks;
	member->reaped[PROCESS_TREE_KERNEL_TICKS] = (double)stat->child_kernel_ticks;
	return true;
}

// Its growth is then counted from now.
static void forget_use(struct member *member)
{
	read_totals(member, &(struct process_stat){ 0 });
}

// False for a zombie, or in the middle of an exec: it has no command line, and keeps the last.
static bool read_command(struct process_tree *tree, struct member *member)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", member->pid);
	g_autofree char *line = NULL;
	size_t size = 0;
	error_free(file_read(path, MOST_COMMAND_BYTES, &line, &size));
	if (!size)
		return false;
	bool was_picked = member->is_picked;
	member->is_picked = !tree->prefix || command_has_prefix(line, size, tree->prefix);
	if (member->is_picked && !was_picked) {
		member->picked_ns = clock_now_ns();
		if (member->command)
			forget_use(member);
	}
	tree->ever_picked |= member->is_picked;
	for (size_t i = 0; i + 1 < size; i++)
		if (!line[i])
			line[i] = ' ';
	g_free(member->command);
	member->command = text_printable(line);
	return true;
}

static struct member *admit(struct process_tree *tree, pid_t pid)
{
	struct member found = { .pid = pid,
				.pidfd = (int)syscall(SYS_pidfd_open, pid, 0),
				.is_picked = !tree->prefix };
	if (found.pidfd < 0)
		return NULL;
	// What an older process has used so far would read as a spike.
	struct member read = found;
	struct process_stat stat;
	bool is_old = read_totals(&read, &stat) && stat.start_ticks < tree->read_ticks;
	struct member *member = g_memdup2(is_old ? &read : &found, sizeof *member);
	g_ptr_array_add(tree->members, member);
	g_hash_table_insert(tree->by_pid, GINT_TO_POINTER(pid), member);
	epoll_ctl(tree->epoll, EPOLL_CTL_ADD, member->pidfd,
		  &(struct epoll_event){ EPOLLIN | EPOLLONESHOT, { .ptr = member } });
	return member;
}

static void meet(struct process_tree *tree, pid_t pid)
{
	struct member *member = find(tree, pid);
	if (!member)
		member = admit(tree, pid);
	if (!member)
		return;
	member->greeted_ns = clock_now_ns();
	read_command(tree, member);
}

void process_tree_note_fork(struct process_tree *tree, pid_t pid, uint64_t time_ns)
{
	meet(tree, pid);
	struct member *member = find(tree, pid);
	if (member)
		member->program_began_ns = time_ns;
}

// A trace lags behind /proc, whose command line may already have been that of the new program.
bool process_tree_note_exec(struct process_tree *tree, pid_t pid, uint64_t time_ns)
{
	struct member *member = find(tree, pid);
	if (!member || !tree->prefix) {
		process_tree_note_fork(tree, pid, time_ns);
		return false;
	}
	bool was_picked_early = member->is_picked && member->picked_ns > time_ns;
	if (was_picked_early && time_ns - member->program_began_ns > NEGLIGIBLE_NS)
		forget_use(member);
	if (!read_command(tree, member))
		member->is_picked = was_picked_early;
	member->picked_ns = member->greeted_ns = clock_now_ns();
	member->program_began_ns = time_ns;
	return was_picked_early;
}

void process_tree_search(struct process_tree *tree)
{
	g_autoptr(GArray) pids = process_with_descendants(tree->root);
	for (guint i = 0; i < pids->len; i++)
		meet(tree, g_array_index(pids, pid_t, i));
}

void process_tree_search_recent(struct process_tree *tree)
{
	g_autofree char *load = file_peek("/proc/loadavg");
	const char *last_field = load ? strrchr(load, ' ') : NULL;
	// A pid is given out a moment before it shows in /proc, so each is looked for twice.
	pid_t pid = tree->newest_before;
	tree->newest_before = tree->newest;
	tree->newest = last_field ? (pid_t)strtol(last_field, NULL, 10) : 0;
	if (!pid || tree->newest < pid || tree->newest - pid > MOST_RECENT_PIDS) {
		process_tree_search(tree);
		return;
	}
	for (struct process_stat stat; ++pid <= tree->newest;)
		if (!find(tree, pid) && process_stat_read(pid, &stat) && find(tree, stat.parent))
			meet(tree, pid);
}

struct process_tree *process_tree_new(pid_t root, const char *prefix)
{
	struct process_tree *tree = g_new(struct process_tree, 1);
	*tree = (struct process_tree){
		.root = root,
		.prefix = prefix,
		.members = g_ptr_array_new_with_free_func(member_free),
		.by_pid = g_hash_table_new(NULL, NULL),
		.epoll = epoll_create1(EPOLL_CLOEXEC),
		.read_ticks = UINT64_MAX,
	};
	process_tree_search(tree);
	return tree;
}

void process_tree_free(struct process_tree *tree)
{
	if (!tree)
		return;
	g_ptr_array_unref(tree->members);
	g_hash_table_unref(tree->by_pid);
	fd_cleanup(&tree->epoll);
	g_free(tree);
}

static void hand_to_parent(struct process_tree *tree, const struct member *child)
{
	struct member *parent = find(tree, child->parent);
	// Both went between two readings.
	for (guint hops = 0; parent && parent->was_reaped && hops < tree->members->len; hops++)
		parent = find(tree, parent->parent);
	for (int i = 0; parent && i < PROCESS_TREE_TOTALS; i++)
		parent->counted[i] += child->own[i] + child->reaped[i] + child->counted[i];
	if (parent)
		parent->readings_since_reaping = 0;
}

// Children that start and end between two readings are known only by their parent's totals.
static void add_growth(struct process_tree *tree, struct member *member,
		       const struct member *before)
{
	// The kernel rounds those totals down to a tick, so that much may still be to come.
	const double rounding[PROCESS_TREE_TOTALS] = { 2.0 * (double)process_tick_ns(), 0, 1, 1 };
	bool has_settled = ++member->readings_since_reaping >= READINGS_TO_SETTLE;
	for (int i = 0; i < PROCESS_TREE_TOTALS; i++) {
		double unseen = member->reaped[i] - before->reaped[i] - member->counted[i];
		member->counted[i] = fmin(fmax(-unseen, 0), has_settled ? rounding[i] : INFINITY);
		double growth = fmax(member->own[i] - before->own[i], 0) +
				(tree->prefix ? 0 : fmax(unseen, 0));
		member->lately[i] = member->lately[i] / 2 + growth;
		tree->totals[i] += member->is_picked ? growth : 0;
	}
}

static bool is_picked_and_living(const struct member *member)
{
	return member->is_picked && !member->has_departed && !member->was_reaped;
}

static void forget_reaped(struct process_tree *tree)
{
	for (guint i = tree->members->len; i--;) {
		struct member *member = tree->members->pdata[i];
		if (member->was_reaped && member->has_departed) {
			g_hash_table_remove(tree->by_pid, GINT_TO_POINTER(member->pid));
			g_ptr_array_remove_index(tree->members, i);
		}
	}
}

struct process_tree_usage process_tree_read(struct process_tree *tree)
{
	tree->read_ticks = ticks_since_boot();
	// Parents are read first, so a child that shows in its parent's totals is found to be gone.
	g_autofree struct member *before = g_new(struct member, tree->members->len);
	for (guint i = 0; i < tree->members->len; i++) {
		struct member *member = tree->members->pdata[i];
		struct process_stat stat;
		if (tree->prefix && !member->was_reaped)
			read_command(tree, member);
		before[i] = *member;
		if (member->was_reaped)
			continue;
		member->was_reaped = !read_totals(member, &stat);
		if (member->was_reaped)
			hand_to_parent(tree, member);
	}
	struct process_tree_usage usage = { 0 };
	for (guint i = 0; i < tree->members->len; i++) {
		struct member *member = tree->members->pdata[i];
		if (!member->was_reaped)
			add_growth(tree, member, &before[i]);
		if (is_picked_and_living(member)) {
			usage.rss_bytes += member->rss_bytes;
			usage.living++;
		}
	}
	memcpy(usage.totals, tree->totals, sizeof usage.totals);
	forget_reaped(tree);
	return usage;
}

bool process_tree_matches(const struct process_tree *tree, pid_t pid)
{
	const struct member *member = find(tree, pid);
	return member ? member->is_picked : !tree->prefix;
}

bool process_tree_is_established(const struct process_tree *tree, pid_t pid)
{
	const struct member *member = find(tree, pid);
	return member && clock_now_ns() - member->greeted_ns >= NS_PER_S;
}

GArray *process_tree_matching(const struct process_tree *tree)
{
	GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	for (guint i = 0; i < tree->members->len; i++) {
		const struct member *member = tree->members->pdata[i];
		if (is_picked_and_living(member))
			g_array_append_val(pids, member->pid);
	}
	return pids;
}

bool process_tree_ever_matched(const struct process_tree *tree)
{
	return tree->ever_picked;
}

static double weight_of(const struct member *member, enum trigger_kind kind)
{
	switch (kind) {
	case TRIGGER_RSS:
		return member->rss_bytes;
	case TRIGGER_FAULTS:
		return member->lately[PROCESS_TREE_FAULTS];
	case TRIGGER_CPU:
	case TRIGGER_THROTTLED:
		return member->lately[PROCESS_TREE_CPU_NS];
	default:
		return 0;
	}
}

pid_t process_tree_highest(const struct process_tree *tree, enum trigger_kind kind)
{
	const struct member *highest = NULL;
	for (guint i = 0; i < tree->members->len; i++) {
		const struct member *member = tree->members->pdata[i];
		if (is_picked_and_living(member) &&
		    (!highest || weight_of(member, kind) > weight_of(highest, kind)))
			highest = member;
	}
	return highest ? highest->pid : 0;
}

const char *process_tree_command(const struct process_tree *tree, pid_t pid)
{
	const struct member *member = find(tree, pid);
	return member && member->command ? member->command : "";
}

int process_tree_fd(const struct process_tree *tree)
{
	return tree->epoll;
}

bool process_tree_next_exit(struct process_tree *tree, struct process_exit *ended)
{
	for (struct epoll_event event; epoll_wait(tree->epoll, &event, 1, 0) == 1;) {
		struct member *member = event.data.ptr;
		member->has_departed = true;
		if (!member->is_picked)
			continue;
		*ended = (struct process_exit){ .pid = member->pid };
		ended->is_known = exit_status_read(member->pid, member->pidfd, &ended->status);
		return true;
	}
	return false;
}
