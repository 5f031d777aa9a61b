// Cost that one function's stacks show, but that belongs to another.
#pragma once

#include "stats/blame.h"

// Shares what a collector's own threads gained among the functions that allocate more.
void transfers_charge_collector(struct attribution *attribution, const struct criteria *criteria,
				const struct code_facts *facts);

// Where one name gained what another lost in the same code, adds corrections that cancel both.
void transfers_cancel_moves(struct attribution *attribution, const struct criteria *criteria);
