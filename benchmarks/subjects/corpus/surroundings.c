// Programs that read clocks, own files and sockets, or have threads and helpers.
#include "corpus.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// The sides have a folder each, so this is the same file for both.
#define SHARED_FILE "../shared.dat"

static void paced(__attribute__((unused)) uint64_t i)
{
	static uint64_t due_ns;
	uint64_t now = now_ns(), burst_ns = 2000000;
	due_ns = (due_ns + burst_ns < now ? now - burst_ns : due_ns) + (HEAD ? 30000 : 3000);
	if (due_ns > now)
		usleep(300);
	serve(18000);
}

static void tick_every(uint64_t period_ns, uint64_t steps)
{
	static uint64_t due_ns;
	uint64_t now = now_ns();
	for (due_ns = due_ns ? due_ns : now; due_ns <= now; due_ns += period_ns)
		tidy(steps);
}

static void small_tick_added(__attribute__((unused)) uint64_t i)
{
	serve(8000);
	tick_every(3000000, HEAD ? 25000 : 0);
}

static void large_tick_added(__attribute__((unused)) uint64_t i)
{
	serve(8000);
	tick_every(5000000, HEAD ? 450000 : 0);
}

static void tick_made_a_count(uint64_t i)
{
	serve(8000);
	if (!HEAD)
		tick_every(4000000, 500000);
	else if (i % 250 == 0)
		tidy(500000);
}

static void cache_expires_sooner(__attribute__((unused)) uint64_t i)
{
	static uint64_t expiry_ns;
	serve(8000);
	if (now_ns() > expiry_ns) {
		tidy(1500000);
		expiry_ns = now_ns() + (HEAD ? 12000000 : 60000000);
	}
}

static int file;
static char block[32768];

static void write_file(void)
{
	file = open(SHARED_FILE, O_CREAT | O_RDWR | O_TRUNC, 0600);
	for (int i = 0; i < (HEAD ? 9 : 6); i++)
		require(write(file, block, sizeof block) > 0);
}

static void read_file(__attribute__((unused)) uint64_t i)
{
	for (off_t at = 0; pread(file, block, sizeof block, at) > 0;)
		at += sizeof block;
}

static void lock_file(void)
{
	require(!flock(open(SHARED_FILE, O_CREAT | O_RDWR, 0600), LOCK_EX));
}

static void bind_socket(void)
{
	struct sockaddr_un address = { AF_UNIX, "\0profile-hot-path corpus" };
	require(!bind(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&address, sizeof address));
}

static void unchanged(__attribute__((unused)) uint64_t i)
{
	serve(2000);
}

static void a_tenth_more(__attribute__((unused)) uint64_t i)
{
	serve(HEAD ? 2200 : 2000);
}

static sem_t asked, answered;

static void *answer(void *unused)
{
	for (;;) {
		if (sem_wait(&asked))
			continue;
		tidy(400000);
		sem_post(&answered);
	}
	return unused;
}

static void start_thread(void)
{
	pthread_t thread;
	require(!sem_init(&asked, 0, 0) && !sem_init(&answered, 0, 0));
	require(!HEAD || !pthread_create(&thread, NULL, answer, NULL));
}

static void split_in_two(__attribute__((unused)) uint64_t i)
{
	if (HEAD)
		sem_post(&asked);
	serve(HEAD ? 400000 : 800000);
	while (HEAD && sem_wait(&answered))
		continue;
}

static int ends[2];

static void start_helper(void)
{
	require(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	if (fork())
		return;
	close(ends[0]);
	while (read(ends[1], block, 1) == 1) {
		tidy(HEAD ? 130000 : 100000);
		require(write(ends[1], block, 1) == 1);
	}
	_exit(0);
}

static void ask_helper(__attribute__((unused)) uint64_t i)
{
	serve(50000);
	require(write(ends[0], block, 1) == 1 && read(ends[0], block, 1) == 1);
}

const struct change surrounding_changes[] = {
	{ "pace-lowered", paced, NULL },
	{ "small-tick-added", small_tick_added, NULL },
	{ "large-tick-added", large_tick_added, NULL },
	{ "tick-made-a-count", tick_made_a_count, NULL },
	{ "cache-expires-sooner", cache_expires_sooner, NULL },
	{ "shared-file-grew", read_file, write_file },
	{ "locked-and-slower", a_tenth_more, lock_file },
	{ "bound-and-unchanged", unchanged, bind_socket },
	{ "split-over-two-threads", split_in_two, start_thread },
	{ "helper-does-more", ask_helper, start_helper },
	{ 0 },
};
