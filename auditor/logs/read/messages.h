/* The log messages that mean something. Every other line is routine, however alarming. */
#pragma once
#include "logs/read/line.h"
#include "logs/read/pattern.h"

/* What `audit extract` writes around a node's lines. */
#define EXTRACT_BEGINS "audit extract: begin"
#define EXTRACT_ENDS "audit extract: end; the log reaches this time"

bool message_recognise(const LogLine *line, Message *message);
