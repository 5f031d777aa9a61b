#include "report/text/subject.h"

#include "base/file.h"

#include <string.h>

double subject_per_op(const struct subject *subject, uint64_t weight)
{
	const struct sampling *sampling = &subject->measurement->sampling;
	double share = (double)weight / (double)subject->profile->weight;
	if (subject->profile->kind == PROFILE_CPU)
		return share * measurement_sampled_ns_per_op(subject->measurement);
	// Where the total is exact, samples need only give shares of it.
	return (isnan(sampling->allocated_bytes) ? (double)weight
						 : share * sampling->allocated_bytes) /
	       sampling->iterations;
}

const char *subject_unit(const struct subject *subject)
{
	return subject->profile->kind == PROFILE_ALLOCATIONS ? "bytes" : "ns";
}

const char *subject_noun(const struct subject *subject)
{
	static const char *const nouns[PROFILE_KINDS] = { "samples", "time", "allocated bytes" };
	return nouns[subject->profile->kind];
}

char *subject_place(const struct subject *subject, const char *file, uint32_t line)
{
	g_autofree char *plain =
		g_path_is_absolute(file) ? g_canonicalize_filename(file, NULL) : g_strdup(file);
	const char *rest = subject->source_root ? path_below(plain, subject->source_root) : NULL;
	return line ? g_strdup_printf("%s:%u", rest ?: plain, line) : g_strdup(rest ?: plain);
}

struct quantity_text subject_total(const struct subject *subject)
{
	const struct sampling *sampling = &subject->measurement->sampling;
	if (!strcmp(sampling->total_unit, "nanoseconds"))
		return quantity_duration(sampling->total);
	if (!strcmp(sampling->total_unit, "bytes"))
		return quantity_size(sampling->total);
	return fmod(sampling->total, 1) ? quantity_number(sampling->total)
					: quantity_count(sampling->total);
}

struct subject subject_spelled_out(const struct subject *subject)
{
	struct subject copy = *subject;
	copy.profile = subject->shortened ?: subject->profile;
	return copy;
}
