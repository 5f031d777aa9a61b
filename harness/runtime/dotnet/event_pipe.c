#include "runtime/dotnet/event_pipe.h"

#include "base/background.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/socket.h>

#define CHUNK_SIZE 65536

struct event_pipe {
	struct process_view view;
	struct dotnet_session session;
	struct nettrace *reader;
	FILE *file;
	GThread *thread;
	atomic_bool is_stopping;
};

static struct error *read_stream(struct event_pipe *pipe)
{
	g_autofree char *chunk = g_malloc(CHUNK_SIZE);
	while (!nettrace_has_ended(pipe->reader)) {
		bool was_stopping = pipe->is_stopping;
		ssize_t size = TEMP_FAILURE_RETRY(recv(pipe->session.fd, chunk, CHUNK_SIZE, 0));
		if (size < 0 && errno == EAGAIN && !was_stopping)
			continue;
		if (size <= 0)
			return error_new(FAULT_MEASURE,
					 "process %d ended or fell silent before its .NET trace "
					 "was complete",
					 pipe->view.pid);
		if (pipe->file && (!fwrite(chunk, size, 1, pipe->file) || fflush(pipe->file)))
			return error_errno(FAULT_MEASURE, "cannot write the .NET trace");
		TRY(nettrace_feed(pipe->reader, chunk, size));
	}
	return NULL;
}

static void *run_reader(void *data)
{
	struct event_pipe *pipe = data;
	struct error *err = read_stream(pipe);
	// The runtime must never be left writing to a socket that nobody reads.
	shutdown(pipe->session.fd, SHUT_RDWR);
	return err;
}

struct error *event_pipe_open(pid_t pid, const struct event_pipe_spec *spec,
			      struct event_pipe **out)
{
	SCOPED(event_pipe) struct event_pipe *pipe = g_new0(struct event_pipe, 1);
	pipe->session.fd = -1;
	pipe->reader = nettrace_new(spec->sink, spec->context);
	if (!process_view_read(pid, &pipe->view) || !dotnet_is_listening(&pipe->view))
		return error_hint(
			error_new(FAULT_MEASURE, "process %d has no .NET diagnostics socket", pid),
			"it must be a .NET process without DOTNET_EnableDiagnostics=0, "
			"and " EVENT_PIPE_FOLDER_RULE);
	TRY(error_wrap(
		dotnet_start_session(&pipe->view, spec->providers, spec->rundown, &pipe->session),
		"cannot get events from process %d", pid));
	if (spec->path && !(pipe->file = fopen(spec->path, "we")))
		return error_errno(FAULT_MEASURE, "cannot write %s", spec->path);
	pipe->thread = background_start("nettrace", run_reader, pipe);
	if (!pipe->thread)
		return error_new(FAULT_MEASURE, "cannot start a thread for the .NET events");
	*out = g_steal_pointer(&pipe);
	return NULL;
}

struct error *event_pipe_finish(struct event_pipe *pipe)
{
	SCOPED(fd) int request = -1;
	pipe->is_stopping = true;
	// A process that has ended cannot be asked, but may have completed the stream by itself.
	SCOPED(error)
	struct error *unheard = dotnet_stop_session(&pipe->view, pipe->session.id, &request);
	if (unheard)
		shutdown(pipe->session.fd, SHUT_RD);
	return g_thread_join(g_steal_pointer(&pipe->thread));
}

void event_pipe_close(struct event_pipe *pipe)
{
	if (!pipe)
		return;
	if (pipe->thread)
		error_free(event_pipe_finish(pipe));
	fd_cleanup(&pipe->session.fd);
	file_cleanup(&pipe->file);
	nettrace_free(pipe->reader);
	g_free(pipe);
}
