// A decoder for each shape, to show what walking a schema costs. They behave as codec_decode does.
#pragma once

#include "shapes.h"
#include "storage.h"

const char *typed_decode_list(enum shape shape, struct list *list, struct string json,
			      struct arena *arena);
const char *typed_decode_message(struct message *message, struct string json, struct arena *arena);
