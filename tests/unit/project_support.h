// Small projects for the tests of harness/bench/project.
#pragma once

#include "support.h"

#include "bench/project/project.h"

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

// A project with a worker for the operations "a" and "b", and `source` as scenarios/main.lua.
static inline const char *write_project(const char *source)
{
	const char *root = support_folder();
	support_write(root, "scenarios/0.lua", "worker { operations = {'a', 'b'}, run = {'./w'} }");
	support_write(root, "scenarios/main.lua", source);
	return root;
}

static inline struct project *open_root(const char *root)
{
	struct project *project = NULL;
	assert_ok(project_open(root, &project));
	return project;
}

static inline struct error *try_open(const char *root)
{
	SCOPED(project) struct project *project = NULL;
	return project_open(root, &project);
}

// Makes the input of the operation "a" on a scenario.
static inline struct error *try_input(struct project *project, const char *scenario,
				      const char *const *overrides, GBytes **input)
{
	const struct bench_case *found = NULL;
	assert_ok(project_find_case(project, "a", scenario, overrides, &found));
	return project_make_input(project, found, input);
}

static inline char *input_text(struct project *project, const char *scenario,
			       const char *const *overrides)
{
	g_autoptr(GBytes) input = NULL;
	assert_ok(try_input(project, scenario, overrides, &input));
	return g_strndup(g_bytes_get_data(input, NULL), g_bytes_get_size(input));
}
