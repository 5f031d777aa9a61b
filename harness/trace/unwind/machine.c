#include "trace/unwind/machine.h"

#include "base/text.h"

#include <string.h>

struct machine {
	struct module_set *modules;
	bool is_live;
	GHashTable *spaces;  // pid -> struct address_space
	GHashTable *names;   // tid -> name
	GHashTable *threads; // pid -> the set of its living tids; only when live
};

struct machine *machine_new(struct module_set *modules, bool is_live)
{
	struct machine *machine = g_new(struct machine, 1);
	*machine = (struct machine){
		.modules = modules,
		.is_live = is_live,
		.spaces = g_hash_table_new_full(NULL, NULL, NULL,
						(GDestroyNotify)address_space_release),
		.threads =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
		.names = g_hash_table_new(NULL, NULL),
	};
	return machine;
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	g_hash_table_unref(machine->spaces);
	g_hash_table_unref(machine->names);
	g_hash_table_unref(machine->threads);
	g_free(machine);
}

static struct address_space *space_of(const struct machine *machine, pid_t pid)
{
	return g_hash_table_lookup(machine->spaces, GINT_TO_POINTER(pid));
}

static void apply_mapping(struct machine *machine, const struct record *record)
{
	const struct mapping_record *mapped = &record->mapping;
	uint64_t end = mapped->start + mapped->size;
	if (record->pid < 0)
		module_set_place_kernel(machine->modules, mapped);
	if (!mapped->is_code || record->pid < 0 || end <= mapped->start)
		return;
	struct module *module =
		module_set_add(machine->modules, mapped, machine->is_live ? record->pid : 0);
	struct mapping added = { mapped->start, end, mapped->file_offset, module };
	// The kernel tells of no munmap, so only a new mapping ends an old one.
	g_hash_table_insert(machine->spaces, GINT_TO_POINTER(record->pid),
			    address_space_with(space_of(machine, record->pid), added));
}

static void set_name(struct machine *machine, pid_t tid, const char *name)
{
	g_hash_table_insert(machine->names, GINT_TO_POINTER(tid), (void *)text_intern(name));
}

// Forgets the tasks that have ended, so that a long recording does not grow.
static void follow_lives(struct machine *machine, const struct record *record)
{
	void *pid = GINT_TO_POINTER(record->pid), *tid = GINT_TO_POINTER(record->tid);
	GHashTable *living = g_hash_table_lookup(machine->threads, pid);
	if (record->type == PERF_RECORD_COMM || record->type == PERF_RECORD_FORK) {
		if (!living) {
			living = g_hash_table_new(NULL, NULL);
			g_hash_table_insert(machine->threads, pid, living);
		}
		g_hash_table_add(living, tid);
	} else if (record->type == PERF_RECORD_EXIT) {
		g_hash_table_remove(machine->names, tid);
		if (living && g_hash_table_remove(living, tid) && !g_hash_table_size(living)) {
			g_hash_table_remove(machine->threads, pid);
			g_hash_table_remove(machine->spaces, pid);
		}
	}
}

void machine_apply(struct machine *machine, const struct record *record)
{
	if (machine->is_live)
		follow_lives(machine, record);
	if (record->type == PERF_RECORD_MMAP2) {
		apply_mapping(machine, record);
	} else if (record->type == PERF_RECORD_COMM) {
		set_name(machine, record->tid, record->name);
		if (record_is_exec(record))
			g_hash_table_remove(machine->spaces, GINT_TO_POINTER(record->pid));
	} else if (record->type == PERF_RECORD_FORK) {
		set_name(machine, record->tid, machine_thread_name(machine, record->parent.tid));
		if (record_is_new_process(record))
			g_hash_table_insert(
				machine->spaces, GINT_TO_POINTER(record->pid),
				address_space_hold(space_of(machine, record->parent.pid)));
	}
}

const struct mapping *machine_find(struct machine *machine, pid_t pid, uint64_t address)
{
	const struct mapping *next = address_space_next(space_of(machine, pid), address);
	return next && next->start <= address ? next : NULL;
}

// Only code is followed, and a file's data comes after its code.
const char *machine_variable_name(struct machine *machine, pid_t pid, uint64_t address)
{
	const struct address_space *space = space_of(machine, pid);
	const struct mapping *below = NULL;
	for (const struct mapping *at = address_space_next(space, 0); at && at->start <= address;
	     at = address_space_next(space, at->end))
		below = at;
	struct binary *binary = below && below->module ? below->module->binary : NULL;
	if (!binary)
		return NULL;
	return binary_variable_name(binary, binary_code_address(binary, below->file_offset) +
						    (address - below->start));
}

const char *machine_thread_name(const struct machine *machine, pid_t tid)
{
	return tid ? g_hash_table_lookup(machine->names, GINT_TO_POINTER(tid))
		   : text_intern("swapper");
}

void machine_add_build_id(struct machine *machine, struct record *record)
{
	const struct mapping *mapping = machine_find(machine, record->pid, record->mapping.start);
	if (!mapping || !mapping->module || !mapping->module->binary)
		return;
	const uint8_t *id;
	size_t size = binary_build_id(mapping->module->binary, &id);
	record->mapping.build_id_size = MIN(size, BUILD_ID_MOST_BYTES);
	if (size)
		memcpy(record->mapping.build_id, id, record->mapping.build_id_size);
}

static struct error *describe_threads(struct machine *machine, pid_t pid, GHashTable *tids,
				      record_sink *sink, void *context)
{
	g_autoptr(GList) keys = g_hash_table_get_keys(tids);
	for (GList *key = keys; key; key = key->next) {
		pid_t tid = GPOINTER_TO_INT(key->data);
		struct record record = { .type = PERF_RECORD_COMM,
					 .pid = pid,
					 .tid = tid,
					 .name = machine_thread_name(machine, tid) };
		if (record.name)
			TRY(sink(context, &record));
	}
	return NULL;
}

static struct error *describe_space(struct machine *machine, pid_t pid, record_sink *sink,
				    void *context)
{
	const struct address_space *space = space_of(machine, pid);
	for (const struct mapping *mapping = address_space_next(space, 0); mapping;
	     mapping = address_space_next(space, mapping->end)) {
		const struct module *module = mapping->module;
		struct record record = {
			.type = PERF_RECORD_MMAP2,
			.misc = PERF_RECORD_MISC_USER,
			.pid = pid,
			.tid = pid,
			.mapping = { .start = mapping->start,
				     .size = mapping->end - mapping->start,
				     .file_offset = mapping->file_offset,
				     .inode = module ? module_inode(module) : 0,
				     .is_code = true,
				     .path = module ? module->path : "//anon" },
		};
		machine_add_build_id(machine, &record);
		TRY(sink(context, &record));
	}
	return NULL;
}

struct error *machine_describe(struct machine *machine, record_sink *sink, void *context)
{
	GHashTableIter processes;
	g_hash_table_iter_init(&processes, machine->threads);
	for (void *pid, *tids; g_hash_table_iter_next(&processes, &pid, &tids);) {
		TRY(describe_threads(machine, GPOINTER_TO_INT(pid), tids, sink, context));
		TRY(describe_space(machine, GPOINTER_TO_INT(pid), sink, context));
	}
	return NULL;
}
