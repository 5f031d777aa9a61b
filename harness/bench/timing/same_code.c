#include "bench/timing/same_code.h"

#include "base/file.h"
#include "base/text.h"
#include "stats/finding.h"
#include "trace/formats/snapshot.h"
#include "trace/symbols/code_digest.h"

#include <string.h>

// A sum, since the order of the libraries differs from one process to the next. 0 if in doubt.
static uint64_t digest_of(const struct worker *worker)
{
	const struct program *program = worker_launch(worker)->bench_case->program;
	if (!program->build || program->is_command || program->runtime != RUNTIME_NATIVE)
		return 0;
	g_autofree char *maps = file_peek("/proc/%d/maps", worker_target(worker).pid);
	uint64_t built = 0, shared = 0;
	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
		struct mapping_record code;
		if (!snapshot_parse_mapping(line, &code) || !code.is_code || *code.path == '[')
			continue;
		g_autoptr(GMappedFile) file = g_mapped_file_new(code.path, FALSE, NULL);
		size_t size = file ? g_mapped_file_get_length(file) : 0;
		if (size <= code.file_offset)
			return 0;
		if (path_below(code.path, program->root))
			built += code_digest_bytes(g_mapped_file_get_contents(file) +
							   code.file_offset,
						   MIN(code.size, size - code.file_offset));
		else
			shared += code.inode;
	}
	return built ? built + shared : 0;
}

bool same_code(const struct worker *base, const struct worker *head)
{
	bool is_one_folder = !strcmp(worker_launch(base)->bench_case->program->root,
				     worker_launch(head)->bench_case->program->root);
	uint64_t digest = is_one_folder ? 0 : digest_of(base);
	return digest && digest == digest_of(head);
}

void same_code_explain(const struct profile *const profiles[SIDES],
		       const struct module_set *const modules[SIDES], struct case_change *change)
{
	// The function's name goes between the two.
	static const char *const sentences[][2] = {
		[HOT_CODE_SAME] = { "The hot functions are the same machine code on both sides." },
		[HOT_CODE_MOVED] = { "The hot functions only moved: their instructions are the "
				     "same, "
				     "at other addresses." },
		[HOT_CODE_UNKNOWN] = { "The machine code of the hot functions could not be "
				       "compared." },
		[HOT_CODE_OTHER_DATA] = { "The hot functions have the same instructions, but data "
					  "that ",
					  " uses differs." },
		[HOT_CODE_OTHER_CALLER] = { "The hot functions have the same instructions, but "
					    "their "
					    "caller ",
					    " differs." },
		[HOT_CODE_OTHER] = { "The machine code of the hot function ", " differs." },
	};
	enum runtime runtime = change->sides[HEAD]->runtime;
	if (change->layouts >= FEWEST_PAIRS || (runtime != RUNTIME_NATIVE && runtime != RUNTIME_GO))
		return;
	struct placement found = placement_compare(profiles, modules);
	const char *const *parts = sentences[found.code];
	g_autofree char *name = text_printable(parts[1] ? found.function : "");
	bool may_align = found.code == HOT_CODE_MOVED && runtime == RUNTIME_NATIVE;
	case_change_explain(change, "%s%s%s%s", parts[0], name, parts[1] ?: "",
			    may_align ? " Build with $HOT_PATH_CFLAGS to align them." : "");
}
