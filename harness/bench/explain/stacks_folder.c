#include "bench/explain/stacks_folder.h"

#include "base/file.h"
#include "base/text.h"
#include "report/reports.h"

// Named as a profile of the case would be, less its iterations.
struct error *stacks_folder_make(const char *artifact_base, enum profile_kind kind,
				 struct case_change *change)
{
	struct artifact_name name = { .operation = change->operation,
				      .scenario = change->scenario };
	g_autofree char *stem = artifact_stem(&name);
	g_autofree char *parent = g_build_filename(artifact_base, ".artifacts", "compare", NULL);
	// Time has one profile, of either kind, and allocations may have another beside it.
	g_autofree char *folder = g_strconcat(
		parent, "/", stem, kind == PROFILE_ALLOCATIONS ? "~allocations" : "", NULL);
	change->stacks_folder = text_intern(folder);

	// A comparison leaves `git status` as it found it.
	TRY(destination_make_parent(parent));
	g_autoptr(GString) everything = g_string_new("*\n");
	return file_write_in(parent, ".gitignore", everything);
}

struct error *stacks_folder_begin(const struct case_change *change, enum side side,
				  struct artifact **artifact)
{
	g_autofree char *path = g_build_filename(change->stacks_folder, side_names[side], NULL);
	return artifact_begin(path, artifact);
}

struct error *stacks_folder_finish(struct artifact *artifact, const struct launch *launch,
				   enum side side, const struct profile *profile,
				   const struct measurement *measurement)
{
	g_autofree char *title = g_strdup_printf("%s/%s, %s", measurement->operation,
						 measurement->scenario, side_names[side]);
	struct subject subject = { .title = title,
				   .profile = profile,
				   .measurement = measurement,
				   .source_root = launch->bench_case->program->root };
	TRY(reports_write(artifact_folder(artifact), &subject));
	return artifact_finish(artifact);
}
