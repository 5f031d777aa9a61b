#include "support.h"

#include "probe/cgroup.h"
#include "probe/cpu_ticks.h"
#include "probe/host.h"
#include "report/text/host_text.h"

#include <math.h>
#include <sched.h>
#include <string.h>
#include <sys/utsname.h>

#define CPU "sys/devices/system/cpu/"
#define V2_MOUNT "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"

static struct host_load load_from(const char *stat)
{
	const char *root = support_folder();
	support_write(root, "proc/stat", stat);
	return host_load_read(root);
}

static void guest_time_is_not_counted_twice(G_GNUC_UNUSED void **state)
{
	struct host_load load = load_from("cpu  100 10 20 500 30 1 2 7 90 5\nintr 5 4\n");
	assert_near(load.total_ticks, 670, 0);
	assert_near(load.busy_ticks, 133, 0);
	assert_near(load.steal_ticks, 7, 0);
}

static void an_old_kernel_has_unknown_steal(G_GNUC_UNUSED void **state)
{
	struct host_load load = host_load_between(load_from("cpu  1 2 3 4 5 6 7\n"),
						  load_from("cpu  11 2 3 24 5 6 7\n"));
	assert_true(isnan(load.steal_ticks));
	assert_near(load.total_ticks, 30, 0);
	assert_near(load_from("cpu  1 2 3 4\n").total_ticks, 10, 0);
	assert_true(isnan(load_from("cpu  1 x\n").total_ticks));
}

static void counters_going_backwards_count_as_zero(G_GNUC_UNUSED void **state)
{
	struct host_load load = host_load_between(load_from("cpu  100 0 0 500 90 0 0 50\n"),
						  load_from("cpu  140 0 0 500 10 0 0 20\n"));
	assert_near(load.steal_ticks, 0, 0);
	assert_near(load.busy_ticks, 40, 0);
	assert_near(load.total_ticks, 40, 0);
}

static void a_cpu_that_went_offline_has_no_figures(G_GNUC_UNUSED void **state)
{
	const char *root = support_folder();
	support_write(root, "proc/stat",
		      "cpu  6 0 0 3\ncpu0 1 0 0 1\ncpu1 2 0 0 1\ncpu12 3 0 0 1\n");
	g_autoptr(GArray) before = cpu_ticks_read(root);
	support_write(root, "proc/stat", "cpu  11 0 0 3\ncpu0 1 0 0 1\ncpu12 8 0 0 1\n");
	g_autoptr(GArray) after = cpu_ticks_read(root);
	assert_true(isnan(
		cpu_ticks_between(cpu_ticks_find(before, 1), cpu_ticks_find(after, 1)).total));
	assert_near(cpu_ticks_between(cpu_ticks_find(before, 12), cpu_ticks_find(after, 12)).user,
		    5, 0);
}

static void iowait_that_falls_takes_nothing_from_idle_time(G_GNUC_UNUSED void **state)
{
	const char *root = support_folder();
	support_write(root, "proc/stat", "cpu  100 0 0 1000 500 0 0 0\n");
	g_autoptr(GArray) before = cpu_ticks_read(root);
	support_write(root, "proc/stat", "cpu  105 0 0 1095 300 0 0 0\n");
	g_autoptr(GArray) after = cpu_ticks_read(root);
	struct cpu_ticks ticks = cpu_ticks_between(cpu_ticks_find(before, CPU_TICKS_ALL),
						   cpu_ticks_find(after, CPU_TICKS_ALL));
	assert_near(ticks.user / ticks.total, 0.05, 1e-9);
}

static void the_tightest_limit_above_a_process_applies(G_GNUC_UNUSED void **state)
{
	const char *root = support_folder();
	support_write(root, "proc/self/mountinfo", V2_MOUNT);
	support_write(root, "proc/42/cgroup", "0::/pod/app\n");
	support_write(root, "sys/fs/cgroup/pod/cpu.max", "50000 100000\n");
	support_write(root, "sys/fs/cgroup/pod/memory.max", "max\n");
	support_write(root, "sys/fs/cgroup/pod/cpu.stat", "nr_throttled 4\nthrottled_usec 1500\n");
	support_write(root, "sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
	support_write(root, "sys/fs/cgroup/pod/app/memory.max", "4096\n");
	support_write(root, "sys/fs/cgroup/pod/app/cpu.stat", "nr_throttled 0\nthrottled_usec 0\n");
	struct cgroup_reading reading = cgroup_read(root, 42);
	assert_near(reading.cpu_limit, 0.5, 0);
	assert_near(reading.memory_limit_bytes, 4096, 0);
	assert_near(reading.throttled_periods, 4, 0);
	assert_near(reading.throttled_ns, 1.5e6, 0);
	assert_true(isnan(cgroup_read(root, 43).cpu_limit));
}

static void version_1_wins_where_both_are_mounted(G_GNUC_UNUSED void **state)
{
	const char *root = support_folder();
	support_write(root, "proc/self/mountinfo",
		      V2_MOUNT
		      "31 23 0:27 /docker/ab /cg/set rw - cgroup cgroup rw,cpuset\n"
		      "32 23 0:28 /docker/ab /cg/c\\040pu rw - cgroup cgroup rw,cpu,cpuacct\n"
		      "33 23 0:29 /docker/ab /cg/memory rw - cgroup cgroup rw,memory\n");
	support_write(root, "proc/self/cgroup",
		      "5:cpuset:/\n4:cpu,cpuacct:/docker/ab\n3:memory:/docker/ab\n0::/\n");
	support_write(root, "sys/fs/cgroup/cpu.stat", "usage_usec 5\n");
	support_write(root, "cg/c pu/cpu.cfs_quota_us", "250000\n");
	support_write(root, "cg/c pu/cpu.cfs_period_us", "100000\n");
	support_write(root, "cg/c pu/cpu.stat",
		      "nr_periods 9\nnr_throttled 2\nthrottled_time 77\n");
	support_write(root, "cg/memory/memory.limit_in_bytes", "9223372036854771712\n");
	struct cgroup_reading reading = cgroup_read(root, 0);
	assert_near(reading.cpu_limit, 2.5, 0);
	assert_near(reading.throttled_ns, 77, 0);
	assert_true(isinf(reading.memory_limit_bytes));
	support_write(root, "cg/c pu/cpu.cfs_quota_us", "-1\n");
	assert_true(isinf(cgroup_read(root, 0).cpu_limit));
}

static void a_group_outside_the_namespace_is_unknown(G_GNUC_UNUSED void **state)
{
	const char *root = support_folder();
	support_write(root, "proc/self/mountinfo", V2_MOUNT);
	support_write(root, "proc/7/cgroup", "0::/..\n");
	support_write(root, "sys/fs/cgroup/cpu.max", "100000 100000\n");
	assert_true(isnan(cgroup_read(root, 7).cpu_limit));
}

static void a_laptop_is_described(G_GNUC_UNUSED void **state)
{
	const char *files[][2] = {
		{ "proc/cpuinfo", "model\t\t: 142\nmodel name\t: Fast 9\nflags\t\t: fpu sse\n" },
		{ "proc/stat", "cpu  1 1 1 1\ncpu0 1 1 1 1\ncpu2 1 1 1 1\ncpu3 1 1 1 1\n" },
		{ "proc/self/status", "Cpus_allowed:\tf\nCpus_allowed_list:\t0-1,3-63\n" },
		{ "proc/meminfo", "MemTotal:        2048 kB\n" },
		{ "proc/2/comm", "kthreadd\n" },
		{ "proc/sys/kernel/perf_event_paranoid", "-1\n" },
		{ "etc/os-release", "NAME=x\nPRETTY_NAME=\"Some Linux 1\"\n" },
		{ CPU "cpu0/cpufreq/scaling_governor", "powersave\n" },
		{ CPU "cpu2/cpufreq/scaling_governor", "performance\n" },
		{ CPU "cpu3/cpufreq/scaling_governor", "powersave\n" },
		{ CPU "intel_pstate/no_turbo", "1\n" },
		{ CPU "cpu0/topology/thread_siblings_list", "0,2\n" },
		{ "sys/class/power_supply/AC/online", "0\n" },
		{ "sys/class/power_supply/BAT0/type", "Battery\n" },
		{ "sys/class/power_supply/BAT0/status", "Discharging\n" },
	};
	const char *root = support_folder();
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
		support_write(root, files[i][0], files[i][1]);
	struct host host;
	host_read(root, &host);
	assert_string_equal(host.cpu_model, "Fast 9");
	assert_int_equal(host.cpus_online, 3);
	assert_int_equal(host.cpus_allowed, 2);
	assert_near(host.memory_bytes, 2 << 20, 0);
	assert_near(host.perf_event_paranoid, -1, 0);
	assert_string_equal(host.system, "Some Linux 1");
	assert_string_equal(host.governor, "performance, powersave");
	assert_string_equal(host.turbo, "off");
	assert_string_equal(host.smt, "on");
	assert_string_equal(host.power_source, "battery");
	assert_string_equal(host.virtualisation, "none");
	assert_string_equal(host.container, "none");
}

static void a_container_on_an_arm_guest_is_described(G_GNUC_UNUSED void **state)
{
	const char *root = support_folder();
	support_write(root, "proc/cpuinfo", "CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n");
	support_write(root, "sys/class/dmi/id/product_name", "KVM Virtual Machine\n");
	support_write(root, "sys/class/power_supply/mouse/type", "Battery\n");
	support_write(root, "sys/class/power_supply/mouse/scope", "Device\n");
	support_write(root, "sys/class/power_supply/mouse/status", "Discharging\n");
	support_write(root, ".dockerenv", "");
	struct host host;
	host_read(root, &host);
	assert_string_equal(host.cpu_model, "implementer 0x41 part 0xd0c");
	assert_string_equal(host.virtualisation, "kvm");
	assert_string_equal(host.container, "docker");
	assert_null(host.power_source);
}

static void what_the_machine_does_not_tell_is_never_printed_as_a_number(G_GNUC_UNUSED void **state)
{
	struct host host;
	host_read(support_folder(), &host);
	host.architecture = NULL;
	g_autoptr(GString) text = g_string_new(NULL);
	host_text_write(text, &host);
	assert_null(strpbrk(text->str, "0123456789"));
	assert_null(strstr(text->str, "none"));
	assert_contains(text->str, "steal ticks          unknown\n");
}

static void the_text_gives_steal_and_its_share(G_GNUC_UNUSED void **state)
{
	struct host host = { .cpu_limit = 1.5,
			     .memory_limit_bytes = INFINITY,
			     .perf_event_paranoid = -1,
			     .load = { .total_ticks = 400, .steal_ticks = 10 } };
	g_autoptr(GString) text = g_string_new(NULL);
	host_text_write(text, &host);
	assert_contains(text->str, "steal ticks          10\n  steal share          2.5%\n");
	assert_contains(text->str, "1.5 CPUs\n  cgroup memory limit  none\n");
	assert_contains(text->str, "perf_event_paranoid  -1\n");
}

static void this_machine_agrees_with_its_system_calls(G_GNUC_UNUSED void **state)
{
	struct host host;
	host_read("", &host);
	struct utsname names;
	cpu_set_t allowed;
	assert_int_equal(uname(&names), 0);
	assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
	assert_string_equal(host.kernel, names.release);
	assert_int_equal(host.cpus_allowed, CPU_COUNT(&allowed));
	assert_int_equal(host.cpus_online, sysconf(_SC_NPROCESSORS_ONLN));
	assert_true(host.memory_bytes > 0);
	assert_true(host_load_read("").total_ticks > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(guest_time_is_not_counted_twice),
		cmocka_unit_test(an_old_kernel_has_unknown_steal),
		cmocka_unit_test(counters_going_backwards_count_as_zero),
		cmocka_unit_test(a_cpu_that_went_offline_has_no_figures),
		cmocka_unit_test(iowait_that_falls_takes_nothing_from_idle_time),
		cmocka_unit_test(the_tightest_limit_above_a_process_applies),
		cmocka_unit_test(version_1_wins_where_both_are_mounted),
		cmocka_unit_test(a_group_outside_the_namespace_is_unknown),
		cmocka_unit_test(a_laptop_is_described),
		cmocka_unit_test(a_container_on_an_arm_guest_is_described),
		cmocka_unit_test(what_the_machine_does_not_tell_is_never_printed_as_a_number),
		cmocka_unit_test(the_text_gives_steal_and_its_share),
		cmocka_unit_test(this_machine_agrees_with_its_system_calls),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
