#include "bench/timing/lanes.h"

#include "base/child.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "bench/worker/cpus.h"

#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define PATIENCE_MS 2000 // for a job to clear up

// The memory that a job shares with the runner.
struct mailbox {
	enum fault fault; // 0 if the job did not fail
	bool is_skip;
	void *next_context; // see lanes_go_on
	char message[1 << 14], hint[1 << 10];
	max_align_t record[];
};

struct lane {
	int cpu;
	struct child child;
	struct mailbox *mailbox;
	int ended_fd, go_on_fd; // events, of a job that stays
	bool had_company, is_leaving;
};

struct lanes {
	size_t record_size;
	unsigned count, running;
	struct lane all[];
};

// In a lane's own process.
static const struct lane *own_lane;

static size_t mailbox_size(const struct lanes *lanes)
{
	return sizeof(struct mailbox) + lanes->record_size;
}

struct error *lanes_open(uint64_t jobs, size_t record_size, struct lanes **out)
{
	g_autoptr(GArray) cpus = cpus_for_lanes();
	unsigned count = jobs ? (unsigned)MIN(jobs, cpus->len) : cpus->len;
	struct lanes *lanes = *out = g_malloc0(sizeof *lanes + count * sizeof *lanes->all);
	lanes->record_size = record_size;
	while (lanes->count < count) {
		void *shared = mmap(NULL, mailbox_size(lanes), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
		if (shared == MAP_FAILED)
			return error_errno(FAULT_MEASURE, "cannot share memory with a process");
		struct lane *lane = &lanes->all[lanes->count];
		*lane = (struct lane){ g_array_index(cpus, int, lanes->count), .mailbox = shared,
				       .ended_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
				       .go_on_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
		lanes->count++;
		if (lane->ended_fd < 0 || lane->go_on_fd < 0)
			return error_errno(FAULT_MEASURE, "cannot make a pipe");
	}
	return NULL;
}

void lanes_close(struct lanes *lanes)
{
	if (!lanes)
		return;
	for (struct lane *lane = lanes->all; lane < lanes->all + lanes->count; lane++)
		if (lane->child.pid)
			kill(lane->child.pid, SIGTERM);
	for (struct lane *lane = lanes->all; lane < lanes->all + lanes->count; lane++) {
		if (lane->child.pid)
			poll(&(struct pollfd){ lane->child.exit_fd, POLLIN, 0 }, 1, PATIENCE_MS);
		child_cleanup(&lane->child);
		munmap(lane->mailbox, mailbox_size(lanes));
		fd_cleanup(&lane->ended_fd);
		fd_cleanup(&lane->go_on_fd);
	}
	g_free(lanes);
}

unsigned lanes_count(const struct lanes *lanes)
{
	return lanes->count;
}

unsigned lanes_running(const struct lanes *lanes)
{
	return lanes->running;
}

static void G_GNUC_NORETURN work(const struct lane *lane, struct error *(*job)(void *, void *),
				 void *context, pid_t runner, guint32 seed)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != runner)
		_exit(1);
	// Otherwise every job would draw the same order of turns, and the same names for folders.
	g_random_set_seed(seed);
	cpus_take_lane(lane->cpu);
	own_lane = lane;
	struct mailbox *mailbox = lane->mailbox;
	struct error *err = job(context, mailbox->record);
	if (err) {
		mailbox->fault = err->fault;
		mailbox->is_skip = err->is_skip;
		g_strlcpy(mailbox->message, err->message, sizeof mailbox->message);
		g_strlcpy(mailbox->hint, err->hint ?: "", sizeof mailbox->hint);
	}
	_exit(0);
}

struct error *lanes_start(struct lanes *lanes, struct error *(*job)(void *context, void *record),
			  void *context, const void *record, unsigned *number)
{
	for (*number = 0; lanes->all[*number].child.pid;)
		++*number;
	struct lane *lane = &lanes->all[*number];
	// A lane that was killed may have left an event.
	for (eventfd_t count;
	     !eventfd_read(lane->ended_fd, &count) || !eventfd_read(lane->go_on_fd, &count);)
		continue;
	lane->mailbox->fault = 0;
	memcpy(lane->mailbox->record, record, lanes->record_size);
	guint32 seed = g_random_int();
	pid_t runner = getpid(), pid = fork();
	if (!pid)
		work(lane, job, context, runner, seed);
	if (pid < 0)
		return error_errno(FAULT_MEASURE, "cannot start a process");
	lane->child = (struct child){ .pid = pid,
				      .exit_fd = (int)syscall(SYS_pidfd_open, pid, 0),
				      .channel = -1,
				      .kind = CHILD_DEPENDENT };
	if (lane->child.exit_fd < 0) {
		struct error *err = error_errno(FAULT_MEASURE, "cannot start a process");
		child_cleanup(&lane->child);
		return err;
	}
	lane->had_company = lane->is_leaving = false;
	lanes->running++;
	for (unsigned i = 0; i < lanes->count && lanes->running > 1; i++)
		lanes->all[i].had_company = true;
	return NULL;
}

void *lanes_stay(void)
{
	eventfd_write(own_lane->ended_fd, 1);
	SCOPED(error)
	struct error *err =
		interrupt_poll(&(struct pollfd){ own_lane->go_on_fd, POLLIN, 0 }, 1, UINT64_MAX);
	eventfd_t count;
	return eventfd_read(own_lane->go_on_fd, &count) ? NULL : own_lane->mailbox->next_context;
}

void lanes_go_on(struct lanes *lanes, unsigned number, void *context, const void *record)
{
	struct lane *lane = &lanes->all[number];
	lane->mailbox->next_context = context;
	lane->is_leaving = !context;
	if (context)
		memcpy(lane->mailbox->record, record, lanes->record_size);
	eventfd_write(lane->go_on_fd, 1);
}

static struct error *error_of(const struct lane *lane)
{
	if (lane->child.status) {
		g_autofree char *how = child_describe_status(lane->child.status);
		return error_new(FAULT_MEASURE, "the runner's process that timed it %s", how);
	}
	const struct mailbox *mailbox = lane->mailbox;
	if (!mailbox->fault)
		return NULL;
	struct error *err = error_new(mailbox->fault, "%s", mailbox->message);
	err->is_skip = mailbox->is_skip;
	return *mailbox->hint ? error_hint(err, "%s", mailbox->hint) : err;
}

struct error *lanes_wait(struct lanes *lanes, uint64_t deadline_ns, struct lane_outcome *outcome)
{
	*outcome = (struct lane_outcome){ 0 };
	g_autofree struct pollfd *events = g_new(struct pollfd, 2 * (size_t)lanes->count);
	struct pollfd *exits = events, *stays = events + lanes->count;
	for (unsigned i = 0; i < lanes->count; i++) {
		const struct lane *lane = &lanes->all[i];
		exits[i] = (struct pollfd){ lane->child.pid ? lane->child.exit_fd : -1, POLLIN, 0 };
		stays[i] = (struct pollfd){ lane->child.pid ? lane->ended_fd : -1, POLLIN, 0 };
	}
	TRY(interrupt_poll(events, 2 * (size_t)lanes->count, deadline_ns));
	for (unsigned i = 0; i < lanes->count && !outcome->record; i++) {
		struct lane *lane = &lanes->all[i];
		eventfd_t count;
		if (stays[i].revents && !eventfd_read(lane->ended_fd, &count)) {
			*outcome = (struct lane_outcome){ lane->mailbox->record, .stays = true,
							  .number = i };
		} else if (exits[i].revents) {
			child_cleanup(&lane->child);
			lanes->running--;
			if (!lane->is_leaving)
				*outcome = (struct lane_outcome){ lane->mailbox->record,
								  error_of(lane), lane->had_company,
								  .number = i };
		}
	}
	return NULL;
}
