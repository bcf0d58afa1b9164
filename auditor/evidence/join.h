/* Joins the lines of a stream to the steps of the ledger, on id and time. */
#pragma once
#include "evidence/stream.h"

/* Works out the stream's node and zone. False unless that is the zone assumed, as far as its lines
 * can tell. */
bool join_place(Evidence *evidence, Stream *stream);
/* Moves what a placed stream holds into evidence. The order of streams makes no difference. */
void join_stream(Evidence *evidence, Stream *stream);
