// The instructions of one function, from the document that trace/assembly.h writes.
#pragma once

#include "base/error.h"
#include "report/text/subject.h"

#include <jansson.h>

// The list of the document's functions that a name means. The caller owns it.
struct error *assembly_text_find(const json_t *assembly, const char *name, json_t **functions);

// `sources` is as store/sources.h has it.
void assembly_text_write(GString *out, const struct subject *subject, const json_t *assembly,
			 const json_t *functions, const json_t *sources);
