// flamegraph.svg: a picture that needs no script and refers to nothing outside itself.
#pragma once

#include "report/text/subject.h"

void flamegraph_write(GString *out, const struct subject *subject);
