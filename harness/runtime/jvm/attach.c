#include "runtime/jvm/attach.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "probe/process.h"
#include "runtime/channel.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define POLL_US 5000
#define ANSWER_SIZE 512

static char *socket_name(const struct process_view *view)
{
	return g_strdup_printf(".java_pid%d", view->inner_pid);
}

static bool is_listening(const struct process_view *view)
{
	g_autofree char *name = socket_name(view);
	return channel_exists(view, "/tmp", name);
}

// SIGQUIT ends a JVM that is still starting, or was given -Xrs. Neither has this thread.
static bool handles_quit(const struct process_view *view)
{
	if (view->runtime != RUNTIME_JVM || !process_view_catches(view, SIGQUIT) ||
	    process_view_mentions(view, "-XX:+DisableAttachMechanism"))
		return false;
	g_autoptr(GArray) threads = process_threads(view->pid);
	for (guint i = 0; i < threads->len; i++) {
		g_autofree char *name = file_peek("/proc/%d/task/%d/comm", view->pid,
						  g_array_index(threads, pid_t, i));
		if (!g_strcmp0(name, "Signal Dispatch"))
			return process_view_is_alive(view);
	}
	return false;
}

bool jvm_can_attach(const struct process_view *view)
{
	return is_listening(view) || handles_quit(view);
}

// A JVM that finds this file when SIGQUIT comes starts to listen, and prints no thread dump.
static struct error *start_listener(const struct process_view *view)
{
	if (!handles_quit(view))
		return error_new(FAULT_MEASURE, "it does not accept attach requests");
	g_autofree char *name = g_strdup_printf(".attach_pid%d", view->inner_pid);
	SCOPED(fd) int folder = process_view_open_folder(view, "/tmp");
	SCOPED(fd)
	int file = openat(folder, name, O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
			  0600);
	struct stat status;
	if (file < 0 || fstat(file, &status))
		return error_errno(FAULT_MEASURE, "cannot create its /tmp/%s", name);
	// It would not believe that one, and would take the signal as a call for a thread dump.
	if (status.st_uid != geteuid() && status.st_uid != view->user)
		return error_new(FAULT_MEASURE, "its /tmp/%s is another user's", name);
	uint64_t deadline_ns = clock_now_ns() + CHANNEL_TIMEOUT_S * NS_PER_S;
	if (!kill(view->pid, SIGQUIT))
		while (!is_listening(view) && process_view_is_alive(view) &&
		       clock_now_ns() < deadline_ns)
			g_usleep(POLL_US);
	unlinkat(folder, name, 0);
	return NULL;
}

static struct error *ask(const struct process_view *view, const char *operation,
			 const char *argument, char answer[ANSWER_SIZE])
{
	g_autofree char *name = socket_name(view);
	SCOPED(fd) int fd = -1;
	SCOPED(error) struct error *not_yet = channel_open(view, "/tmp", name, &fd);
	if (not_yet) {
		TRY(start_listener(view));
		TRY(channel_open(view, "/tmp", name, &fd));
	}
	const char *words[] = { "1", operation, argument, "", "" };
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		TRY(channel_send(fd, words[i], strlen(words[i]) + 1));
	char status[2];
	TRY(channel_receive(fd, status, sizeof(status)));
	ssize_t size = TEMP_FAILURE_RETRY(recv(fd, answer, ANSWER_SIZE - 1, MSG_WAITALL));
	answer[MAX(size, 0)] = '\0';
	if (status[0] == '0')
		return NULL;
	g_autofree char *reason = text_printable(g_strstrip(answer));
	return error_new(FAULT_MEASURE, "it refused %s: %s", argument, reason);
}

struct error *jvm_write_map(const struct process_view *view)
{
	char answer[ANSWER_SIZE];
	return ask(view, "jcmd", "Compiler.perfmap", answer);
}

struct error *jvm_keeps_frame_pointers(const struct process_view *view, bool *keeps)
{
	char answer[ANSWER_SIZE] = "";
	TRY(ask(view, "printflag", "PreserveFramePointer", answer));
	*keeps = strstr(answer, "-XX:+") != NULL;
	return NULL;
}
