#include "report/text/crash.h"

#include "base/file.h"
#include "base/secret.h"
#include "probe/crash_note.h"
#include "runtime/environment.h"
#include "trace/formats/snapshot.h"
#include "trace/unwind/unwind.h"

#include <signal.h>
#include <string.h>

#define MOST_NOTE_BYTES (64 << 20)
#define MOST_FRAMES 100
#define OUTPUT_BYTES 8192
#define OUTPUT_LINES 40

static char **add_to_list(char **environment, const char *name, const char *entry)
{
	const char *before = g_environ_getenv(environment, name);
	g_autofree char *value =
		before && *before ? g_strjoin(":", before, entry, NULL) : g_strdup(entry);
	return g_environ_setenv(environment, name, value, TRUE);
}

char **crash_arm(char **environment)
{
	environment = add_to_list(environment, "LD_PRELOAD",
				  environment_preload_name("hot-path-crash.so"));
	// Or a sanitized program would refuse to start after that library.
	return add_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

// The process's own note, or else that of a program that it ran.
static char *find_note(const char *folder, pid_t pid)
{
	g_autofree char *own = g_strdup_printf(CRASH_NOTE_PREFIX "%d", pid);
	g_autoptr(GPtrArray) names = folder_list(folder);
	const char *found = NULL;
	for (guint i = 0; i < names->len && g_strcmp0(found, own) != 0; i++)
		if (g_str_has_prefix(names->pdata[i], CRASH_NOTE_PREFIX))
			found = names->pdata[i];
	return found ? g_build_filename(folder, found, NULL) : NULL;
}

bool crash_left_note(const char *notes_folder)
{
	g_autofree char *path = find_note(notes_folder, 0);
	return path != NULL;
}

static void write_place(GString *out, struct module_set *modules, const struct mapping *mapping,
			uint64_t address)
{
	if (!mapping || !mapping->module) {
		g_string_append_printf(out, "  0x%lx in %s\n", address,
				       mapping ? "generated code" : "no code");
		return;
	}
	const struct symbol *symbol =
		module_set_symbol(modules, mapping->module, mapping_offset(mapping, address));
	for (guint i = symbol->frames->len; i--;) {
		const struct symbol_frame *frame =
			&g_array_index(symbol->frames, struct symbol_frame, i);
		g_string_append_printf(out, "  %s (%s)", frame->function,
				       i ? "inlined" : mapping->module->label);
		if (frame->file)
			g_string_append_printf(out, " at %s:%u", frame->file, frame->line);
		g_string_append_c(out, '\n');
	}
}

static void write_stack(GString *out, const struct crash_note *note, const uint8_t *stack,
			char *maps)
{
	SCOPED(module_set) struct module_set *modules = module_set_new();
	SCOPED(machine) struct machine *machine = machine_new(modules, false);
	for (char *line; (line = strsep(&maps, "\n"));) {
		struct record mapped = { .type = PERF_RECORD_MMAP2 };
		if (snapshot_parse_mapping(line, &mapped.mapping))
			machine_apply(machine, &mapped);
	}

	static const uint8_t perf_numbers[REGISTER_COUNT] = REGISTER_PERF_NUMBERS;
	uint64_t registers[64] = { 0 };
	for (int i = 0; i < REGISTER_COUNT; i++)
		registers[perf_numbers[i]] = note->registers[i];
	struct record record = { .type = PERF_RECORD_SAMPLE,
				 .sample = { .registers = registers,
					     .register_mask = UINT64_MAX,
					     .stack = stack,
					     .stack_size = CRASH_STACK_BYTES } };
	g_autofree struct chain *chain = g_new(struct chain, 1);
	unwind_sample(machine, UNWINDING_FRAME_POINTERS, &record, chain);

	// The chain opens with a marker, and a return address may belong to the next line.
	for (size_t i = 1; i < MIN(chain->length, MOST_FRAMES + 1); i++) {
		uint64_t address = chain->addresses[i] - (i > 1);
		write_place(out, modules, machine_find(machine, 0, address), address);
	}
	if (chain->length > MOST_FRAMES + 1)
		g_string_append(out, "  and more\n");
}

static void write_note(GString *out, const struct crash *crash)
{
	g_autofree char *path = find_note(crash->notes_folder, crash->pid);
	g_autofree char *data = NULL;
	size_t size = 0;
	struct crash_note note;
	SCOPED(error)
	struct error *unread = path ? file_read(path, MOST_NOTE_BYTES, &data, &size) : NULL;
	if (!path || unread || size <= sizeof note + CRASH_STACK_BYTES) {
		g_string_append(out, "There is no stack. One is taken when a fault or an abort "
				     "kills a dynamically linked\n"
				     "program that leaves the signal alone. SIGKILL, as from the "
				     "out-of-memory killer, and\n"
				     "other signals from outside give none, nor does a stack "
				     "overflow in a later thread.\n");
		return;
	}
	memcpy(&note, data, sizeof note);
	const char *name = sigabbrev_np(note.signal);
	g_string_append_printf(out, "Stack of thread %d of process %d, at SIG%s", note.tid,
			       note.pid, name ? name : "");
	if (note.code > 0 && note.code != SI_KERNEL &&
	    (note.signal == SIGSEGV || note.signal == SIGBUS))
		g_string_append_printf(out, " on address 0x%lx", note.address);
	g_string_append_c(out, '\n');
	write_stack(out, &note, (const uint8_t *)data + sizeof note,
		    data + sizeof note + CRASH_STACK_BYTES);
}

struct error *crash_write(const struct crash *crash, const char *folder)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_string_append_printf(text, "%s\nPhase: %s\n\n", crash->what, crash->phase);
	write_note(text, crash);
	if (crash->log < 0)
		return file_write_in(folder, "crash.txt", text);

	g_autofree char *tail = secret_quote_log(crash->log, 0, OUTPUT_BYTES, OUTPUT_LINES);
	g_string_append_printf(text, "\n%s%s\n",
			       *tail ? "The end of its output" : "It printed nothing.", tail);
	return file_write_in(folder, "crash.txt", text);
}
