// The code under test.
#include <chrono>

#define EXTRA_US 0

namespace
{
inline __attribute__((always_inline)) void count_to(long end)
{
	for (long i = 0; i < end; i++)
		__asm__ __volatile__("");
}

inline __attribute__((always_inline)) void spin_us(long us)
{
	auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(us);
	while (std::chrono::steady_clock::now() < until)
		count_to(100);
}

__attribute__((noinline)) void planted(long us)
{
	for (long i = 0; i < us * 2000; i++)
		__asm__ __volatile__("");
}
} // namespace

void prepare(long us)
{
	spin_us(us + 1);
}

void work(long us)
{
	spin_us(us);
	planted(EXTRA_US);
}
