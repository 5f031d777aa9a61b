// The "shard" object of a result or a comparison.
#pragma once

#include "store/field.h"

extern const struct field_type field_shard; // struct shard; a whole matrix is null
