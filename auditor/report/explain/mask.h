/* Tells which parts of a message are known to be safe in public. All others are masked. */
#pragma once
#include "util/slice.h"

typedef struct mask Mask;

/* Gives the stand-in for a part of that kind. */
typedef const char *StandIn(void *context, const char *kind, Slice part);

Mask *mask_new(StandIn *stand_in, void *context);
/* From now on these are shown. */
void mask_allow_job(Mask *mask, uint32_t id);
void mask_allow_nodes(Mask *mask, const char *list);
/* From now on this is masked, even if it is a known word. */
void mask_forbid(Mask *mask, const char *name);
/* text is valid UTF-8. */
char *mask_apply(const Mask *mask, const char *text);
void mask_free(Mask *mask);
