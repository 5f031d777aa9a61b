#include "live/jvm.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "live/channel.h"
#include "probe/process.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define POLL_US 5000
#define ANSWER_SIZE 512

static char *socket_name(const struct resident *resident)
{
	return g_strdup_printf(".java_pid%d", resident->inner_pid);
}

static bool is_listening(const struct resident *resident)
{
	g_autofree char *name = socket_name(resident);
	return channel_exists(resident, "/tmp", name);
}

// SIGQUIT ends a JVM that is still starting, or was given -Xrs. Neither has this thread.
static bool handles_quit(const struct resident *resident)
{
	if (resident->runtime != RUNTIME_JVM || !resident_catches(resident, SIGQUIT) ||
	    resident_mentions(resident, "-XX:+DisableAttachMechanism"))
		return false;
	g_autoptr(GArray) threads = process_threads(resident->pid);
	for (guint i = 0; i < threads->len; i++) {
		g_autofree char *name = file_peek("/proc/%d/task/%d/comm", resident->pid,
						  g_array_index(threads, pid_t, i));
		if (!g_strcmp0(name, "Signal Dispatch"))
			return resident_is_alive(resident);
	}
	return false;
}

bool jvm_can_attach(const struct resident *resident)
{
	return is_listening(resident) || handles_quit(resident);
}

// A JVM that finds this file when SIGQUIT comes starts to listen, and prints no thread dump.
static struct error *start_listener(const struct resident *resident)
{
	if (!handles_quit(resident))
		return error_new(FAULT_MEASURE, "it does not accept attach requests");
	g_autofree char *name = g_strdup_printf(".attach_pid%d", resident->inner_pid);
	SCOPED(fd) int folder = resident_open_folder(resident, "/tmp");
	SCOPED(fd)
	int file = openat(folder, name, O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
			  0600);
	struct stat status;
	if (file < 0 || fstat(file, &status))
		return error_errno(FAULT_MEASURE, "cannot create its /tmp/%s", name);
	// It would not believe that one, and would take the signal as a call for a thread dump.
	if (status.st_uid != geteuid() && status.st_uid != resident->user)
		return error_new(FAULT_MEASURE, "its /tmp/%s is another user's", name);
	uint64_t deadline_ns = clock_now_ns() + CHANNEL_TIMEOUT_S * NS_PER_S;
	if (!kill(resident->pid, SIGQUIT))
		while (!is_listening(resident) && resident_is_alive(resident) &&
		       clock_now_ns() < deadline_ns)
			g_usleep(POLL_US);
	unlinkat(folder, name, 0);
	return NULL;
}

static struct error *ask(const struct resident *resident, const char *operation,
			 const char *argument, char answer[ANSWER_SIZE])
{
	g_autofree char *name = socket_name(resident);
	SCOPED(fd) int fd = -1;
	SCOPED(error) struct error *not_yet = channel_open(resident, "/tmp", name, &fd);
	if (not_yet) {
		TRY(start_listener(resident));
		TRY(channel_open(resident, "/tmp", name, &fd));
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

struct error *jvm_write_map(const struct resident *resident)
{
	char answer[ANSWER_SIZE];
	return ask(resident, "jcmd", "Compiler.perfmap", answer);
}

struct error *jvm_keeps_frame_pointers(const struct resident *resident, bool *keeps)
{
	char answer[ANSWER_SIZE] = "";
	TRY(ask(resident, "printflag", "PreserveFramePointer", answer));
	*keeps = strstr(answer, "-XX:+") != NULL;
	return NULL;
}
