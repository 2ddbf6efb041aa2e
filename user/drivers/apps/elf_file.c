// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/apps/elf_file.h"

#include <fnmatch.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SECTION_BYTES (16 << 20)
/* Version 1 of .eh_frame_hdr as every linker writes it: a sorted table of signed 32-bit pairs. */
#define UNWIND_HEADER "\x01\x1b\x03\x3b"
#define UNWIND_TABLE_AT 12

bool elf_file_open(struct elf_file *file, int fd)
{
	GElf_Ehdr header;

	elf_version(EV_CURRENT);
	/* Not mapped: its owner could cut it short under us. */
	*file = (struct elf_file){ elf_begin(fd, ELF_C_READ, NULL) };
	if (!gelf_getehdr(file->elf, &header)) {
		elf_file_close(file);
		return false;
	}
	file->machine = header.e_machine;
	file->is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
	return true;
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	file->elf = NULL;
}

const u8 *elf_file_bytes(const struct elf_file *file, u64 offset, size_t size)
{
	Elf_Data *data =
		size <= MAX_SECTION_BYTES ?
			elf_getdata_rawchunk(file->elf, (int64_t)offset, size, ELF_T_BYTE) :
			NULL;

	return data ? data->d_buf : NULL;
}

/* Turns an address into an offset or the reverse, within the library's code. 0 outside it. */
static u64 code_place(const struct elf_file *file, u64 place, bool to_offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		u64 within = place - (to_offset ? segment.p_vaddr : segment.p_offset);

		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    within < segment.p_filesz)
			return within + (to_offset ? segment.p_offset : segment.p_vaddr);
	}
	return 0;
}

/* The data of the next section of a type, or NULL. Start with a NULL `section`. */
static Elf_Data *next_section(const struct elf_file *file, Elf_Scn **section, u32 type,
			      GElf_Shdr *header)
{
	while ((*section = elf_nextscn(file->elf, *section)))
		if (gelf_getshdr(*section, header) && header->sh_type == type && header->sh_size &&
		    header->sh_size <= MAX_SECTION_BYTES)
			return elf_getdata(*section, NULL);
	return NULL;
}

static const char *string_at(const struct elf_file *file, const GElf_Shdr *user, u64 at)
{
	GElf_Shdr strings;

	return gelf_getshdr(elf_getscn(file->elf, user->sh_link), &strings) &&
			       strings.sh_size <= MAX_SECTION_BYTES ?
		       elf_strptr(file->elf, user->sh_link, at) :
		       NULL;
}

size_t elf_file_exports(const struct elf_file *file, const char *pattern, u64 *offsets, size_t room)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	Elf_Data *symbols = next_section(file, &section, SHT_DYNSYM, &header);
	size_t count = 0, fixed = strcspn(pattern, "*?[");
	GElf_Sym symbol;

	for (int i = 0; count < room && gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx ?
					   string_at(file, &header, symbol.st_name) :
					   NULL;

		if (name && !strncmp(name, pattern, fixed) && !fnmatch(pattern, name, 0) &&
		    (offsets[count] = code_place(file, symbol.st_value, true)))
			count++;
	}
	return count;
}

u64 elf_file_export(const struct elf_file *file, const char *pattern)
{
	u64 offset;

	return elf_file_exports(file, pattern, &offset, 1) ? offset : 0;
}

const char *elf_file_needed(const struct elf_file *file, size_t number)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	Elf_Data *entries = next_section(file, &section, SHT_DYNAMIC, &header);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(entries, i, &entry); i++)
		if (entry.d_tag == DT_NEEDED && !number--)
			return string_at(file, &header, entry.d_un.d_val);
	return NULL;
}

bool elf_file_starts_function(const struct elf_file *file, u64 offset)
{
	u64 address = code_place(file, offset, false);
	GElf_Phdr segment;

	for (int i = 0; address && gelf_getphdr(file->elf, i, &segment); i++) {
		const u8 *table = segment.p_type == PT_GNU_EH_FRAME &&
						  segment.p_filesz > UNWIND_TABLE_AT &&
						  segment.p_filesz <= MAX_SECTION_BYTES ?
					  elf_file_bytes(file, segment.p_offset, segment.p_filesz) :
					  NULL;

		if (!table || memcmp(table, UNWIND_HEADER, 4) != 0)
			continue;
		for (u64 at = UNWIND_TABLE_AT; at + 8 <= segment.p_filesz; at += 8) {
			s32 start;

			memcpy(&start, table + at, sizeof(start));
			if (segment.p_vaddr + start == address)
				return true;
		}
		break;
	}
	return false;
}

static u64 address_of_string(const struct elf_file *file, const char *text)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	Elf_Data *data;

	while ((data = next_section(file, &section, SHT_PROGBITS, &header))) {
		const char *found =
			(header.sh_flags & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR)) == SHF_ALLOC ?
				memmem(data->d_buf, data->d_size, text, strlen(text) + 1) :
				NULL;

		if (found)
			return header.sh_addr + (u64)(found - (const char *)data->d_buf);
	}
	return 0;
}

/* Writes into a section's words what the dynamic linker would, less the library's base. */
static void relocate(const struct elf_file *file, u64 address, u64 *words, size_t count)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Rela entry;
	Elf_Data *data;

	while ((data = next_section(file, &section, SHT_RELA, &header)))
		for (int i = 0; gelf_getrela(data, i, &entry); i++)
			if (!GELF_R_SYM(entry.r_info) && (entry.r_offset - address) / 8 < count)
				words[(entry.r_offset - address) / 8] = (u64)entry.r_addend;
}

u64 elf_file_listed(const struct elf_file *file, const char *name)
{
	u64 string = address_of_string(file, name), found = 0;
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	Elf_Data *data;

	for (int tries = 0; string && !found && tries < 64 &&
			    (data = next_section(file, &section, SHT_PROGBITS, &header));
	     tries++) {
		size_t count = header.sh_flags & SHF_WRITE ? data->d_size / 8 : 0;
		u64 *words = count ? malloc(8 * count) : NULL;

		if (!words)
			continue;
		memcpy(words, data->d_buf, 8 * count);
		relocate(file, header.sh_addr, words, count);
		for (size_t i = 1; i < count && !found; i++)
			if (words[i - 1] == string)
				found = code_place(file, words[i], true);
		free(words);
	}
	return found && elf_file_starts_function(file, found) ? found : 0;
}
