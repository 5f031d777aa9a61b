// What a .NET runtime or a JVM answers on its socket.
#include "support.h"

#include "runtime/dotnet/diagnostics.h"
#include "runtime/jvm/attach.h"

#include <sys/socket.h>

#define LONGEST_REPLY 4096

struct error *__wrap_channel_open(const struct process_view *view, const char *folder,
				  const char *name, int *fd);

static const uint8_t *reply;
static size_t reply_size;
static int runtime_end = -1;

// Gives a socket on which the reply is waiting.
struct error *__wrap_channel_open(G_GNUC_UNUSED const struct process_view *view,
				  G_GNUC_UNUSED const char *folder, G_GNUC_UNUSED const char *name,
				  int *fd)
{
	int ends[2];
	fuzz_require(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	fuzz_require(write(ends[0], reply, reply_size) >= 0 && !shutdown(ends[0], SHUT_WR));
	fd_cleanup(&runtime_end);
	runtime_end = ends[0];
	*fd = ends[1];
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct dotnet_provider providers[] = { { "System.Runtime", 0, 1, NULL },
							    { 0 } };
	reply = data;
	reply_size = MIN(size, LONGEST_REPLY);
	struct process_view view = { .pid = getpid() };
	struct dotnet_session session;
	bool keeps;
	if (fuzz_passes(dotnet_start_session(&view, providers, false, &session)))
		close(session.fd);
	if (fuzz_passes(dotnet_enable_maps(&view)))
		fuzz_require(!memcmp(data, "DOTNET_IPC_V1", strlen("DOTNET_IPC_V1")));
	if (fuzz_passes(jvm_keeps_frame_pointers(&view, &keeps)))
		fuzz_require(data[0] == '0');
	return 0;
}
