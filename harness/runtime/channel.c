#include "runtime/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

static int find_socket(const struct process_view *view, const char *folder, const char *name)
{
	SCOPED(fd) int parent = process_view_open_folder(view, folder);
	int fd = parent < 0 ? -1 : openat(parent, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;
	if (fd >= 0 && !fstat(fd, &status) && S_ISSOCK(status.st_mode) &&
	    status.st_uid == view->user)
		return fd;
	fd_cleanup(&fd);
	return -1;
}

bool channel_exists(const struct process_view *view, const char *folder, const char *name)
{
	SCOPED(fd) int fd = find_socket(view, folder, name);
	return fd >= 0;
}

struct error *channel_open(const struct process_view *view, const char *folder, const char *name,
			   int *fd)
{
	SCOPED(fd) int file = find_socket(view, folder, name);
	if (file < 0)
		return error_new(FAULT_MEASURE, "it has no socket %s/%s", folder, name);
	// The real path may be longer than an address can hold.
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	g_snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", file);
	struct timeval limit = { .tv_sec = CHANNEL_TIMEOUT_S };
	struct ucred peer;
	socklen_t size = sizeof(peer);
	SCOPED(fd) int opened = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (opened < 0 || setsockopt(opened, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit)) ||
	    setsockopt(opened, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit)) ||
	    connect(opened, (struct sockaddr *)&address, sizeof(address)) ||
	    getsockopt(opened, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		return error_errno(FAULT_MEASURE, "cannot connect to %s/%s", folder, name);
	if (peer.pid != view->pid)
		return error_new(FAULT_MEASURE, "%s/%s belongs to another process", folder, name);
	*fd = opened;
	opened = -1;
	return NULL;
}

struct error *channel_send(int fd, const void *data, size_t size)
{
	if (TEMP_FAILURE_RETRY(send(fd, data, size, MSG_NOSIGNAL)) != (ssize_t)size)
		return error_errno(FAULT_MEASURE, "cannot send it a request");
	return NULL;
}

struct error *channel_receive(int fd, void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = TEMP_FAILURE_RETRY(recv(fd, (char *)data + done, size - done, 0));
		if (got < 0 && errno == EAGAIN)
			return error_new(FAULT_MEASURE, "it gave no answer in %d s",
					 CHANNEL_TIMEOUT_S);
		if (got <= 0)
			return error_new(FAULT_MEASURE, "it hung up before it had answered");
		done += got;
	}
	return NULL;
}
