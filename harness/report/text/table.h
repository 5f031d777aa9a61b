// Text in aligned columns. Declare the columns, then add cells from left to right, row by row.
#pragma once

#include "base/scoped.h"

enum table_align {
	TABLE_LEFT,
	TABLE_RIGHT,
};

struct table;

struct table *table_new(void);
void table_free(struct table *table);
DEFINE_SCOPED(table, table_free)

// If every heading is "", no row of headings is written.
void table_column(struct table *table, const char *heading, enum table_align align);

// Any text is accepted, and is made printable.
void table_cell(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Each line starts with `indent`, and has no space at its end.
void table_write(GString *out, const struct table *table, const char *indent);

// Row 0 has the headings. NULL past the last column.
const char *table_text(const struct table *table, guint row, guint column);
enum table_align table_align_of(const struct table *table, guint column);
