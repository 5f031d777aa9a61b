// What a reader must know about a case's verdict.
#pragma once

#include "bench/rounds/gate_case.h"

// Notes the answers, and says whether they differ. They must have been found.
bool caveats_check_answers(const struct gate_case *one, struct case_change *change);

// Adds to the reason of a change that has its figures. The case must be open.
void caveats_add(const struct gate_case *one, struct case_change *change);
