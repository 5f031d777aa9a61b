// Costs that come late, rarely, or more and more.
#include "corpus.h"

#include <sys/mman.h>

static void flush_added(uint64_t i)
{
	serve(2000);
	if (HEAD && i % 13000 == 12999)
		tidy(4000000);
}

static void rare_flush_added(uint64_t i)
{
	serve(2000);
	if (HEAD && i % 70000 == 69999)
		tidy(50000000);
}

static void flush_removed(uint64_t i)
{
	serve(2000);
	if (!HEAD && i % 30000 == 29999)
		tidy(12000000);
}

static void flush_unchanged(uint64_t i)
{
	serve(2000);
	if (i % 17000 == 16999)
		tidy(10000000);
}

static void flush_batched(uint64_t i)
{
	serve(2000);
	if (!HEAD)
		tidy(400);
	else if (i % 10000 == 9999)
		tidy(4000000);
}

// The start says faster, and the horizon slower.
static void work_deferred(uint64_t i)
{
	serve(HEAD ? 1700 : 2000);
	if (HEAD && i % 25000 == 24999)
		tidy(15000000);
}

static void late_cliff(uint64_t i)
{
	serve(2000);
	if (HEAD && i > 100000)
		tidy(600);
}

static void slow_start(uint64_t i)
{
	serve(2000);
	if (HEAD && i < 8000)
		tidy(400);
}

static void list_grows(uint64_t i)
{
	serve(2000);
	tidy(HEAD ? i / 400 : 0);
}

static void growth_removed(uint64_t i)
{
	serve(2000);
	tidy(HEAD ? 0 : i / 300);
}

static void pages_leak(uint64_t i)
{
	serve(2000);
	if (HEAD && i % 10 == 0)
		*(volatile char *)mmap(NULL, 4096, PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

const struct change late_changes[] = {
	{ "flush-added", flush_added, NULL },	  { "rare-flush-added", rare_flush_added, NULL },
	{ "flush-removed", flush_removed, NULL }, { "flush-unchanged", flush_unchanged, NULL },
	{ "flush-batched", flush_batched, NULL }, { "work-deferred", work_deferred, NULL },
	{ "late-cliff", late_cliff, NULL },	  { "slow-start", slow_start, NULL },
	{ "list-grows", list_grows, NULL },	  { "growth-removed", growth_removed, NULL },
	{ "pages-leak", pages_leak, NULL },	  { 0 },
};
