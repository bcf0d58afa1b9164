/* One line of `journalctl -o json`. */
#pragma once
#include "util/slice.h"

/* Rewrites it into storage as `journalctl -o short-iso` would print it. */
bool journal_to_syslog(Slice text, GString *storage);
