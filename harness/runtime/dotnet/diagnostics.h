// Requests to a .NET process, by the protocol in dotnet/diagnostics' ipc-protocol.md.
#pragma once

#include "runtime/process_view.h"

bool dotnet_is_listening(const struct process_view *view);

// The map and the JIT dump, starting with the methods that exist. Needs .NET 8.
struct error *dotnet_enable_maps(const struct process_view *view);
struct error *dotnet_disable_maps(const struct process_view *view);

// Settings that make each .NET process wait, before it runs any code, for dotnet_resume. The caller
// frees them.
char **dotnet_suspend_at_start(void);
struct error *dotnet_resume(const struct process_view *view);

struct dotnet_provider {
	const char *name;
	uint64_t keywords;
	uint32_t level;
	const char *arguments;
};

struct dotnet_session {
	uint64_t id;
	int fd; // a nettrace stream; closing it ends the session too
};

// `providers` ends with an empty one. A rundown names every method when the session ends.
struct error *dotnet_start_session(const struct process_view *view,
				   const struct dotnet_provider *providers, bool rundown,
				   struct dotnet_session *session);
// Asks for the end of the stream. Keep *request open until the stream has been read to its end.
struct error *dotnet_stop_session(const struct process_view *view, uint64_t id, int *request);
