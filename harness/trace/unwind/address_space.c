// A treap (Seidel and Aragon, 1996) whose changes copy one path and share the rest. With a copy of
// the whole for each process, memory would grow as forks times mappings.
#include "trace/unwind/address_space.h"

#include <glib.h>

struct address_space {
	struct mapping mapping;
	struct address_space *lower, *higher;
	uint32_t priority; // random, and no lower than those of the nodes below
	uint32_t holders;
};

struct address_space *address_space_hold(struct address_space *space)
{
	if (space)
		space->holders++;
	return space;
}

void address_space_release(struct address_space *space)
{
	if (!space || --space->holders)
		return;
	address_space_release(space->lower);
	address_space_release(space->higher);
	g_free(space);
}

// Takes over the two branches.
static struct address_space *copy_with(const struct address_space *node,
				       struct address_space *lower, struct address_space *higher)
{
	struct address_space copy = { node->mapping, lower, higher, node->priority, 1 };
	return g_memdup2(&copy, sizeof copy);
}

static struct address_space *part_below(struct address_space *space, uint64_t address)
{
	if (!space)
		return NULL;
	if (space->mapping.start >= address)
		return part_below(space->lower, address);
	struct address_space *part = copy_with(space, address_space_hold(space->lower),
					       part_below(space->higher, address));
	part->mapping.end = MIN(part->mapping.end, address);
	return part;
}

static struct address_space *part_from(struct address_space *space, uint64_t address)
{
	if (!space)
		return NULL;
	if (space->mapping.end <= address)
		return part_from(space->higher, address);
	struct address_space *part = copy_with(space, part_from(space->lower, address),
					       address_space_hold(space->higher));
	uint64_t start = MAX(part->mapping.start, address);
	part->mapping.file_offset = mapping_offset(&part->mapping, start);
	part->mapping.start = start;
	return part;
}

// Takes over both, and changes them along the edges that face each other. Those are fresh copies.
static struct address_space *join(struct address_space *lower, struct address_space *higher)
{
	if (!lower || !higher)
		return lower ? lower : higher;
	if (lower->priority > higher->priority) {
		lower->higher = join(lower->higher, higher);
		return lower;
	}
	higher->lower = join(lower, higher->lower);
	return higher;
}

struct address_space *address_space_with(struct address_space *space, struct mapping added)
{
	struct address_space node = { .mapping = added, .priority = g_random_int() };
	return join(join(part_below(space, added.start), copy_with(&node, NULL, NULL)),
		    part_from(space, added.end));
}

const struct mapping *address_space_next(const struct address_space *space, uint64_t address)
{
	const struct mapping *next = NULL;
	while (space) {
		if (space->mapping.end <= address) {
			space = space->higher;
			continue;
		}
		next = &space->mapping;
		space = next->start > address ? space->lower : NULL;
	}
	return next;
}
