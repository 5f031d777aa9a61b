// The Unix socket on which a runtime takes requests. Every wait has a time limit.
#pragma once

#include "runtime/process_view.h"

#define CHANNEL_TIMEOUT_S 10

bool channel_exists(const struct process_view *view, const char *folder, const char *name);
// Refuses a socket that another process listens on. The caller closes *fd.
struct error *channel_open(const struct process_view *view, const char *folder, const char *name,
			   int *fd);
struct error *channel_send(int fd, const void *data, size_t size);
struct error *channel_receive(int fd, void *data, size_t size); // exactly that many bytes
