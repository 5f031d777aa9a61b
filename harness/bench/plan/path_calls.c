#include "bench/plan/path_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCH AUDIT_ARCH_AARCH64
#else
#define OWN_ARCH 0
#endif

static const struct {
	int number;
	enum path_action action;
	bool has_folder; // in the argument before the path
} calls[] = {
	{ SYS_openat, PATH_OPENS, true },	 { SYS_openat2, PATH_READS, true },
	{ SYS_execve, PATH_RUNS, false },	 { SYS_execveat, PATH_RUNS, true },
	{ SYS_linkat, PATH_READS, true },	 { SYS_renameat, PATH_READS, true },
	{ SYS_renameat2, PATH_READS, true },	 { SYS_exit_group, PATH_NONE, false },
	{ SYS_newfstatat, PATH_LOOKS_UP, true }, { SYS_statx, PATH_LOOKS_UP, true },
	{ SYS_faccessat, PATH_LOOKS_UP, true },	 { SYS_faccessat2, PATH_LOOKS_UP, true },
	{ SYS_readlinkat, PATH_LOOKS_UP, true }, { SYS_chdir, PATH_LOOKS_UP, false },
#ifdef SYS_open
	{ SYS_open, PATH_OPENS, false },	 { SYS_link, PATH_READS, false },
	{ SYS_rename, PATH_READS, false },	 { SYS_stat, PATH_LOOKS_UP, false },
	{ SYS_lstat, PATH_LOOKS_UP, false },	 { SYS_access, PATH_LOOKS_UP, false },
	{ SYS_readlink, PATH_LOOKS_UP, false },
#endif
};

static void add(GArray *filter, struct sock_filter instruction)
{
	g_array_append_val(filter, instruction);
}

static void add_load(GArray *filter, unsigned offset)
{
	add(filter, (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset));
}

static void add_return_if(GArray *filter, bool is_equal, unsigned value, unsigned result)
{
	add(filter,
	    (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, !is_equal, is_equal));
	add(filter, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, result));
}

static int install(const GArray *filter)
{
	struct sock_fprog program = { (unsigned short)filter->len, (void *)filter->data };
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
			    SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
			    &program);
}

int path_calls_hold(bool with_lookups)
{
	g_autoptr(GArray) filter = g_array_new(FALSE, FALSE, sizeof(struct sock_filter));
	add_load(filter, offsetof(struct seccomp_data, arch));
	add_return_if(filter, false, OWN_ARCH, SECCOMP_RET_USER_NOTIF);
	add_load(filter, offsetof(struct seccomp_data, nr));
	// A ring opens files with no call. Most programs can do without one, as under Docker.
	add_return_if(filter, true, SYS_io_uring_setup, SECCOMP_RET_ERRNO | ENOSYS);
	for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
		if (with_lookups || calls[i].action != PATH_LOOKS_UP)
			add_return_if(filter, true, calls[i].number, SECCOMP_RET_USER_NOTIF);
	add(filter, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
	int listener = install(filter);
	if (listener < 0 && errno == EACCES && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		listener = install(filter);
	return listener;
}

bool path_calls_decode(const struct seccomp_data *data, struct path_call *call)
{
	for (size_t i = 0; i < G_N_ELEMENTS(calls) && data->arch == OWN_ARCH; i++) {
		if (calls[i].number != data->nr)
			continue;
		size_t path = calls[i].has_folder;
		*call = (struct path_call){
			.action = calls[i].action,
			.folder_fd = path ? (int)data->args[0] : AT_FDCWD,
			.address = data->args[path],
			.flags = calls[i].action == PATH_OPENS ? (int)data->args[path + 1] : 0,
		};
		return true;
	}
	return false;
}
