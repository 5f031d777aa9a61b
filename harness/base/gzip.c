#include "base/gzip.h"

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
