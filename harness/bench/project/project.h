// A project: its settings, and the cases that its scenario files declare.
#pragma once

#include "base/error.h"
#include "config/settings.h"
#include "model/case.h"

struct project;
struct suite;

// The nearest folder from `start` upward with a hot-path.ini or a scenarios/*.lua, as an absolute
// path that the caller frees; NULL if there is none.
char *project_find_root(const char *start);
// That search passes over a project that another user has planted (base/trust.h). This says so, or
// is NULL.
struct error *project_passed_over(const char *start);

// The root of the project around the current folder, or else that folder. The caller frees it.
char *project_artifact_base(void);

// Whether this very folder is one.
bool project_is_root(const char *folder);

// Reads the project at `root`. With a NULL root the bundled suite serves. Builds nothing, and
// makes no input.
struct error *project_open(const char *root, struct project **out);
void project_close(struct project *project); // Accepts NULL.
DEFINE_SCOPED(project, project_close)

struct settings *project_settings(struct project *project);

// Each `suite` declaration in turn; NULL past the last.
const struct suite *project_suite(const struct project *project, guint index);
// Adds the cases that the suite had when it was last built. No case may have been selected yet.
struct error *project_add_listed(struct project *project, const struct suite *suite,
				 bool is_partial);
// In place of that, as listing_add_broken.
void project_add_broken(struct project *project, const struct suite *suite, struct error *err);

// The `worker` or `command` that runs an operation (or what an alias stands for), or NULL.
const struct program *project_program(const struct project *project, const char *operation);

// Makes sure that program->root exists. The bundled suite, used from elsewhere, is copied to the
// user's cache at this point and not before.
struct error *project_prepare_root(struct project *project, const struct program *program);

// Equal for programs that share a build. The caller frees it.
char *project_build_key(const struct program *program);
// Whether that `build` has succeeded since the project was opened.
bool project_has_built(const struct project *project, const struct program *program);
void project_note_built(struct project *project, const struct program *program);

// `overrides`, here and below, are the texts of --set ("name=value"), ending with NULL; or NULL.

// Appends to `cases` the `const struct bench_case *` whose names match any of the shell globs, in
// declared order; all of them if `patterns` is NULL or empty. A pattern that matches nothing is an
// error, and so is an override that a selected case has no parameter for. Excluded cases are left
// out. A broken part's case is chosen if a pattern could match one of the cases that it hides.
struct error *project_select(struct project *project, const char *const *patterns,
			     const char *const *overrides, GPtrArray *cases);

// The same, with the excluded ones.
struct error *project_select_listed(struct project *project, const char *const *patterns,
				    GPtrArray *cases);

// One case. The operation may be an alias; a NULL scenario means the default one.
struct error *project_find_case(struct project *project, const char *operation,
				const char *scenario, const char *const *overrides,
				const struct bench_case **out);

// The input of a case that has one, made from the case's parameters as overridden.
struct error *project_make_input(struct project *project, const struct bench_case *bench_case,
				 GBytes **input);
