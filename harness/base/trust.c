#include "base/trust.h"

#include <string.h>
#include <sys/stat.h>

// The kernel's own limit, past which the path cannot be opened anyway.
#define MOST_LINKS 40

static bool is_shared(const char *folder, struct stat *status)
{
	return !stat(folder, status) && status->st_mode & S_ISVTX && status->st_mode & S_IWOTH;
}

bool trust_is_shared(const char *folder)
{
	struct stat status;
	return is_shared(folder, &status);
}

// A container's root often works in a checkout that is the CI user's.
static bool is_other_user(uid_t user)
{
	const char *sudo = geteuid() ? NULL : g_getenv("SUDO_UID");
	struct stat here;
	return user && user != geteuid() && !(sudo && strtoul(sudo, NULL, 10) == user) &&
	       (stat(".", &here) || here.st_uid != user);
}

struct error *trust_check_entry(const char *path)
{
	g_autofree char *parent = g_path_get_dirname(path);
	struct stat entry, folder;
	if (lstat(path, &entry) || !is_shared(parent, &folder) || entry.st_uid == folder.st_uid ||
	    !is_other_user(entry.st_uid))
		return NULL;
	return error_hint(error_new(FAULT_INPUT,
				    "%s is not trusted: it is another user's (uid %u), in a folder "
				    "that anyone may write to",
				    path, entry.st_uid),
			  "use another name, or a folder of your own");
}

static struct error *walk(const char *path, bool links_only, int *links)
{
	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		g_autofree char *part = g_strndup(path, end - path);
		g_autofree char *target = g_file_read_link(part, NULL);
		if (target || !links_only)
			TRY(trust_check_entry(part));
		if (!target || ++*links > MOST_LINKS)
			continue;
		g_autofree char *parent = g_path_get_dirname(part);
		g_autofree char *real = *target == '/' ? NULL : realpath(parent, NULL);
		g_autofree char *next = g_build_filename(real ? real : "", target, NULL);
		TRY(walk(next, links_only, links));
	}
	return NULL;
}

struct error *trust_check_links(const char *path)
{
	return walk(path, true, &(int){ 0 });
}

struct error *trust_check_way(const char *path)
{
	return walk(path, false, &(int){ 0 });
}
