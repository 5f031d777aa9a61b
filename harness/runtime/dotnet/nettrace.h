// Reads .NET's event stream, versions 4 and 5, as perfview's NetTraceFormat_v5.md describes it.
#pragma once

#include "base/cursor.h"
#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

#define DOTNET_RUNTIME_PROVIDER "Microsoft-Windows-DotNETRuntime"
#define DOTNET_SAMPLE_PROVIDER "Microsoft-DotNETCore-SampleProfiler"
#define DOTNET_PRIVATE_PROVIDER DOTNET_RUNTIME_PROVIDER "Private"
#define DOTNET_RUNDOWN_PROVIDER DOTNET_RUNTIME_PROVIDER "Rundown"

// All of it lasts only for the call that is given it.
struct nettrace_event {
	const char *provider, *name; // the runtime's own events have an empty name
	uint32_t id;
	const GArray *fields;
	const uint8_t *payload;
	size_t size;
	uint64_t time_ns; // on CLOCK_MONOTONIC, from a process on Linux
	uint64_t tid;
	const uint64_t *stack; // of managed return addresses, the innermost first
	size_t depth;
};

typedef void nettrace_sink(const struct nettrace_event *event, void *context);

struct nettrace;

struct nettrace *nettrace_new(nettrace_sink *sink, void *context); // The sink may be NULL.
// Takes the next bytes, cut anywhere. Do not call it again after an error.
struct error *nettrace_feed(struct nettrace *reader, const void *data, size_t size);
bool nettrace_has_ended(const struct nettrace *reader);
void nettrace_free(struct nettrace *reader);
DEFINE_SCOPED(nettrace, nettrace_free)

// The field of that name, however deeply nested: NULL or NAN if there is none. Free the text.
char *nettrace_text(const struct nettrace_event *event, const char *field);
double nettrace_real(const struct nettrace_event *event, const char *field);

// For the runtime's own events, whose fields are not listed. Never NULL. Free it.
char *nettrace_take_text(struct cursor *cursor);
