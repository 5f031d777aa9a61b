#include "trace/symbols/loaded_bytes.h"

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Offsets and sizes from the PE format, and from ECMA-335, partition II, 24.2 and 25.
enum {
	PE_POINTER = 0x3c,
	COFF_SECTIONS = 6,
	COFF_TIME = 8,
	COFF_OPTIONAL_SIZE = 20,
	OPTIONAL_HEADER = 24,
	OPTIONAL_CHECKSUM = 64,
	MAGIC_64 = 0x20b,
	DIRECTORIES_32 = 96,
	DIRECTORIES_64 = 112,
	DEBUG_DIRECTORY = 6 * 8,
	CLI_DIRECTORY = 14 * 8,
	SECTION_SIZE = 40,
	DEBUG_ENTRY_SIZE = 28,
	CLI_METADATA = 8,
	CLI_SIGNATURE = 32,
	GUID_SIZE = 16,
	MOST_METADATA_HEADER = 256,
};

// Go's runtime.moduledata starts with the places and sizes of the tables in .gopclntab.
#define GO_TABLE_WORDS 20
#define GO_MODULE_WORDS 64

struct range {
	uint64_t start, end;
};

// What moves when a line does, in a Go program.
struct go_lines {
	struct range tables;
	struct range inlining; // the tables hold this too from Go 1.26 on
};

static void find_go_inlining(Elf *elf, Elf_Scn *symbols, const GElf_Shdr *header,
			     struct range *inlining)
{
	Elf_Data *data = elf_getdata(symbols, NULL);
	GElf_Sym symbol;
	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header->sh_link, symbol.st_name) ?: "";
		if (g_str_equal(name, "go:func.*") || g_str_equal(name, "go.func.*"))
			inlining->start = symbol.st_value;
	}
	// Older linkers give it no size, so it ends at the next symbol.
	for (int i = 0; inlining->start && gelf_getsym(data, i, &symbol); i++)
		if (symbol.st_value > inlining->start)
			inlining->end = MIN(inlining->end ?: UINT64_MAX, symbol.st_value);
}

static struct go_lines find_go_lines(Elf *elf, size_t names)
{
	struct go_lines go = { 0 };
	GElf_Shdr header;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		if (!g_strcmp0(elf_strptr(elf, names, header.sh_name), ".gopclntab"))
			go.tables =
				(struct range){ header.sh_addr, header.sh_addr + header.sh_size };
		if (header.sh_type == SHT_SYMTAB && go.tables.start)
			find_go_inlining(elf, section, &header, &go.inlining);
	}
	return go;
}

static void blank_go_lines(const struct go_lines *go, const GElf_Shdr *header, guint8 *bytes)
{
	uint64_t size = header->sh_size, offset = go->inlining.start - header->sh_addr;
	if (go->inlining.end && offset < size)
		memset(bytes + offset, 0,
		       MIN(go->inlining.end - go->inlining.start, size - offset));
	uint64_t words[GO_MODULE_WORDS];
	guint8 *module = go->tables.start && header->sh_flags & SHF_WRITE
				 ? memmem(bytes, size, &go->tables.start, sizeof *words)
				 : NULL;
	if (!module || (size_t)(bytes + size - module) < sizeof words)
		return;
	memcpy(words, module, sizeof words);
	for (size_t i = 0; i < GO_MODULE_WORDS; i++)
		if (i < GO_TABLE_WORDS ||
		    (words[i] >= go->tables.start && words[i] <= go->tables.end))
			words[i] = 0;
	memcpy(module, words, sizeof words);
}

// False unless it is a program or a library with section headers.
static bool add_sections(const void *data, size_t size, GByteArray *loaded)
{
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory((char *)data, size);
	GElf_Ehdr file;
	size_t names;
	bool is_program = elf && gelf_getehdr(elf, &file) && !elf_getshdrstrndx(elf, &names) &&
			  (file.e_type == ET_EXEC || file.e_type == ET_DYN);
	struct go_lines go = is_program ? find_go_lines(elf, names) : (struct go_lines){ 0 };
	for (Elf_Scn *section = NULL; is_program && (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf, names, header.sh_name)
					   : NULL;
		is_program = name != NULL;
		if (!name || !(header.sh_flags & SHF_ALLOC) ||
		    g_str_equal(name, ".note.gnu.build-id") ||
		    g_str_equal(name, ".note.go.buildid") || g_str_equal(name, ".gopclntab"))
			continue;
		uint64_t place[] = { file.e_entry, header.sh_addr, header.sh_size,
				     header.sh_flags };
		g_byte_array_append(loaded, (const guint8 *)place, sizeof place);
		if (header.sh_type == SHT_NOBITS)
			continue;
		is_program = header.sh_offset <= size &&
			     header.sh_size <= size - header.sh_offset && loaded->len <= size;
		if (!is_program)
			break;
		g_byte_array_append(loaded, (const guint8 *)data + header.sh_offset,
				    (guint)header.sh_size);
		blank_go_lines(&go, &header, loaded->data + loaded->len - header.sh_size);
	}
	elf_end(elf);
	return is_program && loaded->len;
}

// Little-endian, and 0 past the end.
static size_t number_at(const GByteArray *file, size_t offset, size_t size)
{
	size_t number = 0;
	for (size_t i = 0; i < size && offset + size <= file->len; i++)
		number |= (size_t)file->data[offset + i] << 8 * i;
	return number;
}

static void blank(GByteArray *file, size_t offset, size_t size)
{
	if (offset && offset + size <= file->len)
		memset(file->data + offset, 0, size);
}

// Where in the file the address at `place` points, or 0.
static size_t follow(const GByteArray *file, size_t pe, size_t place)
{
	size_t address = number_at(file, place, 4);
	size_t section = pe + OPTIONAL_HEADER + number_at(file, pe + COFF_OPTIONAL_SIZE, 2);
	for (size_t left = number_at(file, pe + COFF_SECTIONS, 2); left--;
	     section += SECTION_SIZE) {
		size_t start = number_at(file, section + 12, 4);
		if (address >= start && address - start < number_at(file, section + 16, 4))
			return number_at(file, section + 20, 4) + address - start;
	}
	return 0;
}

static void blank_module_id(GByteArray *file, size_t metadata)
{
	if (!metadata || metadata + MOST_METADATA_HEADER > file->len)
		return;
	// A stream's offset and size come before its name.
	const guint8 *name =
		memmem(file->data + metadata + 8, MOST_METADATA_HEADER - 8, "#GUID", 6);
	size_t heap = name ? metadata + number_at(file, name - file->data - 8, 4) : file->len;
	if (heap + GUID_SIZE > file->len)
		return;
	// A reference assembly has a second copy.
	guint8 id[GUID_SIZE], *end = file->data + file->len;
	memcpy(id, file->data + heap, sizeof id);
	for (guint8 *at = file->data; (at = memmem(at, end - at, id, sizeof id)); at += sizeof id)
		memset(at, 0, sizeof id);
}

static void blank_assembly_marks(GByteArray *file)
{
	size_t pe = number_at(file, PE_POINTER, 4), optional = pe + OPTIONAL_HEADER;
	if (number_at(file, 0, 2) != ('M' | 'Z' << 8) || number_at(file, pe, 4) != ('P' | 'E' << 8))
		return;
	size_t directories = optional + (number_at(file, optional, 2) == MAGIC_64 ? DIRECTORIES_64
										  : DIRECTORIES_32);
	size_t cli = follow(file, pe, directories + CLI_DIRECTORY);
	if (!cli)
		return;
	blank_module_id(file, follow(file, pe, cli + CLI_METADATA));
	blank(file, follow(file, pe, cli + CLI_SIGNATURE),
	      number_at(file, cli + CLI_SIGNATURE + 4, 4));
	size_t debug = follow(file, pe, directories + DEBUG_DIRECTORY);
	size_t size =
		MIN(number_at(file, directories + DEBUG_DIRECTORY + 4, 4), MOST_METADATA_HEADER);
	for (size_t entry = debug; debug && entry < debug + size; entry += DEBUG_ENTRY_SIZE)
		blank(file, number_at(file, entry + 24, 4), number_at(file, entry + 16, 4));
	blank(file, debug, size);
	blank(file, pe + COFF_TIME, 4);
	blank(file, optional + OPTIONAL_CHECKSUM, 4);
}

GByteArray *loaded_bytes(const void *data, size_t size)
{
	GByteArray *loaded = g_byte_array_new();
	if (size && add_sections(data, size, loaded))
		return loaded;
	g_byte_array_append(g_byte_array_set_size(loaded, 0), data, (guint)size);
	blank_assembly_marks(loaded);
	return loaded;
}
