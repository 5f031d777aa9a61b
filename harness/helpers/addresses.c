// Moves a process's libraries and heap by the amounts that its environment gives. As an audit
// library it runs before the loader has mapped any other, and so before there is a libc.
#include "bench/worker/address_draw.h"

#include <sys/mman.h>
#include <sys/syscall.h>

static long call(long number, long first, long second, long third, long fourth, long fifth)
{
#if defined(__x86_64__)
	register long r10 __asm__("r10") = fourth, r8 __asm__("r8") = fifth, r9 __asm__("r9") = 0;
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
#elif defined(__aarch64__)
	register long x8 __asm__("x8") = number, x0 __asm__("x0") = first,
			 x1 __asm__("x1") = second, x2 __asm__("x2") = third,
			 x3 __asm__("x3") = fourth, x4 __asm__("x4") = fifth, x5 __asm__("x5") = 0;
	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
	return x0;
#else
	return -1;
#endif
}

// Whatever is mapped later lies below the gap. The kernel would align an anonymous one.
static void move_mappings(long bytes)
{
	long fd = call(SYS_memfd_create, (long)ADDRESS_GAP_NAME, 0, 0, 0, 0);
	call(SYS_mmap, 0, bytes + 1, PROT_NONE, MAP_PRIVATE, fd);
	call(SYS_close, fd, 0, 0, 0, 0);
}

// The heap follows the program, whose size differs between the sides.
static void move_heap(long place)
{
	long start = call(SYS_brk, 0, 0, 0, 0, 0),
	     skipped = (place - start) & (ADDRESS_HEAP_RANGE - 1);
	if (call(SYS_brk, start + skipped, 0, 0, 0, 0) == start + skipped)
		call(SYS_munmap, start, skipped, 0, 0, 0);
}

static long next_number(const char **text)
{
	long number = 0;
	for (; **text >= '0' && **text <= '9'; ++*text)
		number = number * 10 + (**text - '0');
	*text += **text == ' ';
	return number;
}

__attribute__((constructor)) static void move(int count, char **arguments, char **environment)
{
	(void)count, (void)arguments;
	for (; *environment; environment++) {
		const char *text = *environment, *name = ADDRESS_VARIABLE "=";
		for (; *name && *name == *text; name++)
			text++;
		if (!*name) {
			move_mappings(next_number(&text));
			move_heap(next_number(&text));
		}
	}
}

// Makes the loader drop this library again, so that it audits nothing.
unsigned la_version(unsigned version);
unsigned la_version(unsigned version)
{
	(void)version;
	return 0;
}
