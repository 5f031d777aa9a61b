// The source of seeds/elf/program, which is small because it has no libc:
//   cc -O2 -g -fdebug-prefix-map=$PWD=/src -nostdlib -static -Wl,-e,run,--build-id,--eh-frame-hdr
//      -Wl,-z,noseparate-code program.c -o seeds/elf/program
// It ends in a trap.

void run(void);

static volatile unsigned long sum;
static const char digits[] = "31415926";

static inline void step(unsigned long i)
{
	sum += digits[i % sizeof digits];
}

__attribute__((noinline)) static void spin(unsigned long count)
{
	for (unsigned long i = 0; i < count; i++)
		step(i);
}

// Its stack is realigned, so its frame needs DWARF expressions.
__attribute__((noinline)) static void descend(int depth)
{
	_Alignas(32) volatile char aligned[8] = { 1 };
	volatile char sized[depth + 1];
	sized[depth] = aligned[0];
	if (depth)
		descend(depth - 1);
	spin(1000000UL * sized[depth]);
	sum++;
}

void run(void)
{
	descend(2);
	__builtin_trap();
}
