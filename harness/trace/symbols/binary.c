#include "trace/symbols/binary.h"

#include "base/background.h"
#include "base/index.h"
#include "base/text.h"
#include "trace/symbols/debug_info.h"
#include "trace/symbols/function_index.h"

#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

struct binary {
	Dwfl *session;
	Dwfl_Module *module;
	Elf *elf;
	GHashTable *rules; // offset -> struct frame_rule, or NULL for none

	// Read when the first name is wanted, which is after recording; or ahead of that.
	int *threads_left;
	GThread *reader; // has all of `module` to itself, but for its unwind table
	struct function_index *functions;
	struct debug_info *debug_info;
	Dwarf_Addr debug_bias;
};

static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = dwfl_standard_find_debuginfo,
	.section_address = dwfl_offline_section_address,
};

struct binary *binary_open(int fd, const char *path)
{
	g_unsetenv("DEBUGINFOD_URLS");
	struct binary *binary = g_new0(struct binary, 1);
	binary->rules =
		g_hash_table_new_full(index_hash_word, NULL, NULL, (GDestroyNotify)frame_rule_free);
	binary->session = dwfl_begin(&callbacks);
	// At the addresses in the file itself, so that no bias applies.
	binary->module = dwfl_report_elf(binary->session, path, path, fd, 0, true);
	dwfl_report_end(binary->session, NULL, NULL);
	GElf_Addr bias;
	if (binary->module)
		binary->elf = dwfl_module_getelf(binary->module, &bias);
	else
		close(fd);
	if (binary->elf)
		return binary;
	binary_close(binary);
	return NULL;
}

struct binary *binary_open_vdso(void)
{
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;
	if (fd < 0)
		return NULL;
	if (write(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize) > 0)
		return binary_open(fd, "[vdso]");
	close(fd);
	return NULL;
}

static void *read_names(void *pointer)
{
	struct binary *binary = pointer;
	binary->functions = function_index_new(binary->module, binary->elf);
	Dwarf *dwarf = dwfl_module_getdwarf(binary->module, &binary->debug_bias);
	binary->debug_info = dwarf ? debug_info_new(dwarf) : NULL;
	return NULL;
}

static void await_reader(struct binary *binary)
{
	if (binary->reader)
		g_thread_join(g_steal_pointer(&binary->reader));
}

void binary_read_ahead(struct binary *binary, int *threads_left)
{
	binary->threads_left = threads_left;
}

// Inflating the C library's debug information takes as long as all else that a short profile does.
static void start_reader(struct binary *binary)
{
	const uint8_t *id;
	binary_build_id(binary, &id);
	if ((*binary->threads_left)-- > 0 && !binary->functions)
		binary->reader = background_start("names", read_names, binary);
	binary->threads_left = NULL;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	await_reader(binary);
	g_hash_table_unref(binary->rules);
	function_index_free(binary->functions);
	debug_info_free(binary->debug_info);
	dwfl_end(binary->session);
	g_free(binary);
}

size_t binary_build_id(const struct binary *binary, const uint8_t **id)
{
	GElf_Addr address;
	int size = dwfl_module_build_id(binary->module, id, &address);
	return MAX(size, 0);
}

// Only the segments tell: with lld, an address and its offset differ by more than a constant.
uint64_t binary_address(const struct binary *binary, uint64_t offset)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
			return offset - segment.p_offset + segment.p_vaddr;
	return offset;
}

uint64_t binary_code_address(const struct binary *binary, uint64_t offset)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    offset < segment.p_offset + segment.p_filesz)
			return offset - segment.p_offset + segment.p_vaddr;
	return offset;
}

size_t binary_loaded_bytes(const struct binary *binary)
{
	size_t end = 0;
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			end = MAX(end, segment.p_offset + segment.p_filesz);
	return end;
}

struct layout *binary_layout(struct binary *binary)
{
	await_reader(binary);
	return layout_new(binary->elf);
}

const struct frame_rule *binary_rule(struct binary *binary, uint64_t offset)
{
	void *rule;
	if (g_hash_table_lookup_extended(binary->rules, GSIZE_TO_POINTER(offset), NULL, &rule))
		return rule;
	uint64_t address = binary_address(binary, offset);
	Dwarf_Addr bias = 0;
	Dwarf_CFI *cfi = dwfl_module_eh_cfi(binary->module, &bias);
	rule = frame_rule_new(cfi, address - bias);
	if (binary->threads_left)
		start_reader(binary);
	if (!rule) {
		await_reader(binary);
		cfi = dwfl_module_dwarf_cfi(binary->module, &bias);
		rule = frame_rule_new(cfi, address - bias);
	}
	g_hash_table_insert(binary->rules, GSIZE_TO_POINTER(offset), rule);
	return rule;
}

// The dynamic loader starts with a few instructions that have no unwind information.
static bool is_in_entry_stub(const struct binary *binary, uint64_t address)
{
	const uint64_t stub_bytes = 64;
	GElf_Ehdr header;
	return gelf_getehdr(binary->elf, &header) && header.e_entry &&
	       address - header.e_entry < stub_bytes;
}

static const struct function_index *functions_of(struct binary *binary)
{
	await_reader(binary);
	if (!binary->functions)
		read_names(binary);
	return binary->functions;
}

bool binary_function_code(struct binary *binary, uint64_t offset, struct machine_code *code)
{
	uint64_t address = binary_address(binary, offset);
	struct span span;
	size_t file_size = 0;
	const char *file = elf_rawfile(binary->elf, &file_size);
	if (!file || !function_index_span(functions_of(binary), address, &span))
		return false;
	uint64_t start = offset - (address - span.start), size = span.end - span.start;
	if (start > file_size || size > file_size - start)
		return false;
	*code = (struct machine_code){ span.start, (const uint8_t *)file + start, size };
	return true;
}

const char *binary_function_name(struct binary *binary, uint64_t address)
{
	uint64_t start;
	const char *name = function_index_find(functions_of(binary), address, &start);
	return name ? symbol_readable_name(name) : NULL;
}

const char *binary_variable_name(struct binary *binary, uint64_t address)
{
	await_reader(binary);
	GElf_Off inside;
	GElf_Sym symbol;
	Dwarf_Addr end;
	dwfl_module_info(binary->module, NULL, NULL, &end, NULL, NULL, NULL, NULL);
	if (address >= end)
		return NULL;
	const char *name =
		dwfl_module_addrinfo(binary->module, address, &inside, &symbol, NULL, NULL, NULL);
	if (!name || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || inside >= symbol.st_size)
		return NULL;
	// A condition variable has two words to wait on, but a larger variable may hold many locks.
	uint64_t part = symbol.st_size > sizeof(pthread_rwlock_t) ? inside : 0;
	g_autofree char *text = part ? g_strdup_printf("%s+%lu", symbol_readable_name(name), part)
				     : g_strdup(symbol_readable_name(name));
	return text_intern(text);
}

void binary_describe(struct binary *binary, uint64_t offset, const char *label,
		     struct symbol *symbol)
{
	uint64_t address = binary_address(binary, offset), start;
	const char *name = function_index_find(functions_of(binary), address, &start);
	const struct frame_rule *rule = binary_rule(binary, offset);
	symbol->is_entry = rule ? frame_rule_is_entry(rule) : is_in_entry_stub(binary, address);
	symbol->unnamed = !name;

	g_autofree char *made_up = g_strdup_printf("%s+0x%lx", label, rule ? start : address);
	symbol_add_frame(symbol, name ? symbol_readable_name(name) : made_up, NULL, 0);
	if (binary->debug_info)
		debug_info_describe(binary->debug_info, address - binary->debug_bias, symbol);
	// GCC describes a part as the function inlined into itself.
	const struct symbol_frame *frames = (struct symbol_frame *)symbol->frames->data;
	symbol->is_part = name && strstr(name, ".part.");
	if (symbol->is_part && symbol->frames->len > 1 && frames[0].function == frames[1].function)
		g_array_remove_index(symbol->frames, 0);
}
