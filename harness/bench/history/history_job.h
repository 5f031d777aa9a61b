// From a folder of saved results to the steps in it.
#pragma once

#include "model/history.h"

// Fills in a new history from its folder. It is an error if no file there is a saved result, if
// one is damaged, or if none has the metric.
struct error *history_job_run(struct history *history);
