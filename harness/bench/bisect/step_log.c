#include "bench/bisect/step_log.h"

#include "base/home.h"
#include "base/text.h"

#include <string.h>
#include <unistd.h>

#define GROUP "steps"
#define FIGURES 5

struct step_log {
	char *path; // or NULL
	GKeyFile *steps;
};

struct step_log *step_log_open(const char *question)
{
	SCOPED(error) struct error *no_cache = home_make_cache();
	g_autofree char *digest = text_digest(question, strlen(question));
	g_autofree char *name = g_strconcat("bisect-", digest, NULL);
	struct step_log *log = g_new(struct step_log, 1);
	*log = (struct step_log){ no_cache ? NULL : home_cache_path(name), g_key_file_new() };
	if (log->path)
		g_key_file_load_from_file(log->steps, log->path, G_KEY_FILE_NONE, NULL);
	return log;
}

void step_log_close(struct step_log *log)
{
	if (!log)
		return;
	g_key_file_unref(log->steps);
	g_free(log->path);
	g_free(log);
}

bool step_log_find(const struct step_log *log, const char *base, const char *head,
		   struct step *step)
{
	g_autofree char *key = g_strconcat(base, "-", head, NULL);
	gsize count = 0;
	g_autofree double *figures =
		g_key_file_get_double_list(log->steps, GROUP, key, &count, NULL);
	if (count != FIGURES || !(figures[0] >= STEP_UNCHANGED && figures[0] <= STEP_BASE_BROKEN))
		return false;
	*step = (struct step){ (enum step_outcome)figures[0],
			       { figures[1], figures[2], figures[3] },
			       figures[4] };
	return true;
}

void step_log_put(struct step_log *log, const char *base, const char *head, const struct step *step)
{
	g_autofree char *key = g_strconcat(base, "-", head, NULL);
	if (step)
		g_key_file_set_double_list(log->steps, GROUP, key,
					   (double[FIGURES]){ step->outcome, step->change.value,
							      step->change.low, step->change.high,
							      step->threshold },
					   FIGURES);
	else
		g_key_file_remove_key(log->steps, GROUP, key, NULL);
	if (log->path)
		g_key_file_save_to_file(log->steps, log->path, NULL);
}

size_t step_log_size(const struct step_log *log)
{
	gsize count = 0;
	g_strfreev(g_key_file_get_keys(log->steps, GROUP, &count, NULL));
	return count;
}

void step_log_discard(struct step_log *log)
{
	if (log->path)
		unlink(log->path);
}
