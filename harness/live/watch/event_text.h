// An event of `watch` in words. The caller frees each.
#pragma once

#include "live/watch/watch_context.h"

// "cpu>80% fired at 97.2%", "crash fired: process 4242 was killed by SIGSEGV (Segmentation fault)".
char *event_text_heading(const struct event_seen *event);

// The facts that are known when it fires, as in result.json.
json_t *event_text_facts(const struct watch_context *watch, const struct event_seen *event);

// trigger.txt, from those facts and the ones that a capture adds.
GString *event_text_file(const struct event_seen *event, const json_t *facts);
