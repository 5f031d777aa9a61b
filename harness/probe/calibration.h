// How fast this CPU is running right now. On a shared machine that moves by a factor of two, for
// seconds at a time, with what runs on the other half of its core.
#pragma once

// The CPU time of a fixed loop that keeps the whole core busy, of well under a millisecond.
double calibration_read_ns(void);
