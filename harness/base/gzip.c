#include "base/gzip.h"

#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/scoped.h"

#include <stdio.h>

#define ZLIB_CONST
#include <zlib.h>

#define WITH_GZIP_HEADER (MAX_WBITS + 16)
#define USUAL_MEMORY_LEVEL 8

void gzip_append(GString *out, const void *data, size_t size)
{
	z_stream stream = { .next_in = data, .avail_in = size };
	deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, WITH_GZIP_HEADER, USUAL_MEMORY_LEVEL,
		     Z_DEFAULT_STRATEGY);
	size_t start = out->len;
	stream.avail_out = deflateBound(&stream, size);
	stream.next_out = (Bytef *)g_string_set_size(out, start + stream.avail_out)->str + start;
	deflate(&stream, Z_FINISH);
	g_string_truncate(out, start + stream.total_out);
	deflateEnd(&stream);
}

typedef struct gzFile_s gzip_file;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gzip_file, gzclose)

bool gzip_is_one(const char *path)
{
	g_autoptr(gzip_file) file =
		g_file_test(path, G_FILE_TEST_IS_REGULAR) ? gzopen(path, "re") : NULL;
	return file && !gzdirect(file);
}

struct error *gzip_unpack(const char *path, const char *target, size_t limit)
{
	g_autoptr(gzip_file) packed = gzopen(path, "re");
	if (!packed)
		return error_errno(FAULT_INPUT, "cannot open %s", path);
	SCOPED(file) FILE *plain = fopen(target, "we");
	char chunk[1 << 16];
	for (int got; plain && (got = gzread(packed, chunk, sizeof chunk)) > 0; limit -= got) {
		TRY(interrupt_check());
		if ((size_t)got > limit)
			return error_hint(
				error_new(FAULT_INPUT, "%s unpacks to more than the limit of %s",
					  path,
					  quantity_size((double)limit + (double)ftell(plain)).text),
				"unpack it yourself, with: gzip -d FILE");
		fwrite(chunk, 1, got, plain);
	}
	if (!plain || fflush(plain) || ferror(plain))
		return error_errno(FAULT_MEASURE, "cannot write %s", target);
	int cause;
	gzerror(packed, &cause);
	return cause == Z_OK ? NULL
			     : error_hint(error_new(FAULT_INPUT,
						    "%s is gzip, but cut short or damaged", path),
					  "copy the whole file");
}
