#include "report/text/host_text.h"

#include "base/quantity.h"
#include "base/text.h"
#include "model/measurement.h"

#include <math.h>

static void write_text(GString *out, const char *label, const char *text)
{
	g_autofree char *printable = text_printable(text ? text : "unknown");
	g_string_append_printf(out, "  %-21s%s\n", label, printable);
}

static void write_figure(GString *out, const char *label, double figure,
			 struct quantity_text (*format)(double))
{
	struct quantity_text text = format(isinf(figure) ? NAN : figure);
	write_text(out, label, isnan(figure) ? NULL : isinf(figure) ? "none" : text.text);
}

static struct quantity_text format_cpus(double cpus)
{
	char number[G_ASCII_DTOSTR_BUF_SIZE];
	struct quantity_text text;
	g_snprintf(text.text, sizeof text.text, "%s CPU%s",
		   g_ascii_formatd(number, sizeof number, "%.4g", cpus), cpus == 1 ? "" : "s");
	return text;
}

static void write_load(GString *out, const struct host_load *load)
{
	// A run shorter than a tick has no shares.
	double total = load->total_ticks > 0 ? load->total_ticks : NAN;
	g_string_append(out, "\nDuring the run\n");
	write_figure(out, "elapsed", load->elapsed_ns, quantity_duration);
	write_figure(out, "ticks, all CPUs", load->total_ticks, quantity_count);
	write_figure(out, "busy share", load->busy_ticks / total, quantity_percent);
	write_figure(out, "steal ticks", load->steal_ticks, quantity_count);
	write_figure(out, "steal share", load->steal_ticks / total, quantity_percent);
	write_figure(out, "throttled periods", load->throttled_periods, quantity_count);
	write_figure(out, "throttled time", load->throttled_ns, quantity_duration);
}

void host_text_write(GString *out, const struct host *host)
{
	g_string_append(out, "Host\n");
	write_text(out, "CPU", host->cpu_model);
	write_text(out, "architecture", host->architecture);
	write_figure(out, "CPUs online", host->cpus_online ? (double)host->cpus_online : NAN,
		     quantity_count);
	write_figure(out, "CPUs allowed", host->cpus_allowed ? (double)host->cpus_allowed : NAN,
		     quantity_count);
	write_figure(out, "memory", host->memory_bytes, quantity_size);
	write_text(out, "kernel", host->kernel);
	write_text(out, "system", host->system);
	write_text(out, "governor", host->governor);
	if (host->core_kind)
		write_text(out, "pinned to", host->core_kind);
	write_text(out, "turbo", host->turbo);
	write_text(out, "SMT", host->smt);
	write_text(out, "power source", host->power_source);
	write_text(out, "virtualisation", host->virtualisation);
	write_text(out, "container", host->container);
	write_figure(out, "cgroup CPU limit", host->cpu_limit, format_cpus);
	write_figure(out, "cgroup memory limit", host->memory_limit_bytes, quantity_size);
	write_figure(out, "perf_event_paranoid", host->perf_event_paranoid, quantity_count);
	write_load(out, &host->load);
}

void host_text_cpus_seen(GString *out, const GPtrArray *measurements)
{
	int fewest = G_MAXINT, most = 0;
	for (guint i = 0; i < measurements->len; i++) {
		const struct measurement *one = measurements->pdata[i];
		if (one && one->cpus_seen) {
			fewest = MIN(fewest, one->cpus_seen);
			most = MAX(most, one->cpus_seen);
		}
	}
	if (fewest < most)
		g_string_append_printf(out, "The programs saw from %d to %d CPUs.\n", fewest, most);
	else if (most)
		g_string_append_printf(out, "The programs saw %d CPU%s.\n", most,
				       most > 1 ? "s" : "");
}
