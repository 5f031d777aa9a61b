// A .NET assembly and its PDB: the input is the first, a mark, and the second.
#include "support.h"

#include "runtime/dotnet/pdb.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char mark[] = "THE PDB:";
	const uint8_t *second = memmem(data, size, mark, strlen(mark));
	size_t first_size = second ? (size_t)(second - data) : size;
	fuzz_write("a.pdb", second ? second + strlen(mark) : NULL,
		   second ? size - first_size - strlen(mark) : 0);
	struct pdb *pdb = pdb_open(fuzz_write("a.dll", data, first_size));
	for (uint32_t row = 0; pdb && row < 12; row++)
		fuzz_require(pdb_sequence_points(pdb, 0x06000000 | row)->len <= 1 << 28);
	pdb_close(pdb);
	return 0;
}
