#include "probe/host.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "probe/cgroup.h"
#include "probe/cpu_ticks.h"
#include "probe/pmu.h"
#include "probe/proc_text.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>

#define CPU_FOLDER "/sys/devices/system/cpu"

// A text that gives something away, and what it gives away.
struct sign {
	const char *part, *name;
};

static const char *recognise(const char *text, const struct sign *signs)
{
	for (; text && signs->part; signs++)
		if (strstr(text, signs->part))
			return text_intern(signs->name);
	return NULL;
}

// Takes over `text`.
static const char *intern(char *text)
{
	g_autofree char *printable = text && *text ? text_printable(text) : NULL;
	g_free(text);
	return text_intern(printable);
}

static const char *text_at(const char *root, const char *path)
{
	return intern(file_peek("%s%s", root, path));
}

static double number_at(const char *root, const char *path)
{
	return proc_text_leading_number(text_at(root, path));
}

static bool exists(const char *root, const char *path)
{
	g_autofree char *whole = g_strconcat(root, path, NULL);
	return g_file_test(whole, G_FILE_TEST_EXISTS);
}

static const char *read_cpu_model(const char *cpuinfo)
{
	const char *name = intern(proc_text_value(cpuinfo, "model name"));
	if (name)
		return name;
	// Arm gives only the numbers of the maker and the design.
	g_autofree char *maker = proc_text_value(cpuinfo, "CPU implementer");
	g_autofree char *part = proc_text_value(cpuinfo, "CPU part");
	if (maker && part)
		return intern(g_strdup_printf("implementer %s part %s", maker, part));
	name = intern(proc_text_value(cpuinfo, "uarch"));		// RISC-V
	return name ? name : intern(proc_text_value(cpuinfo, "cpu\t")); // POWER
}

// `list` is like "0-3,8".
static bool cpu_list_has(const char *list, int cpu)
{
	while (list && g_ascii_isdigit(*list)) {
		char *end;
		long first = strtol(list, &end, 10);
		long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
		if (cpu >= first && cpu <= last)
			return true;
		list = *end == ',' ? end + 1 : NULL;
	}
	return false;
}

static void read_cpus(const char *root, struct host *host)
{
	g_autofree char *status = file_peek("%s/proc/self/status", root);
	g_autofree char *allowed = proc_text_value(status, "Cpus_allowed_list");
	g_autoptr(GArray) rows = cpu_ticks_read(root);
	g_autoptr(GPtrArray) governors = g_ptr_array_new();
	cpu_set_t usable = { 0 };
	for (guint i = 0; i < rows->len; i++) {
		int cpu = g_array_index(rows, struct cpu_ticks, i).cpu;
		if (cpu == CPU_TICKS_ALL)
			continue;
		host->cpus_online++;
		// The list may name CPUs that are offline or not even plugged in.
		host->cpus_allowed += cpu_list_has(allowed, cpu);
		if (cpu_list_has(allowed, cpu))
			CPU_SET(cpu, &usable);
		const char *governor = intern(
			file_peek("%s" CPU_FOLDER "/cpu%d/cpufreq/scaling_governor", root, cpu));
		if (governor && !g_ptr_array_find(governors, governor, NULL))
			g_ptr_array_add(governors, (char *)governor);
	}
	host->core_kind = text_intern(pmu_prefer_performance(root, &usable, 1));
	host->frequency_driver = text_at(root, CPU_FOLDER "/cpu0/cpufreq/scaling_driver");
	g_ptr_array_sort(governors, text_compare);
	g_ptr_array_add(governors, NULL);
	host->governor = intern(g_strjoinv(", ", (char **)governors->pdata));
}

static const char *on_or_off(double flag)
{
	return isnan(flag) ? NULL : text_intern(flag > 0 ? "on" : "off");
}

static const char *read_turbo(const char *root)
{
	double refused = number_at(root, CPU_FOLDER "/intel_pstate/no_turbo");
	return on_or_off(isnan(refused) ? number_at(root, CPU_FOLDER "/cpufreq/boost")
					: 1 - refused);
}

static const char *read_smt(const char *root)
{
	double active = number_at(root, CPU_FOLDER "/smt/active");
	const char *siblings = text_at(root, CPU_FOLDER "/cpu0/topology/thread_siblings_list");
	if (isnan(active) && siblings)
		active = strpbrk(siblings, ",-") != NULL;
	return on_or_off(active);
}

static const char *read_power_source(const char *root)
{
	g_autofree char *folder = g_strconcat(root, "/sys/class/power_supply/", NULL);
	g_autoptr(GPtrArray) names = folder_list(folder);
	const char *source = NULL;
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *supply = g_strconcat(folder, names->pdata[i], NULL);
		// A mouse's battery does not power the machine.
		if (!g_strcmp0(text_at(supply, "/scope"), "Device"))
			continue;
		const char *status = text_at(supply, "/status");
		if (g_strcmp0(text_at(supply, "/type"), "Battery") != 0) {
			if (number_at(supply, "/online") > 0)
				return text_intern("mains");
		} else if (!g_strcmp0(status, "Discharging")) {
			source = "battery";
		} else if (!source &&
			   (!g_strcmp0(status, "Charging") || !g_strcmp0(status, "Full"))) {
			source = "mains";
		}
	}
	return text_intern(source);
}

static const char *read_virtualisation(const char *root, const char *cpuinfo)
{
	static const struct sign signs[] = {
		{ "microsoft-standard", "wsl" },
		{ "VMware", "vmware" },
		{ "VirtualBox", "virtualbox" },
		{ "Parallels", "parallels" },
		{ "Apple Virtualization", "apple" },
		{ "xen", "xen" },
		{ "kvm-clock", "kvm" },
		{ "KVM", "kvm" },
		{ "Google Compute Engine", "kvm" },
		{ "QEMU", "qemu" },
		{ "hyperv", "hyper-v" },
		{ "Virtual Machine", "hyper-v" },
		{ NULL, NULL },
	};
	static const char *const sources[] = {
		"/proc/sys/kernel/osrelease",
		"/sys/hypervisor/type",
		"/sys/class/dmi/id/product_name",
		"/sys/devices/system/clocksource/clocksource0/available_clocksource",
		"/sys/class/dmi/id/sys_vendor",
	};
	// Only x86 says for certain whether there is a hypervisor.
	g_autofree char *flags = proc_text_value(cpuinfo, "flags");
	if (flags && !strstr(flags, "hypervisor"))
		return text_intern("none");
	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
		const char *name = recognise(text_at(root, sources[i]), signs);
		if (name)
			return name;
	}
	return flags ? text_intern("unknown hypervisor") : NULL;
}

static const char *read_container(const char *root)
{
	static const struct sign signs[] = {
		{ "/kubepods", "kubernetes" }, { "/libpod-", "podman" }, { "/docker/", "docker" },
		{ "/docker-", "docker" },      { "/lxc", "lxc" },	 { NULL, NULL },
	};
	if (exists(root, "/run/.containerenv"))
		return text_intern("podman");
	if (exists(root, "/.dockerenv"))
		return text_intern("docker");
	if (exists(root, "/run/secrets/kubernetes.io"))
		return text_intern("kubernetes");
	const char *name = text_at(root, "/run/systemd/container");
	if (name)
		return name;
	g_autofree char *groups = file_peek("%s/proc/self/cgroup", root);
	name = recognise(groups, signs);
	if (name)
		return name;
	// Kernel threads are visible only from outside every container.
	bool sees_kernel = !g_strcmp0(text_at(root, "/proc/2/comm"), "kthreadd");
	return sees_kernel ? text_intern("none") : NULL;
}

static const char *read_system(const char *root)
{
	g_autofree char *release = file_peek("%s/etc/os-release", root);
	if (!release)
		release = file_peek("%s/usr/lib/os-release", root);
	g_autofree char *quoted = proc_text_value(release, "PRETTY_NAME");
	return quoted ? intern(g_shell_unquote(quoted, NULL)) : NULL;
}

void host_read(const char *root, struct host *host)
{
	g_autofree char *cpuinfo = file_peek("%s/proc/cpuinfo", root);
	g_autofree char *meminfo = file_peek("%s/proc/meminfo", root);
	struct cgroup_reading cgroup = cgroup_read(root, 0);
	struct utsname names;
	*host = (struct host){
		.cpu_model = read_cpu_model(cpuinfo),
		.architecture = uname(&names) ? NULL : text_intern(names.machine),
		.memory_bytes = proc_text_number(meminfo, "MemTotal") * 1024,
		.kernel = text_at(root, "/proc/sys/kernel/osrelease"),
		.system = read_system(root),
		.turbo = read_turbo(root),
		.smt = read_smt(root),
		.power_source = read_power_source(root),
		.virtualisation = read_virtualisation(root, cpuinfo),
		.container = read_container(root),
		.cpu_limit = cgroup.cpu_limit,
		.memory_limit_bytes = cgroup.memory_limit_bytes,
		.perf_event_paranoid = number_at(root, "/proc/sys/kernel/perf_event_paranoid"),
		.load = { NAN, NAN, NAN, NAN, NAN, NAN },
	};
	read_cpus(root, host);
}

struct host_load host_load_read(const char *root)
{
	g_autoptr(GArray) rows = cpu_ticks_read(root);
	struct cpu_ticks ticks = cpu_ticks_find(rows, CPU_TICKS_ALL);
	struct cgroup_reading cgroup = cgroup_read(root, 0);
	return (struct host_load){
		.elapsed_ns = (double)clock_now_ns(),
		.total_ticks = ticks.total,
		.steal_ticks = ticks.steal,
		.busy_ticks = ticks.user + ticks.system,
		.throttled_periods = cgroup.throttled_periods,
		.throttled_ns = cgroup.throttled_ns,
	};
}

static double idle_ticks(struct host_load load)
{
	return load.total_ticks - load.busy_ticks -
	       (isnan(load.steal_ticks) ? 0 : load.steal_ticks);
}

struct host_load host_load_between(struct host_load before, struct host_load after)
{
	double busy = cpu_ticks_growth(before.busy_ticks, after.busy_ticks);
	double steal = cpu_ticks_growth(before.steal_ticks, after.steal_ticks);
	double idle = cpu_ticks_growth(idle_ticks(before), idle_ticks(after));
	return (struct host_load){
		.elapsed_ns = cpu_ticks_growth(before.elapsed_ns, after.elapsed_ns),
		// Summed from its parts, so that one going backwards puts no share above 100%.
		.total_ticks = busy + idle + (isnan(steal) ? 0 : steal),
		.steal_ticks = steal,
		.busy_ticks = busy,
		.throttled_periods =
			cpu_ticks_growth(before.throttled_periods, after.throttled_periods),
		.throttled_ns = cpu_ticks_growth(before.throttled_ns, after.throttled_ns),
	};
}
