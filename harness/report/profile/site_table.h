// The table of where a profile's waits or allocations come from.
#pragma once

#include "report/profile/profile_tables.h"

// The profile must have some weight.
void site_table_write(GString *out, const struct subject *subject, struct extent extent);
