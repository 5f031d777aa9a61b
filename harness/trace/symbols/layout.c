#include "trace/symbols/layout.h"

#include "base/index.h"

#include <gelf.h>
#include <string.h>

struct layout {
	GElf_Ehdr header;
	GArray *items, *sections;
	GHashTable *relocations; // by address
};

static const char *text_at(Elf *elf, size_t table, size_t offset)
{
	const char *text = elf_strptr(elf, table, offset);
	return text ? text : "";
}

static void add_items(struct layout *layout, Elf *elf, const GElf_Shdr *header, Elf_Data *data)
{
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		if ((type != STT_FUNC && type != STT_OBJECT) || !symbol.st_size ||
		    symbol.st_shndx == SHN_UNDEF)
			continue;
		struct item item = { { symbol.st_value, symbol.st_value + symbol.st_size, 0 },
				     text_at(elf, header->sh_link, symbol.st_name) };
		g_array_append_val(layout->items, item);
	}
}

static void add_relocations(struct layout *layout, Elf *elf, const GElf_Shdr *header,
			    Elf_Data *data)
{
	Elf_Scn *table = elf_getscn(elf, header->sh_link);
	GElf_Shdr table_header;
	Elf_Data *symbols = gelf_getshdr(table, &table_header) ? elf_getdata(table, NULL) : NULL;
	GElf_Rela entry;
	for (int i = 0; gelf_getrela(data, i, &entry); i++) {
		struct relocation relocation = { GELF_R_TYPE(entry.r_info), "", entry.r_addend };
		GElf_Sym symbol;
		if (symbols && gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
			relocation.symbol = text_at(elf, table_header.sh_link, symbol.st_name);
		g_hash_table_insert(layout->relocations, GSIZE_TO_POINTER(entry.r_offset),
				    g_memdup2(&relocation, sizeof relocation));
	}
}

// By name, so that of several for one address, both sides find the same.
static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct item *)left)->name, ((const struct item *)right)->name);
}

struct layout *layout_new(Elf *elf)
{
	struct layout *layout = g_new0(struct layout, 1);
	layout->items = g_array_new(FALSE, FALSE, sizeof(struct item));
	layout->sections = g_array_new(FALSE, FALSE, sizeof(struct section));
	layout->relocations = g_hash_table_new_full(index_hash_word, NULL, NULL, g_free);
	gelf_getehdr(elf, &layout->header);
	size_t names = 0;
	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at));) {
		GElf_Shdr header;
		if (!gelf_getshdr(at, &header) ||
		    (header.sh_type != SHT_SYMTAB && !(header.sh_flags & SHF_ALLOC)))
			continue;
		Elf_Data *data = elf_getdata(at, NULL);
		if (!data || data->d_size != header.sh_size)
			continue;
		if (header.sh_type == SHT_SYMTAB)
			add_items(layout, elf, &header, data);
		else if (header.sh_type == SHT_RELA)
			add_relocations(layout, elf, &header, data);
		struct section section = { { header.sh_addr, header.sh_addr + header.sh_size, 0 },
					   text_at(elf, names, header.sh_name),
					   data->d_buf,
					   header.sh_flags & SHF_EXECINSTR };
		if ((header.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC)
			g_array_append_val(layout->sections, section);
	}
	g_array_sort(layout->items, compare_names);
	span_sort(layout->items);
	span_sort(layout->sections);
	return layout;
}

void layout_free(struct layout *layout)
{
	if (!layout)
		return;
	g_array_unref(layout->items);
	g_array_unref(layout->sections);
	g_hash_table_unref(layout->relocations);
	g_free(layout);
}

bool layout_is_x86_64(const struct layout *layout)
{
	return layout->header.e_machine == EM_X86_64 &&
	       layout->header.e_ident[EI_CLASS] == ELFCLASS64;
}

bool layout_is_fixed(const struct layout *layout)
{
	return layout->header.e_type == ET_EXEC;
}

const struct item *layout_item_at(const struct layout *layout, uint64_t address)
{
	return span_find(layout->items, address, NULL);
}

const struct section *layout_section_at(const struct layout *layout, uint64_t address)
{
	return span_find(layout->sections, address, NULL);
}

const struct relocation *layout_relocation_at(const struct layout *layout, uint64_t address)
{
	return g_hash_table_lookup(layout->relocations, GSIZE_TO_POINTER(address));
}

const struct item *layout_item_named(const struct layout *layout, const char *name)
{
	const struct item *found = NULL;
	for (guint i = 0; i < layout->items->len; i++) {
		const struct item *item = &g_array_index(layout->items, struct item, i);
		if (strcmp(item->name, name) != 0)
			continue;
		if (found)
			return NULL;
		found = item;
	}
	return found;
}
