// Adds the frames of one sample to a profile, from the places of its chain.
#pragma once

#include "model/profile.h"
#include "runtime/runtime.h"
#include "trace/symbols/generated.h"
#include "trace/symbols/module_set.h"

enum place_kind {
	PLACE_UNKNOWN,
	PLACE_UNNAMED, // mapped, with no file and no name
	PLACE_MODULE,
	PLACE_GENERATED,
	PLACE_LABEL,
	PLACE_RUNTIME, // nameless code of a runtime whose notes say what it was doing
	PLACE_NOTED,   // an interpreted frame: the innermost of the noted stack whose number is the
		       // offset
};

// Where an entry of a chain lies.
struct place {
	enum place_kind kind;
	enum label_kind label;
	enum heap_work work; // of the runtime
	struct module *module;
	struct generated *generated;
	const struct jit_code *code;
	uint64_t offset; // in the module or the code
	uint64_t address;
};

// A stack, once a place has been added below its parent.
struct step {
	uint32_t node;
	uint32_t function; // the place's real one
	size_t name_bytes; // of the frames that the place added
	bool unnamed;	   // its innermost function
	bool whole;	   // it starts where its thread did
};

struct step stack_frames_add(struct profile *profile, struct module_set *modules, struct step above,
			     const struct place *place);
