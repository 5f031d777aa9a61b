// What hot_path.rs calls. rustc.sh links it into criterion.
#include "../routine.h"

#include <stdbool.h>

bool hot_path_is_driven(void);
uint64_t hot_path_next(void);
void hot_path_set_paused(bool is_paused);
void hot_path_mark_span(void);
void hot_path_refuse(const char *reason);
void hot_path_enter(void);
void hot_path_leave(void);

bool hot_path_is_driven(void)
{
	return hp_routine_wanted();
}

uint64_t hot_path_next(void)
{
	return hp_routine_next();
}

void hot_path_set_paused(bool is_paused)
{
	hp_routine_set_paused(is_paused);
}

void hot_path_mark_span(void)
{
	hp_routine_mark_span();
}

void hot_path_refuse(const char *reason)
{
	hp_routine_skip(reason);
}

// Criterion keeps only the last loop's time.
void hot_path_enter(void)
{
	if (hp_routine_.context.entered)
		hp_routine_skip("it has several loops");
}

void hot_path_leave(void)
{
	if (hp_routine_.context.stopped)
		hp_routine_end();
}
