// The table of where a profile's waits or allocations come from.
#pragma once

#include "report/profile/profile_tables.h"
#include "report/text/table.h"

struct site_table {
	char *heading;
	struct table *table; // its last column is the function
	GArray *sites;	     // of struct site; the first are the table's rows
	guint shown;
	struct profile *view; // that they point into, unless that is the subject's
};

// In a worker's wall profile, the loop's thread alone adds up to the time of an iteration, so the
// others have a table of their own. NULL if there is no such table.
struct site_table *site_table_new(const struct subject *subject, bool is_loop,
				  struct extent extent);
void site_table_free(struct site_table *table); // Accepts NULL.
DEFINE_SCOPED(site_table, site_table_free)
