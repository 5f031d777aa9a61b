// The source lines of an assembly, from its portable PDB (PortablePdb-Metadata.md in
// dotnet/runtime, and ECMA-335, II.24).
#pragma once

#include "base/scoped.h"

#include <stdint.h>

struct pdb;

// The PDB that is embedded in the assembly, or lies beside it, or where the compiler wrote it. NULL
// if there is none of the same build. Any bytes are accepted.
struct pdb *pdb_open(const char *assembly_path);
void pdb_close(struct pdb *pdb); // Accepts NULL.

struct sequence_point {
	uint32_t il_offset, line;
	const char *file; // interned
};

// A method's, by its token, in order. The PDB owns them.
const GArray *pdb_sequence_points(struct pdb *pdb, uint32_t token);
