// Work that needs the CPU, the shared cache or the memory's bandwidth. With -DEXTRA=10, a case
// whose role is "slower" takes another step in 10 of every 100 iterations.
#include <hot_path.h>

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef EXTRA
#define EXTRA 0
#endif

#define MB ((size_t)1 << 20)
#define BLOCK ((size_t)64 << 10)

static uint32_t *memory;
static size_t size;
static uint64_t state = 1;

static void compute(void)
{
	for (int i = 0; i < 2000; i++) {
		state = state * state + 5;
		HP_HIDE(state);
	}
}

static void chase(void)
{
	for (int i = 0; i < 200; i++)
		state = memory[state];
}

static void copy(void)
{
	state = (state / BLOCK + 1) * BLOCK % (size / 2);
	memcpy((char *)memory + size / 2 + state, (char *)memory + state, BLOCK);
}

// Looks keys up in an open-addressed table, in which one slot in four is empty.
static void table(void)
{
	size_t mask = size / sizeof *memory - 1;
	for (int i = 0; i < 200; i++) {
		state = state * 6364136223846793005U + 1442695040888963407U;
		uint32_t key = state >> 32;
		size_t slot = key & mask;
		while (memory[slot] > mask / 4 && memory[slot] != key)
			slot = (slot + 1) & mask;
		HP_KEEP(slot);
	}
}

// The words are a full-period congruential sequence, so a chase visits every one.
static void fill(size_t megabytes)
{
	size = megabytes * MB;
	memory = size ? malloc(size) : NULL;
	size_t words = size / sizeof *memory;
	for (size_t i = 0; i < words; i++)
		memory[i] = (i * 1664525 + 1013904223) & (words - 1);
}

HP_OPERATION(work, c)
{
	static const struct {
		const char *name;
		void (*step)(void);
		size_t megabytes;
	} kinds[] = { { "compute", compute, 0 },
		      { "chase", chase, 8 },
		      { "table", table, 32 },
		      { "copy", copy, 64 } };
	const char *role = hp_string(c, "role");
	const char *name = strstr(role, "hungry") ? "copy" : hp_string(c, "kind");
	size_t kind = 0;
	while (kind + 1 < sizeof kinds / sizeof *kinds && strcmp(kinds[kind].name, name) != 0)
		kind++;
	fill(kinds[kind].megabytes);
	int percent = 100 + (strcmp(role, "slower") == 0) * EXTRA, owed = 0;
	HP_MEASURE(c) {
		for (owed += percent; owed >= 100; owed -= 100)
			kinds[kind].step();
	}
	HP_KEEP(state);
}

HP_MAIN()
