// The file is a seal and then the jobs, as they are in memory. Only this very runner reads it.
#include "bench/rounds/journal.h"

#include "base/file.h"
#include "base/home.h"
#include "bench/plan/fingerprint.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

// After this long the machine itself may have changed, as by a new library.
#define LONGEST_PAUSE_S (24L * 3600)

// The digest of the folders when the run stopped. It is blank while a run goes on, and if they
// changed meanwhile.
struct seal {
	char digest[TEXT_DIGEST_DIGITS + 1];
};

struct journal {
	int fd;
	char *path;
	char **folders, **ignored;
	struct timespec opened;
	off_t end; // of the jobs that were read or added
};

static struct seal seal_of(const struct journal *journal)
{
	struct seal seal = { "" };
	g_autofree char *digest =
		fingerprint_folders((const char *const *)journal->folders,
				    (const char *const *)journal->ignored, journal->opened);
	g_strlcpy(seal.digest, digest ?: "", sizeof seal.digest);
	return seal;
}

static bool write_seal(const struct journal *journal, struct seal seal)
{
	return pwrite(journal->fd, &seal, sizeof seal, 0) == sizeof seal;
}

static bool is_still_valid(const struct journal *journal)
{
	struct seal kept;
	return pread(journal->fd, &kept, sizeof kept, 0) == sizeof kept &&
	       (!*journal->folders ||
		(*kept.digest &&
		 !strncmp(kept.digest, seal_of(journal).digest, sizeof kept.digest)));
}

struct journal *journal_open(const char *question, const char *const *folders,
			     const char *const *ignored)
{
	g_autofree char *folder = home_cache_folder("journals", LONGEST_PAUSE_S);
	if (!folder)
		return NULL;
	g_autofree char *surroundings = fingerprint_surroundings();
	g_autofree char *key = g_strconcat(question, "\n", surroundings, NULL);
	g_autofree char *digest = text_digest(key, strlen(key));
	g_autofree char *path = g_build_filename(folder, digest, NULL);
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB)) {
		fd_cleanup(&fd);
		return NULL;
	}
	struct journal *journal = g_new(struct journal, 1);
	*journal = (struct journal){ fd, g_steal_pointer(&path), g_strdupv((char **)folders),
				     g_strdupv((char **)ignored), .end = sizeof(struct seal) };
	clock_gettime(CLOCK_REALTIME, &journal->opened);
	if ((is_still_valid(journal) || !ftruncate(fd, 0)) &&
	    write_seal(journal, (struct seal){ "" }))
		return journal;
	journal_close(journal, true);
	return NULL;
}

void journal_close(struct journal *journal, bool is_complete)
{
	if (!journal)
		return;
	if (is_complete || !write_seal(journal, seal_of(journal)))
		unlink(journal->path);
	close(journal->fd);
	g_free(journal->path);
	g_strfreev(journal->folders);
	g_strfreev(journal->ignored);
	g_free(journal);
}

// A job that a kill or a full disk cut short is not read, and the next is written over it.
bool journal_read(struct journal *journal, struct job *job)
{
	if (!journal || pread(journal->fd, job, sizeof *job, journal->end) != sizeof *job)
		return false;
	journal->end += sizeof *job;
	return true;
}

void journal_add(struct journal *journal, const struct job *job)
{
	if (journal && pwrite(journal->fd, job, sizeof *job, journal->end) == sizeof *job)
		journal->end += sizeof *job;
}
