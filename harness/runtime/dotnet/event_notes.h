// Notes from the events that a sampled .NET process writes to a file.
#pragma once

#include "runtime/notes_writer.h"

#define EVENT_NOTES_FILE "events-{pid}.nettrace"

struct error *event_notes_write(struct notes_writer *writer);
