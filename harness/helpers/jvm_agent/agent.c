// Loaded into a JVM that is sampled. It writes a JIT dump and the notes that go with it, or else
// notes of sampled allocations.
#include "base/clock.h"
#include "helpers/jvm_agent/methods.h"
#include "runtime/jit_dump_format.h"

#include <elf.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_FRAMES 256
#ifdef __x86_64__
#define MACHINE EM_X86_64
#else
#define MACHINE EM_AARCH64
#endif

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *notes, *dump;
static double sampling_bytes;

// A row is put together apart, since it may need rows before it for the names in it.
struct row {
	FILE *out;
	char *text;
	size_t size;
};

static FILE *begin_row(struct row *row)
{
	row->out = open_memstream(&row->text, &row->size);
	if (row->out)
		pthread_mutex_lock(&lock);
	return row->out;
}

static void end_row(struct row *row)
{
	fclose(row->out);
	fprintf(notes, "%s\n", row->text);
	fflush(notes);
	pthread_mutex_unlock(&lock);
	free(row->text);
}

static void write_load(const char *name, const char *code, size_t size, uint64_t time_ns)
{
	static uint64_t count;
	struct jit_load load = {
		getpid(), gettid(), (uintptr_t)code, (uintptr_t)code, size, count++
	};
	struct jit_record_header header = { JIT_RECORD_LOAD,
					    sizeof header + sizeof load + strlen(name) + 1 + size,
					    time_ns };
	fwrite(&header, sizeof header, 1, dump);
	fwrite(&load, sizeof load, 1, dump);
	fwrite(name, strlen(name) + 1, 1, dump);
	fwrite(code, size, 1, dump);
	fflush(dump);
}

static void write_places(jvmti_env env, FILE *out, const char *code,
			 const struct jvmti_compile_record *record)
{
	const char *start = code;
	for (const struct jvmti_place *place = record->places;
	     place < record->places + record->count; start = place++->end) {
		fprintf(out, " %td=", start - code);
		for (int32_t i = place->depth; i--;) {
			methods_write_frame(out, methods_find(env, notes, place->methods[i]),
					    place->locations[i]);
			fputs(i ? "," : "", out);
		}
	}
	fprintf(out, " %td=", start - code);
}

static void on_compiled(jvmti_env env, java_method id, int32_t size, const char *code,
			__attribute__((unused)) int32_t map_length,
			__attribute__((unused)) const void *map,
			const struct jvmti_compile_record *record)
{
	struct row row;
	if (!begin_row(&row))
		return;
	uint64_t time_ns = clock_now_ns();
	const struct known_method *method = methods_find(env, notes, id);
	if (method)
		write_load(method->name, code, size, time_ns);
	fprintf(row.out, "code %lu %lu", (uintptr_t)code, time_ns);
	for (; record; record = record->next)
		if (record->kind == JVMTI_RECORD_OF_PLACES)
			write_places(env, row.out, code, record);
	end_row(&row);
}

static void on_allocated(jvmti_env env, __attribute__((unused)) void *jni, void *thread,
			 __attribute__((unused)) void *object, java_class type, int64_t size)
{
	uint64_t time_ns = clock_now_ns();
	struct jvmti_frame frames[MOST_FRAMES];
	int32_t depth = 0;
	JVMTI_CALL(env, JVMTI_STACK_TRACE,
		   (jvmti_env, void *, int32_t, int32_t, struct jvmti_frame *, int32_t *), thread,
		   0, MOST_FRAMES, frames, &depth);
	struct row row;
	if (!begin_row(&row))
		return;
	// Each byte has the same chance to be the one that is sampled.
	fprintf(row.out, "allocation %lu %d %.0f %u ", time_ns, gettid(),
		(double)size / -expm1((double)-size / sampling_bytes),
		methods_type_number(env, notes, type));
	for (int32_t i = 0; i < depth; i++) {
		fputs(i ? "," : "", row.out);
		methods_write_frame(row.out, methods_find(env, notes, frames[i].method),
				    frames[i].location);
	}
	end_row(&row);
}

static FILE *create(const char *ending)
{
	char path[PATH_MAX];
	const char *folder = getenv("HOT_PATH_MAPS");
	if (!folder ||
	    snprintf(path, sizeof path, "%s/jit-%d.%s", folder, getpid(), ending) >= PATH_MAX)
		return NULL;
	return fopen(path, "w+e");
}

static FILE *create_dump(void)
{
	FILE *file = create("dump");
	struct jit_file_header header = { JIT_DUMP_MAGIC, 1, sizeof header, MACHINE, 0, getpid(),
					  clock_now_ns(), 0 };
	// `perf inject` finds a dump by this mapping.
	if (file && fwrite(&header, sizeof header, 1, file) && !fflush(file))
		(void)!mmap(NULL, sizeof header, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file),
			    0);
	return file;
}

int32_t Agent_OnLoad(java_vm vm, char *options, void *reserved);

// Where the JVM refuses something, the program runs on with no notes.
__attribute__((visibility("default"))) int32_t Agent_OnLoad(java_vm vm,
							    __attribute__((unused)) char *options,
							    __attribute__((unused)) void *reserved)
{
	const char *interval = getenv("HOT_PATH_SAMPLE_BYTES");
	jvmti_env env;
	if (notes ||
	    ((int (*)(java_vm, jvmti_env *, int32_t))(*vm)[JAVA_VM_GET_ENV])(vm, &env,
									     JVMTI_VERSION_1_2) ||
	    !(notes = create("notes")) || (!interval && !(dump = create_dump())))
		return 0;
	int event = interval ? JVMTI_SAMPLED_OBJECT_ALLOC : JVMTI_COMPILED_METHOD_LOAD;
	uint64_t capabilities[2] = { JVMTI_CAN_GET_SOURCE_FILE_NAME | JVMTI_CAN_GET_LINE_NUMBERS |
				     (interval ? JVMTI_CAN_SAMPLE_ALLOCATIONS
					       : JVMTI_CAN_REPORT_COMPILED_METHODS) };
	void *callbacks[JVMTI_SAMPLED_OBJECT_ALLOC - JVMTI_FIRST_EVENT + 1] = { 0 };
	callbacks[event - JVMTI_FIRST_EVENT] =
		interval ? (void *)on_allocated : (void *)on_compiled;
	if (JVMTI_CALL(env, JVMTI_ADD_CAPABILITIES, (jvmti_env, void *), capabilities))
		return 0;
	sampling_bytes = interval ? strtod(interval, NULL) : 0;
	if (interval)
		JVMTI_CALL(env, JVMTI_SET_SAMPLING_INTERVAL, (jvmti_env, int32_t),
			   (int32_t)sampling_bytes);
	JVMTI_CALL(env, JVMTI_SET_CALLBACKS, (jvmti_env, void *, int32_t), callbacks,
		   sizeof callbacks);
	JVMTI_CALL(env, JVMTI_SET_EVENT_MODE, (jvmti_env, int, int, void *, ...), 1, event, NULL);
	return 0;
}
