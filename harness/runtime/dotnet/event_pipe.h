// A session of events from a running .NET process. A thread reads it, so the caller need not poll.
#pragma once

#include "runtime/dotnet/diagnostics.h"
#include "runtime/dotnet/nettrace.h"

struct event_pipe_spec {
	const struct dotnet_provider *providers;
	bool rundown;
	const char *path;    // a new file for the stream, or NULL
	nettrace_sink *sink; // called on the reading thread; may be NULL
	void *context;
};

struct event_pipe;

struct error *event_pipe_open(pid_t pid, const struct event_pipe_spec *spec,
			      struct event_pipe **out);
// Ends the session and reads the rest. An error if the stream is not whole. Call it at most once.
struct error *event_pipe_finish(struct event_pipe *pipe);
void event_pipe_close(struct event_pipe *pipe); // Accepts NULL.
DEFINE_SCOPED(event_pipe, event_pipe_close)

// A socket's path has at most 107 bytes, of which .NET's name for it takes up to 45.
#define EVENT_PIPE_LONGEST_FOLDER 62
#define EVENT_PIPE_FOLDER_RULE                                                                     \
	"its TMPDIR must have at most " G_STRINGIFY(EVENT_PIPE_LONGEST_FOLDER) " bytes"
