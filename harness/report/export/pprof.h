// A profile in pprof's format (proto/profile.proto in google/pprof), gzipped.
#pragma once

#include "report/text/subject.h"

void pprof_write(GString *out, const struct subject *subject);
