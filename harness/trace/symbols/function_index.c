#include "trace/symbols/function_index.h"

#include <dwarf.h>
#include <string.h>

struct named_span {
	struct span span;
	const char *name;
	int binding;
	bool is_sized;
};

// Indexed once, because dwfl_module_addrname searches the whole table at every call.
struct function_index {
	GArray *named;	 // of struct named_span
	GArray *unwound; // of struct span: from each start in .eh_frame_hdr to the next
};

static void add_symbols(struct function_index *index, Dwfl_Module *module)
{
	int count = dwfl_module_getsymtab(module);
	for (int i = 1; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		GElf_Word section;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);
		if (!name || !*name || *name == '$' || section == SHN_UNDEF || section == SHN_ABS)
			continue;
		int type = GELF_ST_TYPE(symbol.st_info), binding = GELF_ST_BIND(symbol.st_info);
		if (type != STT_FUNC && type != STT_GNU_IFUNC &&
		    (type != STT_NOTYPE || (binding == STB_LOCAL && !symbol.st_size)))
			continue;
		struct named_span named = {
			{ address, address + symbol.st_size, 0 }, name, binding, symbol.st_size != 0
		};
		g_array_append_val(index->named, named);
	}
}

static void add_plt_sections(struct function_index *index, Elf *elf)
{
	size_t names;
	if (elf_getshdrstrndx(elf, &names))
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf, names, header.sh_name)
					   : NULL;
		if (!name || !g_str_has_prefix(name, ".plt"))
			continue;
		struct named_span named = { { header.sh_addr, header.sh_addr + header.sh_size, 0 },
					    "[plt]",
					    STB_LOCAL,
					    true };
		g_array_append_val(index->named, named);
	}
}

// The search table of .eh_frame_hdr, in the one encoding that linkers write (LSB 10.6.2).
static void add_unwind_table(struct function_index *index, Elf *elf, const GElf_Phdr *segment)
{
	static const uint8_t usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
					 DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	Elf_Data *data = elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz,
					      ELF_T_SWORD);
	if (!data || data->d_size < 12 || memcmp(data->d_buf, usual, sizeof usual) != 0)
		return;
	const int32_t *words = data->d_buf, *table = words + 3;
	size_t count = MIN((uint32_t)words[2], (data->d_size - 12) / 8);
	for (size_t i = 0; i < count; i++) {
		uint64_t end = i + 1 < count ? segment->p_vaddr + table[2 * i + 2] : UINT64_MAX;
		struct span span = { segment->p_vaddr + table[2 * i], end, 0 };
		g_array_append_val(index->unwound, span);
	}
}

// Hand-written code often gives no size. Such a symbol runs up to the next function.
static void extend_unsized(struct function_index *index)
{
	uint64_t next_start = 0;
	for (guint i = index->named->len; i--;) {
		struct named_span *named = &g_array_index(index->named, struct named_span, i);
		if (i + 1 < index->named->len && named[1].span.start > named->span.start)
			next_start = named[1].span.start;
		const struct span *unwound =
			named->is_sized ? NULL : span_find(index->unwound, named->span.start, NULL);
		if (!named->is_sized)
			named->span.end = unwound ? MIN(unwound->end, next_start) : next_start;
	}
}

struct function_index *function_index_new(Dwfl_Module *module, Elf *elf)
{
	struct function_index *index = g_new(struct function_index, 1);
	index->named = g_array_new(FALSE, FALSE, sizeof(struct named_span));
	index->unwound = g_array_new(FALSE, FALSE, sizeof(struct span));
	add_symbols(index, module);
	add_plt_sections(index, elf);
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_GNU_EH_FRAME)
			add_unwind_table(index, elf, &segment);
	span_sort(index->unwound);
	span_sort(index->named);
	extend_unsized(index);
	span_sort(index->named);
	return index;
}

void function_index_free(struct function_index *index)
{
	if (!index)
		return;
	g_array_unref(index->named);
	g_array_unref(index->unwound);
	g_free(index);
}

// Of several names for one address, the one that a caller would have written.
static bool is_better(const struct named_span *a, const struct named_span *b)
{
	if (a->is_sized != b->is_sized)
		return a->is_sized;
	if (a->span.start != b->span.start)
		return a->span.start > b->span.start;
	if ((a->binding == STB_LOCAL) != (b->binding == STB_LOCAL))
		return b->binding == STB_LOCAL;
	size_t a_marks = strspn(a->name, "_"), b_marks = strspn(b->name, "_");
	if (a_marks != b_marks)
		return a_marks < b_marks;
	// A version with one @ is kept only for old programs: cfree for free.
	bool a_old = strchr(a->name, '@') && !strstr(a->name, "@@");
	bool b_old = strchr(b->name, '@') && !strstr(b->name, "@@");
	return a_old != b_old ? b_old : strlen(a->name) < strlen(b->name);
}

static const struct named_span *named_at(const struct function_index *index, uint64_t address)
{
	const struct named_span *best = NULL;
	for (const struct named_span *at = NULL; (at = span_find(index->named, address, at));)
		if (!best || is_better(at, best))
			best = at;
	return best;
}

bool function_index_span(const struct function_index *index, uint64_t address, struct span *span)
{
	const struct named_span *named = named_at(index, address);
	const struct span *found = named ? &named->span : span_find(index->unwound, address, NULL);
	if (found)
		*span = *found;
	return found;
}

const char *function_index_find(const struct function_index *index, uint64_t address,
				uint64_t *start)
{
	const struct named_span *best = named_at(index, address);
	const struct span *unwound = span_find(index->unwound, address, NULL);
	*start = unwound ? unwound->start : address;
	return best ? best->name : NULL;
}
