// The little of the JVM Tool Interface that the agent uses, so that it builds with no JDK. The
// numbers are those of the specification, which keeps them for good.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define JVMTI_VERSION_1_2 0x30010200

// Both are pointers to a table of functions.
typedef void **const *java_vm;
typedef void **const *jvmti_env;
typedef void *java_method, *java_class;

enum jvmti_function {
	JVMTI_SET_EVENT_MODE = 2,
	JVMTI_DEALLOCATE = 47,
	JVMTI_CLASS_SIGNATURE = 48,
	JVMTI_SOURCE_FILE_NAME = 50,
	JVMTI_METHOD_NAME = 64,
	JVMTI_METHOD_CLASS = 65,
	JVMTI_LINE_NUMBERS = 70,
	JVMTI_STACK_TRACE = 104,
	JVMTI_SET_CALLBACKS = 122,
	JVMTI_ADD_CAPABILITIES = 142,
	JVMTI_SET_SAMPLING_INTERVAL = 156,
};

// Gives 0 for success. The arguments must have the function's own types.
#define JVMTI_CALL(env, function, types, ...)                                                      \
	(((int(*) types)(*(env))[(function)-1])(env, __VA_ARGS__))
#define JAVA_VM_GET_ENV 6

enum jvmti_event {
	JVMTI_FIRST_EVENT = 50,
	JVMTI_COMPILED_METHOD_LOAD = 68,
	JVMTI_SAMPLED_OBJECT_ALLOC = 86,
};

#define JVMTI_CAN_GET_SOURCE_FILE_NAME (1ULL << 11)
#define JVMTI_CAN_GET_LINE_NUMBERS (1ULL << 12)
#define JVMTI_CAN_REPORT_COMPILED_METHODS (1ULL << 27)
#define JVMTI_CAN_SAMPLE_ALLOCATIONS (1ULL << 43)

struct jvmti_line {
	int64_t location;
	int32_t number;
};

struct jvmti_frame {
	java_method method;
	int64_t location;
};

// HotSpot's extension: the methods that are active in the code up to each address.
struct jvmti_place {
	const char *end;
	int32_t depth;
	const java_method *methods; // the innermost first
	const int32_t *locations;
};

#define JVMTI_RECORD_OF_PLACES 2

struct jvmti_compile_record {
	int32_t kind, major_version, minor_version;
	const struct jvmti_compile_record *next;
	int32_t count;
	const struct jvmti_place *places;
};
