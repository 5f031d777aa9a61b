#include "bench/worker/build.h"

#include "base/interrupt.h"
#include "bench/worker/build_lock.h"
#include "bench/worker/build_overlap.h"
#include "report/text/progress.h"
#include "runtime/runtime.h"

// Gives whether there is something to run.
static bool prepare(struct build *build)
{
	if (!build->program)
		return false;
	build->err = runtime_check(build->program)
			     ?: project_prepare_root(build->project, build->program);
	return !build->err && (build->adapter_line || build->program->build);
}

static void run_alone(struct build *build, bool remakes_all)
{
	SCOPED(fd) int lock = -1;
	error_free(build->err);
	build->err = interrupt_check() ?: build_lock_to_build(build->program->root, &lock);
	if (!build->err)
		build_process_run(build, 1, remakes_all);
}

// False if it ran neither.
static bool run_together(struct build builds[SIDES])
{
	SCOPED(fd) int base_lock = -1;
	SCOPED(fd) int head_lock = -1;
	if (build_overlap_is_likely(builds[BASE].program, builds[HEAD].program) ||
	    !build_lock_try_to_build(builds[BASE].program->root, &base_lock) ||
	    !build_lock_try_to_build(builds[HEAD].program->root, &head_lock))
		return false;
	build_process_run(builds, SIDES, false);
	return true;
}

// Two builds may want one file, or more memory than there is.
static void retry_failures(struct build builds[SIDES])
{
	enum side failed = builds[BASE].err ? BASE : HEAD;
	struct build *other = &builds[side_other(failed)];
	if (!builds[failed].err || interrupt_signal())
		return;
	progress_note("A build failed beside the other side's, so it is tried again alone");
	run_alone(&builds[failed], true);
	// If they did meet, the one that succeeded may have taken files of the one that failed.
	if (other->err || !builds[failed].err)
		run_alone(other, true);
}

void build_run_sides(struct build builds[SIDES])
{
	bool is_due[SIDES] = { prepare(&builds[BASE]), prepare(&builds[HEAD]) };
	if (is_due[BASE] && is_due[HEAD] && run_together(builds)) {
		retry_failures(builds);
		return;
	}
	for (enum side side = BASE; side < SIDES; side++)
		if (is_due[side])
			run_alone(&builds[side], false);
}

struct error *build_program(struct project *project, const struct program *program)
{
	if (program->is_of_suite || project_has_built(project, program))
		return NULL;
	struct build build = { .project = project, .program = program };
	if (prepare(&build))
		run_alone(&build, false);
	TRY(build.err);
	project_note_built(project, program);
	return NULL;
}
