#include "support.h"

#include "base/file.h"
#include "base/guardian.h"
#include "store/artifact.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

// These two stand in for libc's, to die before a chosen rename or to lack the exchange.
static int renames_until_death;
static bool lacks_exchange;

int renameat2(int from_fd, const char *from, int to_fd, const char *to, unsigned flags)
{
	if (renames_until_death && !--renames_until_death)
		raise(SIGKILL);
	if (flags && lacks_exchange) {
		errno = EINVAL;
		return -1;
	}
	return (int)syscall(SYS_renameat2, from_fd, from, to_fd, to, flags);
}

int rename(const char *from, const char *to)
{
	return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}

static void enter_new_folder(void)
{
	assert_int_equal(chdir(support_folder()), 0);
}

static struct artifact *begin(const char *path, const char *text)
{
	struct artifact *artifact = NULL;
	assert_ok(artifact_begin(path, &artifact));
	support_write(artifact_folder(artifact), "host.txt", text);
	support_write(artifact_folder(artifact), "perf.report.txt", text);
	return artifact;
}

static void run(const char *path, const char *text)
{
	SCOPED(artifact) struct artifact *artifact = begin(path, text);
	assert_ok(artifact_finish(artifact));
}

// Whether the folder is the whole of that run.
static bool holds(const char *path, const char *text)
{
	g_autofree char *host = file_peek("%s/host.txt", path);
	g_autofree char *report = file_peek("%s/perf.report.txt", path);
	return !g_strcmp0(host, text) && !g_strcmp0(report, text);
}

static void assert_listing(const char *path, const char *expected)
{
	g_autoptr(GPtrArray) names = folder_list(path);
	g_ptr_array_add(names, NULL);
	g_autofree char *listing = g_strjoinv(" ", (char **)names->pdata);
	assert_string_equal(listing, expected);
}

static void the_run_before_stays_as_previous(G_GNUC_UNUSED void **state)
{
	for (int lacks = 1; lacks >= 0; lacks--) {
		lacks_exchange = lacks;
		enter_new_folder();
		run("out", "1");
		run("out/", "2");
		run("./out//", "3");
		assert_true(holds("out", "3") && holds("out.previous", "2"));
		artifact_close(begin("out", "abandoned"));
		assert_listing(".", "out out.previous");
	}
}

static void a_failed_run_is_kept_apart_until_one_finishes(G_GNUC_UNUSED void **state)
{
	enter_new_folder();
	run("out", "1");
	for (int i = 0; i < 2; i++) {
		SCOPED(artifact) struct artifact *artifact = begin("out", "2");
		g_autofree char *kept = artifact_fail(artifact);
		assert_true(g_str_has_suffix(kept, "/out.failed"));
		assert_listing(kept, "host.txt");
	}
	assert_true(holds("out", "1"));
	run("out", "3");
	assert_listing(".", "out out.previous");
}

static void a_link_and_an_empty_folder_are_filled(G_GNUC_UNUSED void **state)
{
	enter_new_folder();
	assert_ok(folder_make("real"));
	assert_int_equal(symlink("real", "link"), 0);
	run("link/", "1");
	assert_listing(".", "link real");
	run("link", "2");
	assert_true(holds("link", "2") && holds("real", "2") && holds("real.previous", "1"));
}

static void a_path_that_is_not_a_runs_is_refused_at_the_start(G_GNUC_UNUSED void **state)
{
	enter_new_folder();
	struct artifact *artifact = NULL;
	assert_error(artifact_begin(".", &artifact), "current folder");
	assert_error(artifact_begin("", &artifact), "empty");
	support_write(".", "source/main.c", "");
	support_write(".", "recording/perf.data", "");
	support_write(".", "old.previous/notes", "");
	assert_int_equal(symlink("missing", "link"), 0);
	assert_error(artifact_begin("source", &artifact), "source/main.c");
	assert_error(artifact_begin("recording", &artifact), "recording/perf.data");
	assert_error(artifact_begin("old", &artifact), "old.previous/notes");
	assert_error(artifact_begin("source/main.c", &artifact), "not a folder");
	assert_error(artifact_begin("link", &artifact), "leads nowhere");
	assert_listing(".", "link old.previous recording source");
}

static void notes_in_a_default_folder_survive_and_block_nothing(G_GNUC_UNUSED void **state)
{
	enter_new_folder();
	run(ARTIFACT_HOME "/a", "1");
	support_write(ARTIFACT_HOME, "a/notes.md", "mine");
	support_write(ARTIFACT_HOME, "a.failed/why.md", "mine");
	for (int i = 0; i < 3; i++)
		run(ARTIFACT_HOME "/a", "later");
	assert_listing(ARTIFACT_HOME, "a a.failed.kept-1 a.previous a.previous.kept-1");
	assert_listing(ARTIFACT_HOME "/a.previous.kept-1", "host.txt notes.md perf.report.txt");
}

static void errors_name_the_final_path(G_GNUC_UNUSED void **state)
{
	enter_new_folder();
	SCOPED(artifact) struct artifact *artifact = begin("out", "1");
	g_autofree char *path = g_build_filename(artifact_folder(artifact), "no/file", NULL);
	assert_error(artifact_reword(artifact, file_write(path, "", 0)), "/out/no/file");
}

// Whether the runner died before it finished. Returns once its guardian has gone too.
static bool run_and_die(int rename_number, bool is_guarded)
{
	int status;
	pid_t reaper = fork();
	if (reaper) {
		assert_int_equal(waitpid(reaper, &status, 0), reaper);
		assert_true(WIFEXITED(status));
		return WEXITSTATUS(status);
	}
	// A process of its own adopts the orphaned guardian, and has no other child to wait for.
	assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
	pid_t runner = fork();
	if (!runner) {
		if (is_guarded)
			assert_ok(guardian_start());
		renames_until_death = rename_number;
		run("out", "3");
		_exit(0);
	}
	assert_int_equal(waitpid(runner, &status, 0), runner);
	assert_true(!status || WTERMSIG(status) == SIGKILL);
	while (wait(NULL) > 0)
		continue;
	_exit(status != 0);
}

static void a_kill_at_any_step_loses_no_result(G_GNUC_UNUSED void **state)
{
	for (int mode = 3; mode >= 0; mode--) {
		lacks_exchange = mode & 2;
		bool died = true;
		for (int step = 1; died; step++) {
			enter_new_folder();
			run("out", "1");
			run("out", "2");
			died = run_and_die(step, mode & 1);
			assert_true(died || step > 3);
			assert_true(lacks_exchange || holds("out", "2") || holds("out", "3"));
			artifact_close(begin("out", "next"));
			assert_true(holds("out", "2") || holds("out.previous", "2"));
			assert_false(holds("out.previous", "3"));
			run("out", "4");
			assert_listing(".", "out out.previous");
		}
	}
}

static void the_guardian_removes_a_killed_runners_folder(G_GNUC_UNUSED void **state)
{
	enter_new_folder();
	assert_true(run_and_die(1, true));
	assert_listing(".", "");
}

static void runners_that_finish_at_once_leave_whole_folders(G_GNUC_UNUSED void **state)
{
	enter_new_folder();
	pid_t pids[2];
	for (int i = 0; i < 2; i++) {
		pids[i] = fork();
		for (int turn = 0; !pids[i] && turn < 50; turn++)
			run("out", i ? "b" : "a");
		if (!pids[i])
			_exit(0);
	}
	for (int i = 0; i < 2; i++) {
		int status;
		assert_int_equal(waitpid(pids[i], &status, 0), pids[i]);
		assert_int_equal(status, 0);
	}
	assert_true(holds("out", "a") || holds("out", "b"));
	assert_true(holds("out.previous", "a") || holds("out.previous", "b"));
	assert_listing(".", "out out.previous");
}

int main(void)
{
	// A failure in a forked runner must end it, not carry on with the next test.
	g_setenv("CMOCKA_TEST_ABORT", "1", TRUE);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_run_before_stays_as_previous),
		cmocka_unit_test(a_failed_run_is_kept_apart_until_one_finishes),
		cmocka_unit_test(a_link_and_an_empty_folder_are_filled),
		cmocka_unit_test(a_path_that_is_not_a_runs_is_refused_at_the_start),
		cmocka_unit_test(notes_in_a_default_folder_survive_and_block_nothing),
		cmocka_unit_test(errors_name_the_final_path),
		cmocka_unit_test(a_kill_at_any_step_loses_no_result),
		cmocka_unit_test(the_guardian_removes_a_killed_runners_folder),
		cmocka_unit_test(runners_that_finish_at_once_leave_whole_folders),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
