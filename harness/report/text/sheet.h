// A report on many cases, before it is laid out as text or Markdown. Any bytes may go in.
#pragma once

#include "base/scoped.h"
#include "report/text/table.h"

#include <stdbool.h>

struct sheet_column {
	const char *heading; // a literal
	enum table_align align;
};

struct sheet_row {
	char *name;
	char *scenario;	  // NULL unless the row is a case; then `name` is its operation
	GPtrArray *cells; // of figures and fixed words, never of users' text
	bool stands_out;
};

struct sheet_grid {
	const char *heading; // of the names
	GArray *columns;     // of struct sheet_column
	GPtrArray *rows;
	bool is_whole; // never continued in a second table: a long name gets a line of its own
};

struct sheet_note {
	GPtrArray *cases; // the names of all that it is about
	char *heading;	  // in place of those, or NULL
	char *text;
	bool is_brief; // a count and a few names will do
};

struct sheet {
	GString *title;
	GString *preface; // lines, each ending in a newline
	GPtrArray *grids;
	unsigned unlisted; // the cases that have no row
	GPtrArray *notes;
	GHashTable *notes_by_text;
	GString *closing;
};

struct sheet *sheet_new(void);
void sheet_free(struct sheet *sheet);
DEFINE_SCOPED(sheet, sheet_free)

// Each row, and each cell, goes to the last one begun.
struct sheet_grid *sheet_grid(struct sheet *sheet, const char *heading,
			      const struct sheet_column *columns, size_t count);
struct sheet_row *sheet_row(struct sheet *sheet, const char *name, const char *scenario);
void sheet_cell(struct sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Drops each column of the last grid that holds only "-" and "".
void sheet_drop_unmeasured(struct sheet *sheet);

// Cases with the same text, which may have several lines, share a note.
struct sheet_note *sheet_note(struct sheet *sheet, const char *operation, const char *scenario,
			      const char *text);
void sheet_headed_note(struct sheet *sheet, const char *heading, const char *text);

// Keeps the first rows of each grid, and the first notes.
void sheet_cut(struct sheet *sheet, unsigned rows, unsigned notes);

// "operation/scenario", or the plain name; printable. The caller frees it.
char *sheet_row_name(const struct sheet_row *row);
