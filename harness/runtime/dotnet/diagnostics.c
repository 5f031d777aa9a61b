#include "runtime/dotnet/diagnostics.h"

#include "runtime/channel.h"

#include <inttypes.h>
#include <string.h>

#define MAGIC "DOTNET_IPC_V1"
#define BUFFER_MB 64
#define FORMAT_NETTRACE 1
#define MAP_AND_DUMP 1

// The command set is the low byte.
enum request {
	STOP_TRACING = 0x0102,
	COLLECT_TRACING_2 = 0x0302,
	RESUME_RUNTIME = 0x0104,
	ENABLE_PERF_MAP = 0x0504,
	DISABLE_PERF_MAP = 0x0604,
	ANSWER_OK = 0x00ff,
};

struct header {
	char magic[sizeof(MAGIC)];
	uint16_t size, request, reserved;
};

static char *socket_folder(const struct process_view *view)
{
	char *folder = process_view_variable(view, "TMPDIR");
	return folder ? folder : g_strdup("/tmp");
}

static char *socket_name(const struct process_view *view)
{
	return g_strdup_printf("dotnet-diagnostic-%d-%" PRIu64 "-socket", view->inner_pid,
			       view->start_ticks);
}

bool dotnet_is_listening(const struct process_view *view)
{
	g_autofree char *folder = socket_folder(view);
	g_autofree char *name = socket_name(view);
	return channel_exists(view, folder, name);
}

static struct error *send_request(const struct process_view *view, enum request request,
				  const void *payload, size_t size, int *fd)
{
	g_autofree char *folder = socket_folder(view);
	g_autofree char *name = socket_name(view);
	struct header header = { MAGIC, sizeof(header) + size, request, 0 };
	TRY(channel_open(view, folder, name, fd));
	TRY(channel_send(*fd, &header, sizeof(header)));
	return size ? channel_send(*fd, payload, size) : NULL;
}

// An answer holds one number: a session's id or a status.
static struct error *read_answer(int fd, bool is_status, uint64_t *number)
{
	struct header header;
	TRY(channel_receive(fd, &header, sizeof(header)));
	size_t size = header.size - sizeof(header);
	if (memcmp(header.magic, MAGIC, sizeof(MAGIC)) != 0 || size > sizeof(*number))
		return error_new(FAULT_MEASURE, "its answer is not in .NET's diagnostics protocol");
	*number = 0;
	TRY(channel_receive(fd, number, size));
	if (header.request != ANSWER_OK || (is_status && *number))
		return error_new(FAULT_MEASURE, "its runtime refused, with status 0x%" PRIx64,
				 *number);
	return NULL;
}

static struct error *command(const struct process_view *view, enum request request,
			     const void *payload, size_t size)
{
	SCOPED(fd) int fd = -1;
	uint64_t status;
	TRY(send_request(view, request, payload, size, &fd));
	return read_answer(fd, true, &status);
}

struct error *dotnet_enable_maps(const struct process_view *view)
{
	uint32_t kind = MAP_AND_DUMP;
	return command(view, ENABLE_PERF_MAP, &kind, sizeof(kind));
}

struct error *dotnet_disable_maps(const struct process_view *view)
{
	return command(view, DISABLE_PERF_MAP, NULL, 0);
}

char **dotnet_suspend_at_start(void)
{
	char **settings = g_environ_setenv(NULL, "DOTNET_EnableDiagnostics_IPC", "1", true);
	return g_environ_setenv(settings, "DOTNET_DefaultDiagnosticPortSuspend", "1", true);
}

struct error *dotnet_resume(const struct process_view *view)
{
	return command(view, RESUME_RUNTIME, NULL, 0);
}

static void put_number(GByteArray *payload, uint64_t number, size_t size)
{
	g_byte_array_append(payload, (const guint8 *)&number, size);
}

static void put_ascii(GByteArray *payload, const char *text)
{
	size_t count = text ? strlen(text) + 1 : 0;
	put_number(payload, count, sizeof(uint32_t));
	for (size_t i = 0; i < count; i++)
		put_number(payload, (unsigned char)text[i], sizeof(uint16_t));
}

struct error *dotnet_start_session(const struct process_view *view,
				   const struct dotnet_provider *providers, bool rundown,
				   struct dotnet_session *session)
{
	size_t count = 0;
	while (providers[count].name)
		count++;
	g_autoptr(GByteArray) payload = g_byte_array_new();
	put_number(payload, BUFFER_MB, sizeof(uint32_t));
	put_number(payload, FORMAT_NETTRACE, sizeof(uint32_t));
	put_number(payload, rundown, sizeof(uint8_t));
	put_number(payload, count, sizeof(uint32_t));
	for (size_t i = 0; i < count; i++) {
		put_number(payload, providers[i].keywords, sizeof(uint64_t));
		put_number(payload, providers[i].level, sizeof(uint32_t));
		put_ascii(payload, providers[i].name);
		put_ascii(payload, providers[i].arguments);
	}
	SCOPED(fd) int fd = -1;
	TRY(send_request(view, COLLECT_TRACING_2, payload->data, payload->len, &fd));
	TRY(read_answer(fd, false, &session->id));
	session->fd = fd;
	fd = -1;
	return NULL;
}

struct error *dotnet_stop_session(const struct process_view *view, uint64_t id, int *request)
{
	return send_request(view, STOP_TRACING, &id, sizeof(id), request);
}
