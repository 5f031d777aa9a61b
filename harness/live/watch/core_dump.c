#include "live/watch/core_dump.h"

#include "base/file.h"
#include "live/watch/core_memory.h"
#include "live/watch/freeze.h"
#include "probe/process.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>

#if defined(__x86_64__)
#define OWN_MACHINE EM_X86_64
#else
#define OWN_MACHINE EM_AARCH64
#endif

#define MOST_PROC_BYTES (4 << 20)

struct dump {
	pid_t pid;
	const char *path;
	int file;
};

static void put(GString *bytes, const void *data, size_t size)
{
	g_string_append_len(bytes, data, (gssize)size);
}

static void pad(GString *bytes, size_t multiple)
{
	while (bytes->len % multiple)
		g_string_append_c(bytes, 0);
}

static void put_note(GString *notes, uint32_t type, const void *data, size_t size)
{
	static const char owner[] = "CORE";
	Elf64_Nhdr header = { sizeof owner, size, type };
	put(notes, &header, sizeof header);
	put(notes, owner, sizeof owner);
	pad(notes, 4);
	put(notes, data, size);
	pad(notes, 4);
}

static char *read_of(pid_t tid, const char *name, size_t *size)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", tid, name);
	char *data = NULL;
	*size = 0;
	error_free(file_read(path, MOST_PROC_BYTES, &data, size));
	return data;
}

static void note_process(GString *notes, pid_t pid, pid_t tid)
{
	struct process_stat stat = { 0 };
	process_stat_read(pid, &stat);
	prpsinfo_t info = { .pr_sname = 'R', .pr_pid = pid, .pr_ppid = stat.parent };
	g_strlcpy(info.pr_fname, stat.name, sizeof info.pr_fname);
	size_t size;
	g_autofree char *words = read_of(tid, "cmdline", &size);
	for (size_t i = 0; i + 1 < MIN(size, sizeof info.pr_psargs); i++)
		info.pr_psargs[i] = (char)(words[i] ? words[i] : ' ');
	put_note(notes, NT_PRPSINFO, &info, sizeof info);
	// A debugger finds the program and its libraries from this.
	g_autofree char *vector = read_of(tid, "auxv", &size);
	put_note(notes, NT_AUXV, vector, size);
}

static void note_files(GString *notes, const GArray *regions)
{
	uint64_t head[] = { 0, getpagesize() }; // how many, and the unit of their offsets
	g_autoptr(GString) table = g_string_new(NULL);
	g_autoptr(GString) paths = g_string_new(NULL);
	for (guint i = 0; i < regions->len; i++) {
		const struct region *region = &g_array_index(regions, struct region, i);
		if (!region->path)
			continue;
		uint64_t row[] = { region->start, region->start + region->size,
				   region->file_offset / head[1] };
		put(table, row, sizeof row);
		put(paths, region->path, strlen(region->path) + 1);
		head[0]++;
	}
	g_string_prepend_len(table, (const char *)head, sizeof head);
	put(table, paths->str, paths->len);
	put_note(notes, NT_FILE, table->str, table->len);
}

static void note_thread(GString *notes, const struct frozen_thread *thread)
{
	prstatus_t status;
	memset(&status, 0, sizeof status);
	status.pr_pid = thread->tid;
	status.pr_fpvalid = 1;
	memcpy(&status.pr_reg, &thread->registers, sizeof status.pr_reg);
	put_note(notes, NT_PRSTATUS, &status, sizeof status);
	put_note(notes, NT_FPREGSET, &thread->float_registers, sizeof thread->float_registers);
}

// All that comes before the memory, to the end of a page.
static GString *make_head(const GArray *regions, const GString *notes)
{
	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_CORE,
		.e_machine = OWN_MACHINE,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof header,
		.e_ehsize = sizeof header,
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = regions->len + 1,
	};
	GString *head = g_string_new(NULL);
	put(head, &header, sizeof header);
	Elf64_Phdr segment = { .p_type = PT_NOTE,
			       .p_offset = sizeof header + header.e_phnum * sizeof segment,
			       .p_filesz = notes->len,
			       .p_align = 4 };
	put(head, &segment, sizeof segment);
	uint64_t page = getpagesize(),
		 offset = (segment.p_offset + notes->len + page - 1) / page * page;
	for (guint i = 0; i < regions->len; i++) {
		const struct region *region = &g_array_index(regions, struct region, i);
		segment = (Elf64_Phdr){ .p_type = PT_LOAD,
					.p_flags = region->flags,
					.p_offset = offset,
					.p_vaddr = region->start,
					.p_filesz = region->kept,
					.p_memsz = region->size,
					.p_align = page };
		put(head, &segment, sizeof segment);
		offset += region->kept;
	}
	put(head, notes->str, notes->len);
	pad(head, page);
	return head;
}

static struct error *write_frozen(void *context, const GArray *threads)
{
	const struct dump *dump = context;
	// The first thread may have ended, and then shows no memory.
	pid_t tid = g_array_index(threads, struct frozen_thread, 0).tid;
	g_autoptr(GArray) regions = core_memory_regions(tid);
	if (!regions->len || regions->len + 1 >= PN_XNUM)
		return error_new(FAULT_MEASURE, "cannot dump process %d, which has %u mappings",
				 dump->pid, regions->len);
	g_autoptr(GString) notes = g_string_new(NULL);
	note_process(notes, dump->pid, tid);
	note_files(notes, regions);
	for (guint i = 0; i < threads->len; i++)
		note_thread(notes, &g_array_index(threads, struct frozen_thread, i));
	g_autoptr(GString) head = make_head(regions, notes);
	TRY(file_write(dump->path, head->str, head->len));
	return core_memory_copy(tid, regions, dump->file, dump->path, head->len);
}

struct error *core_dump_write(pid_t pid, const char *path)
{
	SCOPED(fd) int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (file < 0)
		return error_errno(FAULT_MEASURE, "cannot write %s", path);
	struct error *err = freeze_during(pid, write_frozen, &(struct dump){ pid, path, file });
	if (err)
		unlink(path);
	return err;
}
